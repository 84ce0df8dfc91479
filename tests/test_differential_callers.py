"""What a callee learns about a compiled caller, which has no frame of its own."""

import pytest

pytestmark = pytest.mark.parametrize("flags", [[], ["--compile-all"]], ids=["default", "all"])


def test_warnings_and_new_classes_name_the_calling_line(sandbox, flags):
    sandbox.write(
        "work.py",
        """
        import collections, enum, re, typing

        def busy(n):
            total = 0
            for i in range(n):
                total += i * i % 7
            re.compile("[[a]")
            re.compile("[[b]")
            made = collections.namedtuple("Pair", "a b"), enum.Enum("Side", "L R"), typing.TypeVar("T")
            return total, [each.__module__ for each in made]
        """,
    )
    result = sandbox.compare(
        """
        import re, work
        total = 0
        for i in range(1000):
            total += i * i
        re.compile("[[c]")
        print(work.busy(1000), total)
        re.compile("[[d]")
        """,
        *flags,
    )
    assert result.stderr.count("FutureWarning") == 4
    assert result.function("busy")["status"] == "mixed"
    assert result.stats["native_entries"] > 0


def test_a_library_sees_the_line_of_each_operation(sandbox, flags):
    library = sandbox.base / "library"
    library.mkdir()
    (library / "spy.py").write_text(
        """
import sys
kept = []
def tell(*_):
    frame = sys._getframe(1)
    kept.append(frame)
    print(frame.f_code.co_name, frame.f_lineno, frame.f_globals["__name__"])
    return 1
def through(function, n):
    function(n)
    print(sys._getframe(1).f_lineno)
class Spy:
    __add__ = __iadd__ = __neg__ = __lt__ = __getitem__ = __setitem__ = __call__ = tell
    value = property(tell, tell)
"""
    )
    result = sandbox.compare(
        """
        import spy
        def use(n):
            total = 0
            for i in range(1000):
                total += i * i
            s = spy.Spy()
            s + 1
            -s
            s < 1
            s["k"]
            s["k"] = 1
            s.value
            s.value = total
            s(*[n])
            if n:
                spy.through(use, n - 1)
            s += 1
        use(2)
        spy.tell()
        print([frame.f_code.co_name for frame in spy.kept[-2:]])
        """,
        *flags,
        env={"PYTHONPATH": f"{sandbox.environment['PYTHONPATH']}:{library}"},
    )
    assert result.function("use")["status"] == "mixed"
    assert result.stats["native_entries"] >= 3
