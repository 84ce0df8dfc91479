"""Projects of several modules, and libraries outside the project."""

import pytest

pytestmark = pytest.mark.parametrize("flags", [[], ["--compile-all"]], ids=["default", "all"])

FILL = """
def fill(items, n):
    for i in range(n):
        items.append(i * i)
    return items
"""


def write_all(sandbox, files):
    for name, source in files.items():
        sandbox.write(name, source)


@pytest.mark.parametrize("how", [["main.py"], ["-m", "pkg.tool"], ["-m", "pkg"]], ids=" ".join)
def test_packages(sandbox, flags, how):
    program = """
        import pkg.inner.deep, pkg.inner.deep as deep
        from pkg import core, fill as again
        from pkg.inner import *
        def run(n):
            from pkg.core import fill
            items = fill([], n)
            core.fill(items, 2)
            again(items, 1)
            return pkg.inner.deep.total(items) + deep.total(items) + exported(items), items[-3:]
        print(run(100), __name__, __package__, core.calls, core.table, pkg.core is core)
        core.table.append(7)
        print(core.bump(), core.bump(), core.calls, deep.SCALE)
        deep.SCALE = 0.5
        print(run(10), deep.total([1, 2]))
        del deep.SCALE
        print(run(10))
    """
    write_all(
        sandbox,
        {
            "pkg/__init__.py": "print('init', __name__)\nfrom .core import fill",
            "pkg/core.py": FILL
            + "calls = 0\ntable = fill([], 3)\n"
            + "def bump():\n    global calls\n    for x in table:\n        calls += x\n    return calls",
            "pkg/inner/__init__.py": "__all__ = ['exported']\nfrom .deep import total as exported",
            "pkg/inner/deep.py": """
                from .. import core
                SCALE = 2
                def total(items):
                    result = 0
                    for x in items:
                        result += x * SCALE
                    return result + core.calls
            """,
            **dict.fromkeys(["main.py", "pkg/tool.py", "pkg/__main__.py"], program),
        },
    )
    result = sandbox.compare(how, *flags)
    assert "NameError" in result.last_error_line
    if flags:
        assert result.function("total")["status"] == "mixed"
        assert result.stats["native_entries"] > 0


def test_cycles_and_failing_imports(sandbox, flags):
    write_all(
        sandbox,
        {
            "a.py": """
                def early(n):
                    total = 0
                    for i in range(n):
                        total += i + LATE
                    return total
                import b
                LATE = 3
                print(b.look(10))
            """,
            "b.py": """
                import a
                def look(n):
                    total = 0
                    for i in range(n):
                        total += a.LATE * i
                    return total
                def fetch():
                    from a import LATE
                for attempt in (lambda: look(3)), (lambda: a.early(3)), fetch:
                    try:
                        attempt()
                    except Exception as error:
                        print(repr(error))
            """,
            "state.py": "tries = []",
            "flaky.py": FILL + "import state\nSIZE = len(fill(state.tries, 1))\nprint(1 // (SIZE - 1))",
        },
    )
    result = sandbox.compare(
        """
        import a, b
        print(a.early(100), b.look(100))
        for attempt in range(2):
            try:
                import flaky
            except ZeroDivisionError:
                print("failed")
        total = 0
        for i in range(100):
            total += flaky.SIZE + len(flaky.fill([], i))
        print(total)
        from a import absent
        """,
        *flags,
    )
    assert "absent" in result.last_error_line
    assert result.stats["native_entries"] > 0


def test_a_module_that_imports_the_script(sandbox, flags):
    sandbox.write("helper.py", "import main\ndef peek():\n    return main.items, main.fill([], 2)")
    result = sandbox.compare(
        FILL + "items = fill([], 50)[-2:]\nif __name__ == '__main__':\n"
        "    import helper\n    items.append(0)\n    print(helper.peek(), items)",
        *flags,
    )
    assert result.stats["native_entries"] > 0


def test_a_generated_module_replaces_the_compiled_one(sandbox, flags):
    sandbox.write("made.py", FILL)
    result = sandbox.run(
        """
        import pathlib
        for name in ["made"]:
            pathlib.Path(f"{name}.py").write_text("def fill(items, n): return 'new'")
        import made
        print([made.fill([i], i) for i in range(2)])
        """,
        *flags,
    )
    assert (result.stdout, result.stderr) == ("['new', 'new']\n", "")


def test_a_library_reads_and_rebinds_globals(sandbox, flags):
    library = sandbox.base / "library"
    library.mkdir()
    (library / "meddler.py").write_text(
        """
import sys
main = sys.modules["__main__"]
def read(name): return getattr(main, name, "unbound")
def write(name, value): setattr(main, name, value)
def erase(name): delattr(main, name)
"""
    )
    result = sandbox.compare(
        """
        import meddler
        LIMIT = 10
        items = [1, 2]
        def weight(x):
            return x * LIMIT
        def total(n):
            result = 0
            for i in range(n):
                result += weight(i)
                if i == 5:
                    meddler.write("LIMIT", 0.5)
            return result
        for step in range(3):
            items.append(step)
            print(meddler.read("step"), meddler.read("items"), meddler.read("later"))
        later = total(10)
        meddler.read("items").append("x")
        meddler.write("weight", abs)
        print(later, items, total(10))
        meddler.write("injected", 4)
        print(injected)
        meddler.erase("items")
        print(items)
        """,
        *flags,
        env={"PYTHONPATH": f"{sandbox.environment['PYTHONPATH']}:{library}"},
    )
    assert "NameError" in result.last_error_line
    assert result.stats["native_entries"] > 0
