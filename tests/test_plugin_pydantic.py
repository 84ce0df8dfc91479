import re

import pytest

from harness import ROOT
from hasten.plugins.pydantic.declarations import models

pytest.importorskip("pydantic")
pytestmark = pytest.mark.plugins

EXAMPLE = (ROOT / "examples/plugins/pydantic_orders.py").read_text()


def test_the_example(sandbox):
    result = sandbox.compare(EXAMPLE)
    assert result.status == 0 and result.function("totals")["status"] != "python"


@pytest.mark.parametrize(
    ("declaration", "read"),
    [
        ("int = Field(gt=0, lt=10)", "bounded_field(owner, 'f', 1, 9)"),
        ("conint(ge=-2.5, le=7.5) = 0", "bounded_field(owner, 'f', -2, 7)"),
        ("Annotated[PositiveInt, Le(5), pydantic.Field(lt=9)]", "bounded_field(owner, 'f', 1, 5)"),
        ("Percent", "bounded_field(owner, 'f', 0, 100)"),
        ("int = Field(ge=unknown)", "typed_field(owner, 'f', 'int')"),
        ("int = Field(ge=3, le=2)", "typed_field(owner, 'f', 'int')"),
        ("Optional[confloat(ge=0)]", "typed_field(owner, 'f', 'float none')"),
        ("str | Union[bool, None]", "typed_field(owner, 'f', 'bool none str')"),
        ("list[int] | None", "any_field(owner, 'f')"),
        ("tuple[()]", "any_field(owner, 'f')"),
        ("ClassVar[int] = 1", None),
    ],
)
def test_declarations(declaration, read):
    source = "Percent = Annotated[int, Field(ge=0, le=100)]\nclass Base(pydantic.BaseModel): ...\n"
    text = models({"main.py": f"{source}class Model(Base):\n    f: {declaration}".encode()})
    assert re.findall("return (.*)", text) == ([read] if read else [])


def test_constraints_become_ranges(sandbox):
    program = """
        from pydantic import BaseModel, Field

        class Pixel(BaseModel):
            red: int = Field(ge=3, le=251)

        def brightest(pixels):
            best = 0
            for pixel in pixels:
                best = max(best, pixel.red * 4)
            return best

        print(brightest([Pixel(red=n) for n in range(3, 200)]))
    """
    assert sandbox.compare(program).stdout == "796\n"
    result = sandbox.hasten("inspect", "main.py", "--stage", "canonical")
    assert re.search(r"\b12\W+1004\b", result.stdout), result.stderr


def test_whatever_validation_has_not_seen(sandbox):
    program = """
        import copy, types
        from pydantic import BaseModel, ConfigDict, Field, field_validator

        class Item(BaseModel):
            model_config = ConfigDict(extra="allow")
            count: int = Field(ge=0, le=9)
            ratio: float = 1
            label: str | None = None

        class Inflated(Item):
            @field_validator("count")
            @classmethod
            def inflate(cls, count):
                return count * 10**30

        class Odd(int):
            def __mul__(self, other):
                return -1

        def describe(items):
            for item in items:
                try:
                    print(item.count * 3, item.count * item.count, item.ratio * 2, item.label)
                except Exception as error:
                    print(repr(error))

        items = [Item(count=n, ratio=n, label="a") for n in range(8)]
        describe(items)
        items[1].count, items[2].count, items[3].count, items[4].ratio = -5, Odd(2), True, "ab"
        items[5].count = ...
        del items[6].count
        items += [Inflated(count=2), Item.model_construct(ratio=0.5, count=2**63), Item.model_construct()]
        items += [copy.deepcopy(items[0]), Item.model_validate_json('{"label": "b", "count": 4}'), None]
        items += [types.SimpleNamespace(count=3, ratio=2, label=()), [1]]
        describe(items)
        Item.count = property(lambda self: 7)
        describe(items)
        del Item.count
        Item.__getattribute__ = lambda self, name: 2.5
        describe(items[:2])
    """
    result = sandbox.compare(program, "--compile-all")
    assert result.status == 0 and result.function("describe")["status"] != "python"


@pytest.mark.parametrize("enabled", ["true", "false"])
def test_string_annotations_find_their_callers_variables(sandbox, enabled):
    sandbox.write("pyproject.toml", f"[tool.hasten.plugins.pydantic]\nenabled = {enabled}\n")
    program = """
        from pydantic import BaseModel, TypeAdapter as Adapter, validate_call

        class Early(BaseModel):
            z: "Later"

        def work(n):
            return sum(i * i % 7 for i in range(n))

        def local_models():
            class Node(BaseModel):
                v: int
            class Tree(BaseModel):
                nodes: list["Node"]
            return Tree(nodes=[{"v": work(10)}])

        def adapter():
            Row = dict[str, int]
            return Adapter("list[Row]").validate_python([{"a": work(10)}])

        def rebuild():
            Later = int
            Early.model_rebuild()
            return Early(z=work(10))

        def validated():
            Count = int
            @validate_call
            def twice(n: "Count"):
                return n * 2
            return twice("4")

        print(local_models(), adapter(), rebuild(), validated())
    """
    result = sandbox.compare(program, "--compile-all")
    assert result.status == 0 and result.function("work")["status"] != "python"
