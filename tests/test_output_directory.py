"""What `hasten build` may replace and remove in its output directory."""

import shutil
import sysconfig

import pytest

ABI_SUFFIX = sysconfig.get_config_var("EXT_SUFFIX")
OTHER_SUFFIX = ".cpython-399-x86_64-linux-gnu.so"
EXTENSION = "build", "--python-extension"


def hot(factor):
    return f"def total(n: int):\n    s = 0\n    for i in range(n):\n        s += i * {factor}\n    return s\n"


def build(sandbox, *words):
    result = sandbox.hasten(*words)
    assert (result.status, result.stderr) == (0, "")


def contents(directory):
    return {
        str(file.relative_to(directory)): file.read_bytes() for file in directory.rglob("*") if file.is_file()
    }


def assert_refused(sandbox, message, *words):
    before = contents(sandbox.directory)
    result = sandbox.hasten(*words)
    assert result.status == 2 and message in result.stderr, result.stderr
    assert contents(sandbox.directory) == before


def assert_native(sandbox, module, total):
    program = ["-S", "-c", f"import {module}; print({module}.total(10))"]
    result = sandbox.application(program, cwd=sandbox.directory / "out")
    assert (result.stdout, result.stderr, result.native_entries) == (f"{total}\n", "", 1)


@pytest.mark.parametrize(("ending", "target"), [(".py", ".py"), ("/__init__.py", "")])
def test_a_source_beside_its_extension_is_not_the_build_s(sandbox, ending, target):
    sandbox.write(f"fast{ending}", hot(2))
    sandbox.write(f"v2{ending}", hot(9))
    build(sandbox, *EXTENSION, f"fast{target}", "-o", ".")
    message = f"fast{ending} is in the way, and no earlier build wrote it"
    assert_refused(sandbox, message, *EXTENSION, f"v2{target}", "--module-name", "fast", "-o", ".")


def test_a_file_that_only_equals_a_copy_stays_the_user_s(sandbox):
    sandbox.write("out/fast.py", hot(2))
    sandbox.write("fast.py", hot(2))
    build(sandbox, *EXTENSION, "fast.py", "-o", "out")
    sandbox.write("fast.py", hot(3))
    assert_refused(sandbox, "no earlier build wrote it", *EXTENSION, "fast.py", "-o", "out")


def test_an_edited_copy_is_neither_replaced_nor_removed(sandbox):
    for name in "__init__", "a":
        sandbox.write(f"app/{name}.py", "")
    words = *EXTENSION, "app", "-o", "out"
    build(sandbox, *words)
    edited = sandbox.write("out/app/a.py", "# mine")
    assert_refused(sandbox, "out/app/a.py is in the way, and has changed since a build wrote it", *words)
    (sandbox.directory / "app/a.py").unlink()
    assert "out/app/a.py is no longer part of the build" in sandbox.hasten(*words).stderr
    assert edited.read_text() == "# mine"


def test_a_rebuild_removes_what_has_gone(sandbox):
    for name in "app/__init__.py", "app/data", 'app/a "b"\n\udcff.txt', "src/other.py":
        sandbox.write(name, "")
    sandbox.write("app/conf/__init__.py", hot(2))
    build(sandbox, *EXTENSION, "src/other.py", "-o", "out")
    build(sandbox, *EXTENSION, "app", "-o", "out")
    sandbox.write("out/app/conf/__pycache__/__init__.cpython-399.pyc", "")
    shutil.rmtree(sandbox.directory / "app")
    for name in "app/__init__.py", "app/data/now a directory":
        sandbox.write(name, "")
    sandbox.write("app/conf.py", hot(9))
    build(sandbox, *EXTENSION, "app", "-o", "out")
    assert not (sandbox.directory / "out/app/conf").exists()
    assert sorted(contents(sandbox.directory / "out")) == [
        ".hasten-build",
        *(f"app/{name}" for name in ("__init__.py", "__init__.so", "conf.py", "data/now a directory")),
        "other.py",
        "other.so",
    ]
    assert_native(sandbox, "app.conf", 405)


def test_a_rebuild_takes_the_place_of_all_that_was_linked_with_it(sandbox):
    sandbox.write("src/a.py", hot(2))
    gone = sandbox.write("src/b.py", "")
    build(sandbox, *EXTENSION, "src", "-o", "out")
    gone.unlink()
    build(sandbox, *EXTENSION, "src", "-o", "out")
    assert sorted(contents(sandbox.directory / "out")) == [".hasten-build", "a.py", "a.so"]


def test_the_suffix_may_change_and_other_versions_stay(sandbox):
    out = sandbox.directory / "out"
    sandbox.write("m.py", hot(2))
    build(sandbox, *EXTENSION, "m.py", "--abi-suffix", "-o", "out")
    # It now looks like the work of another interpreter.
    (out / f"m{ABI_SUFFIX}").rename(out / f"m{OTHER_SUFFIX}")
    record = out / ".hasten-build"
    record.write_text(record.read_text().replace(ABI_SUFFIX, OTHER_SUFFIX))
    for factor, suffix in (3, ABI_SUFFIX), (4, ".so"), (5, ABI_SUFFIX):
        sandbox.write("m.py", hot(factor))
        build(sandbox, *EXTENSION, "m.py", "-o", "out", *["--abi-suffix"] * (suffix != ".so"))
        assert {file.name for file in out.glob("*.so")} == {f"m{suffix}", f"m{OTHER_SUFFIX}"}
        assert_native(sandbox, "m", 45 * factor)


def test_only_hasten_s_extensions_are_replaced_without_a_record(sandbox):
    sandbox.write("a.py", hot(2))
    sandbox.write("b.py", "")
    build(sandbox, *EXTENSION, "a.py", "b.py", "-o", ".")
    (sandbox.directory / ".hasten-build").unlink()
    build(sandbox, *EXTENSION, "b.py", "-o", ".")
    build(sandbox, *EXTENSION, "a.py", "-o", ".")
    sandbox.write("a.so", "another compiler's")
    assert_refused(sandbox, "a.so is in the way", *EXTENSION, "a.py", "-o", ".")
    sandbox.write(f"b{ABI_SUFFIX}", "another compiler's")
    assert_refused(sandbox, "would be imported instead", *EXTENSION, "b.py", "-o", ".")


def test_a_program_keeps_what_was_copied_beside_it(sandbox):
    sandbox.write("old.py", "")
    sandbox.write("prog.py", "import old")
    build(sandbox, "build", "prog.py", "-o", "out")
    sandbox.write("out/prog.src/plugin.py", "X = 2")
    sandbox.write("prog.py", "import importlib; print(importlib.import_module('plug' + 'in').X)")
    build(sandbox, "build", "prog.py", "-o", "out")
    assert sorted(contents(sandbox.directory / "out/prog.src")) == ["plugin.py", "prog.py"]
    assert sandbox.python("out/prog").stdout == "2\n"


@pytest.mark.parametrize(
    "text",
    [
        "hasten-build-record 2\n",
        'hasten-build-record 1\nbuild\nfile "../m.py" 0\n',
        'hasten-build-record 1\nbuild\nfile "..\0/m.py" 00\n',
    ],
)
def test_a_record_that_cannot_be_understood(sandbox, text):
    sandbox.write("m.py", "")
    sandbox.write("out/.hasten-build", text)
    assert_refused(sandbox, "out/.hasten-build is damaged", *EXTENSION, "m.py", "-o", "out")
