"""The markers, `check` and `assume`."""

import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Annotated, Any, Literal, NotRequired, Protocol, TypedDict

import pytest

from cases import check_cases
from hasten import (
    Array,
    Borrowed,
    Buffer,
    Contiguous,
    Dynamic,
    HashMap,
    Heap,
    Length,
    NoAlias,
    Range,
    Tensor,
    Vec,
    Vector,
    assume,
    check,
    f32,
    i8,
    u8,
    u64,
)


@dataclass
class Node:
    weight: u8
    next: "Node | None" = None


class Record(TypedDict):
    name: str
    sizes: NotRequired[list[int]]


class Sized(Protocol):
    def size(self) -> int: ...


def tensor(dtype, *shape):
    return SimpleNamespace(dtype=dtype, shape=shape)


@pytest.mark.parametrize(
    ("annotation", "good", "bad", "message"),
    [
        (float, 1, "1", "value: expected float, not str"),
        (i8, -128, 128, "value: expected a number from -128 to 127, not 128"),
        (u64, 2**64 - 1, -1, "value: expected a number from 0 to 18446744073709551615, not -1"),
        (Annotated[float, Range(0, 1)], 1.0, float("nan"), "value: expected a number from 0 to 1, not nan"),
        (Vector[int | None], [1, None], [1, ""], "value[1]: expected int or None, not str"),
        (list[int] | list[str], ["a"], [1.5], "value[0]: expected str, not float"),
        (Array[int, 2], (1, 2), (1,), "value: expected 2 items, not 1"),
        (Annotated[str, Length(1)], "a", "", "value: expected 1 items, not 0"),
        (dict[str, tuple[int, Any]], {"a": (1, 2)}, {"a": ("", 2)}, "value['a'][0]: expected int, not str"),
        (dict[str, Dynamic], {"a": len}, {1: 2}, "value's key 1: expected str, not int"),
        (Node, Node(1, Node(2)), Node(1, Node(None)), "value.next.weight: expected u8, not NoneType"),
        (Record, {"name": ""}, {"sizes": []}, "value: the key 'name' is missing"),
        (Literal[1, "a"], "a", True, "value: expected one of 1, 'a', not True"),
        (Buffer[int], array.array("l"), b"", "value: expected a buffer of int, not bytes"),
        (Heap[int], Heap([1]), Heap([0.5]), "value[0]: expected int, not float"),
        (HashMap[int, int], HashMap(), Vec(), "value: expected HashMap, not Vec"),
        (Tensor[f32], tensor("torch.float32"), tensor("int8"), "value: expected the dtype float32, not int8"),
        (
            Tensor[float, ("n", "n")],
            tensor("float64", 2, 2),
            tensor("float64", 2, 3),
            "value: expected the shape ('n', 'n'), not (2, 3)",
        ),
        (Annotated[object, Contiguous], b"ab", memoryview(b"abc")[::2], "value: expected contiguous memory"),
    ],
)
def test_check_gives_the_value_or_names_its_flaw(annotation, good, bad, message):
    assert check[annotation](good) is good
    assert assume[annotation](bad) is bad
    with pytest.raises(TypeError) as caught:
        check[annotation](bad)
    assert str(caught.value) == message


@pytest.mark.parametrize(
    "annotation", [Callable, list[Iterator[int]], Sized, Borrowed[int], Annotated[Buffer[int], NoAlias]]
)
def test_check_refuses_what_no_value_can_show(annotation):
    with pytest.raises(TypeError, match="hasten.check cannot tell whether"):
        check[annotation]


def test_compiled_checks_box_nothing(sandbox):
    result = check_cases(
        sandbox,
        """
        import json
        from dataclasses import dataclass
        from typing import Annotated, Optional
        from hasten import Array, Buffer, Range, TreeMap, Vec, assume, buffer, check, f32, i8, i64, u64

        LIMIT = 10
        Small = Annotated[int, Range(0, LIMIT)]

        @dataclass
        class Base:
            tag: Optional[str]

        @dataclass
        class Item(Base):
            size: i8
            parts: "list[tuple[int, float]]"

        def caught(action):
            try:
                return action()
            except TypeError as error:
                return str(error)

        def total(rows):
            return sum(sum(row) for row in check[list[list[Small]]](rows))

        def case_lists():
            return (total([[1, 2], [3]]), caught(lambda: total([[1], [2, 11]])),
                    caught(lambda: check[list[str]]([1])))

        def case_instances():
            good, bad = Item(None, 1, [(1, 2.0)]), Item("a", 1, [(1, 2), ("", 2)])
            return (check[Item](good) is good, caught(lambda: check[Item](bad)),
                    caught(lambda: check[Item](Base(None))))

        def case_scalars():
            return (check[f32](1), caught(lambda: check[u64](2**64)), caught(lambda: check[int | None]("a")),
                    check[Array[int, 2]]((1, 2)), assume[int]("a"), i64(2.5))

        def case_collections():
            tree = TreeMap[str, Vec[int]]()
            tree["a"] = Vec[int](1)
            return (len(check[Buffer[float]](buffer[float](3))),
                    caught(lambda: check[Buffer[i8]](buffer[int](1))),
                    caught(lambda: check[TreeMap[str, Vec[str]]](tree)), caught(lambda: check[dict](tree)))

        def case_objects():
            data = json.loads('{"n": 3, "xs": [1, true, "x"]}')
            return check[i8](data["n"]) + 1, caught(lambda: check[list[int]](data["xs"]))
        """,
    )
    assert result.function("total")["status"] == "native"


def test_a_marker_says_what_to_test_an_argument_for(sandbox):
    result = sandbox.compare(
        """
        import threading
        import hasten

        def work(n: hasten.u32, step: hasten.Mut[hasten.f32]):
            total = 0.0
            while n:
                total, n = total + step, n - 1
            print(total)

        for arguments in (100, 0.5), (2**3, 1), (True, 0.5):
            thread = threading.Thread(target=work, args=arguments)
            thread.start()
            thread.join()
        """
    )
    assert [each["signature"] for each in result.function("work")["instances"]] == [
        "(n: int, step: float) -> None"
    ]
