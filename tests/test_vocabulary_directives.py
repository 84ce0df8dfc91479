"""The directives, on plain CPython and compiled."""

import re

import pytest

import hasten
from operations import escapes


def test_directives_return_their_target_and_list_from_the_top():
    def function():
        pass

    for directive in hasten.pure, hasten.opt(1), hasten.native(require=True), hasten.native.export(name="f"):
        assert directive(function) is function
    assert [(found.name, found.options) for found in hasten.directives_of(function)][::-1] == [
        ("pure", {}),
        ("opt", {"level": 1}),
        ("native", {"require": True}),
        ("native.export", {"name": "f"}),
    ]


def test_directives_reach_through_descriptors_and_are_not_inherited():
    @hasten.reflective
    class Base:
        @hasten.inline
        @staticmethod
        def static():
            return 1

        @hasten.noinline
        @property
        def size(self):
            return 2

    class Derived(Base):
        pass

    assert (Base.static(), Base().size) == (1, 2)
    found = [hasten.directives_of(target) for target in (Base, Base.static, Base.size, Derived, len)]
    assert repr(found) == "[(hasten.reflective,), (hasten.inline,), (hasten.noinline,), (), ()]"


def test_dynamic_is_a_decorator_and_a_block_with_or_without_parentheses():
    for dynamic in hasten.dynamic, hasten.dynamic():
        assert hasten.directives_of(dynamic(lambda: 0))[0].name == "dynamic"
        with pytest.raises(KeyError), dynamic:
            raise KeyError


@pytest.mark.parametrize("level", [-1, 4, 2.0, True, "2", len])
def test_opt_refuses_other_levels(level):
    with pytest.raises(ValueError, match="must be 0, 1, 2 or 3"):
        hasten.opt(level)


def test_a_wrong_option_or_target_is_named():
    with pytest.raises(TypeError, match="hasten.native has no option 'required'"):
        hasten.native(required=True)
    with pytest.raises(TypeError, match="'require' of hasten.native must be bool, not str"):
        hasten.native(require="yes")
    with pytest.raises(TypeError, match="hasten.native decorates a function or a class, not bool"):
        hasten.native(True)


def test_importing_hasten_loads_no_vocabulary(sandbox):
    result = sandbox.python("-c", "import hasten, sys; print('hasten.vocabulary' in sys.modules)")
    assert result.stdout == "False\n"


def test_directives_box_nothing_and_can_still_be_listed(sandbox):
    result = sandbox.compare(
        """
        from hasten import *

        table = [0] * 10

        @reflective
        class Tally:
            @inline
            def __init__(self):
                self.counts = []

            @noinline
            @staticmethod
            def weight(n):
                return table[n % 10] + 1

        @opt(3)
        @pure()
        @jit
        def count(tally, n):
            @inline
            def add(value):
                tally.counts.append(value)

            for i in parallel.range(n):
                table[i % 10] += 1
                add(Tally.weight(i))
            return sum(tally.counts)

        @specialize
        @parallel
        def listed():
            pass

        with dynamic:
            print(count(Tally(), 1000), directives_of(listed))
        """
    )
    assert escapes(result) == []
    assert result.function("Tally.weight")["status"] == "native"
    assert result.function("count")["status"] != "python"


def test_directives_reach_the_machine_code(sandbox):
    sandbox.write(
        "main.py",
        """
        import hasten

        @hasten.noinline
        def kept(x):
            return x + 0.5

        @hasten.fastmath
        @hasten.opt(2)
        def loose(xs):
            total = 0.0
            for x in xs:
                total += x
            return total

        def strict(xs):
            total = 0.0
            for x in xs:
                total += kept(x)
            return total

        xs = [n / 3 for n in range(100)]
        print(loose(xs), strict(xs))
        """,
    )

    def bodies(level):
        text = sandbox.hasten("emit", "llvm-ir", "main.py", level).stdout
        return text, dict(
            re.findall(r'^define [^\n]*?@"py::\S*?(loose|strict|kept)[^\n]*\n(.*?)^}', text, re.M | re.S)
        )

    text, found = bodies("-O0")
    assert re.search(r"fadd reassoc <\d+ x double>", found["loose"])
    assert "reassoc" not in found["strict"] + found["kept"]
    assert re.search(r"call [^\n]*kept", bodies("-O2")[0])


def test_native_compiles_what_would_gain_nothing(sandbox):
    result = sandbox.compare(
        """
        import threading
        import hasten

        def small(a: int):
            return a + 1

        @hasten.native(require=True)
        def forced(a: int):
            return a + 1

        for function in small, forced:
            thread = threading.Thread(target=function, args=(1,))
            thread.start()
            thread.join()
        """
    )
    assert [result.function(name)["status"] for name in ("small", "forced")] == ["python", "native"]
    assert result.stats["native_entries"] >= 1


@pytest.mark.parametrize(
    ("directive", "cause"),
    [("native", "stays Python: .*locals"), ("parallel", "stays Python: .*locals")],
)
def test_an_unmet_requirement_stops_the_program(sandbox, directive, cause):
    result = sandbox.run(
        f"import hasten\n@hasten.{directive}(require=True)\ndef f(): return locals()\nprint(f())"
    )
    assert (result.status, result.stdout) == (2, "")
    assert re.search(f"main.py:2: `f` is marked .*{cause}", result.stderr)


def test_a_program_that_replaces_a_name_gets_its_own(sandbox):
    result = sandbox.compare(
        """
        import hasten

        hasten.Vec = list
        print(hasten.Vec[float]([1]))
        """,
        "--compile-all",
    )
    assert result.stdout == "[1]\n"


OPENINGS = ["def run(): return eval('1')", "import timeit", "import sys; sys.path.insert(0, '.')"]


@pytest.mark.parametrize("opening", OPENINGS)
@pytest.mark.parametrize(
    ("imports", "directive"),
    [
        ("import ppy", "ppy.native"),
        ("from hasten import native as hot", "hot"),
        ("from ppy import *", "native"),
    ],
)
def test_an_open_program_keeps_its_directives(sandbox, opening, imports, directive):
    result = sandbox.run(
        f"{opening}\n{imports}\nMUST = True\n@{directive}(require=MUST)\ndef f(): return locals()\nprint(f())"
    )
    assert (result.status, result.stdout) == (2, "")
    assert "main.py:4: `f` is marked" in result.stderr


@pytest.mark.parametrize("opening", ["import sys; sys.path.insert(0, '.')", "import evaluates"])
def test_collections_stay_native_where_nothing_can_rebind_their_names(sandbox, opening):
    sandbox.write("evaluates.py", "import ppy\nprint(eval('1'))")
    result = sandbox.run(
        f"""
        from ppy import Vec, directives_of, native
        {opening}

        @native
        def work(n: int):
            v = Vec[int](n)
            for i in range(n):
                v[i] = i
            return sum(v)

        print(work(100), directives_of(work))
        """
    )
    assert result.stdout.endswith("4950 (hasten.native,)\n")
    assert (escapes(result), result.function("work")["status"]) == ([], "native")


def test_a_ppy_that_a_changed_path_finds_is_not_the_vocabulary(sandbox):
    sandbox.write("other/ppy.py", "Vec = list")
    source = "import sys\nsys.path.insert(0, 'other')\nfrom ppy import Vec\nprint(Vec[float]([1]))"
    assert sandbox.compare(source, "--compile-all").stdout == "[1]\n"


def test_directives_with_members_can_be_imported_as_modules(sandbox):
    result = sandbox.compare(
        """
        import hasten
        import ppy.parallel
        from hasten.parallel import *
        from ppy.native import ptr, sizeof

        @ppy.native
        def work(n):
            return sum(ppy.parallel.range(n))

        print(work(4), sizeof[int](), ptr is hasten.native.ptr, ppy.parallel)
        """
    )
    assert result.stdout == "6 8 True hasten.parallel\n"
