"""Source as editors, Windows and file systems leave it gives CPython's answer, and runs natively."""

import os
import re
import shutil

import pytest

from harness import Sandbox, assert_same

MODULE = '''\
def {name}(n):
    {total} = len("""{text}
""")
    for i in range(n):
        {total} += len("{text}") + 60 // (5 - i) \\
            + i
    return {total}


def slow():
    return "{text}", locals()
'''


def saved(text="é", *, name="work", total="total", cookie=None, encoding=None, newline="\n", edit=str):
    source = (f"# -*- coding: {cookie} -*-\n" if cookie else "") + MODULE.format(**locals())
    return edit(source).replace("\n", newline).encode(encoding or cookie or "utf-8")


SAVED = {
    "crlf": saved(newline="\r\n"),
    "cr": saved(newline="\r"),
    "bom": saved(encoding="utf-8-sig", newline="\r\n"),
    "latin": saved(cookie="latin-1", name="größe", total="é"),
    "latin_cr": saved(cookie="latin-1", newline="\r"),
    "windows": saved("€", cookie="cp1252", newline="\r\n"),
    # The second byte of this character is a backslash.
    "japanese": saved("表", cookie="shift_jis", name="合計"),
    "tabs": saved(edit=lambda source: source.replace("    ", "\t")),
    "form_feeds": saved("\f\u2028", edit=lambda source: source.replace("\n\ndef", "\n\f\n\fdef")),
    "unfinished": saved(edit=str.rstrip),
    "ligature": saved(name="ﬁnd", total="µ"),
    "café": saved(),
}
FUNCTIONS = {"latin": "größe", "japanese": "合計", "ligature": "find"}
LINKED = ["linked_file", "linked_package.inner"]
IN_PACKAGE = [*SAVED, *LINKED]
ALL = [*(f"pack.{name}" for name in IN_PACKAGE), "space.inner", "linked_top"]


def function_of(module):
    return FUNCTIONS.get(module.removeprefix("pack."), "work")


CALLS = "import traceback\n" + "".join(
    f"from {name} import {function_of(name)} as f{index}, slow\nprint(f{index}(5), slow())\n"
    f"try:\n    f{index}(6)\nexcept ZeroDivisionError:\n    traceback.print_exc()\n"
    for index, name in enumerate(ALL)
)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Its path has spaces, quotes and an accent. Its links lead out of it."""
    sandbox = Sandbox(tmp_path_factory.mktemp("saved") / "my café 'x'")
    sandbox.environment["PYTHONDONTWRITEBYTECODE"] = "1"
    for name, content in SAVED.items():
        sandbox.write(f"pack/{name}.py", content)
    for name in ["space/inner", "../outside/file", "../outside/package/inner"]:
        sandbox.write(f"{name}.py", saved())
    for name in ["pack", "../outside/package"]:
        sandbox.write(f"{name}/__init__.py", "")
    outside = sandbox.base / "outside"
    (sandbox.directory / "pack/linked_file.py").symlink_to(outside / "file.py")
    (sandbox.directory / "linked_top.py").symlink_to(outside / "file.py")
    (sandbox.directory / "pack/linked_package").symlink_to(outside / "package")
    (outside / "package/back").symlink_to(sandbox.directory / "pack")
    sandbox.write("calls.py", CALLS)
    return sandbox


def assert_all_native(report):
    status = {(entry["module"], entry["name"]): entry["status"] for entry in report["functions"]}
    assert {name: status.get((name, function_of(name))) for name in ALL} == dict.fromkeys(ALL, "native")


def assert_each_call_was_native(result):
    assert result.stderr.count("ZeroDivisionError") == len(ALL)
    assert result.native_entries >= 2 * len(ALL)


def test_run(project):
    result = project.compare(["calls.py"], "-O0")
    assert_all_native(result.report)
    assert result.native_entries > 0


def test_import_hook(project):
    project.write("hooked.py", "import hasten\nhasten.install('pack', 'space', 'linked_top')\nimport calls")
    result = project.application(["hooked.py"])
    assert_same(result, project.python("calls.py"))
    assert_each_call_was_native(result)
    program = "import hooked, hasten; print(sum('work' in each for each in hasten.native_imports().values()))"
    assert project.python("-c", program).stdout.endswith(f"\n{len(ALL) - len(FUNCTIONS)}\n")


def test_extension_modules(project):
    out = project.base / "extensions"
    built = project.hasten(
        "build", "-O0", "--python-extension", "pack", "space.inner", "linked_top.py", "-o", out
    )
    assert (built.status, built.stderr) == (0, "")
    shutil.copy(project.directory / "calls.py", out)
    result = project.application([out / "calls.py"], cwd=out)
    result.stderr = result.stderr.replace("/extensions/", "/project/")
    assert_same(result, project.python("calls.py"))
    assert_each_call_was_native(result)


def test_prebuilt_program(project):
    name = "start é"
    (project.directory / f"{name}.py").symlink_to("calls.py")
    built = project.hasten("build", "-O0", f"{name}.py", "-o", "../built")
    assert (built.status, built.stderr) == (0, "")
    assert f"({len(ALL) + 3} modules" in built.stdout
    result = project.application([project.base / "built" / name])
    result.stderr = result.stderr.replace(f"/built/{name}.src/", "/project/")
    assert_same(result, project.python(f"{name}.py"))
    assert result.native_entries > 0


@pytest.mark.parametrize("name", ["cr", "bom", "latin_cr", "japanese", "form_feeds"])
def test_script_through_a_link(project, name):
    call = f"print({function_of(name)}(5)); {function_of(name)}(6)"
    encoding = {"japanese": "shift_jis"}.get(name, "ascii")
    link = project.base / f"link to {name}"
    link.symlink_to(project.write(f"scripts/{name}.py", SAVED[name] + call.encode(encoding)))
    result = project.compare(link, "-O0")
    assert result.last_error_line.startswith("ZeroDivisionError")
    assert result.function(function_of(name))["status"] == "native"
    assert result.native_entries > 0


@pytest.mark.parametrize("name", [*SAVED, "linked_file"])
def test_explain_points_at_the_right_place(project, name):
    content = SAVED.get(name, saved())
    line = 12 if content.startswith(b"#") else 11
    shown = project.hasten("explain", f"pack/{name}.py:{line}").stdout
    assert f"slow (pack/{name}.py:{line - 1})" in shown
    excerpt = re.search(rf' {line} \| (    return "(.+)", )locals\(\)\n +\| ( +)\^', shown)
    assert excerpt, shown
    assert excerpt[2] == {"windows": "€", "japanese": "表", "form_feeds": " \u2028"}.get(name, "é")
    assert len(excerpt[3]) == len(excerpt[1]) + (name == "japanese")


@pytest.mark.parametrize(
    ("typed", "found"), [("größe", "größe"), ("合計", "合計"), ("find", "find"), ("ﬁnd", "find")]
)
def test_explain_finds_a_name_as_python_reads_it(project, typed, found):
    assert f"{found}(n: int" in project.hasten("explain", typed).stdout


@pytest.fixture
def undecodable(tmp_path):
    return Sandbox(tmp_path / os.fsdecode(b"odd \xff"))


def test_paths_that_are_not_utf8(undecodable):
    name = os.fsdecode(b"start \xfe")
    script = undecodable.write(f"{name}.py", saved() + b"print(work(5)); work(6)")
    expected = undecodable.compare(script, "-O0")
    assert expected.native_entries > 0
    assert f"work ({name}.py:1): native" in undecodable.hasten("explain", script).stdout
    assert undecodable.hasten("build", "-O0", script, "-o", "out").stderr == ""
    built = undecodable.application([f"out/{name}"])
    built.stderr = built.stderr.replace("/out/start \\udcfe.src/", "/")
    assert_same(built, expected)
    assert built.native_entries > 0

    undecodable.write("lib.py", saved())
    program = "import hasten; hasten.install('lib'); import lib; print(lib.work(5), hasten.native_imports())"
    hooked = undecodable.application(program)
    assert (hooked.stdout, hooked.native_entries > 0) == ("154 {'lib': ('work',)}\n", True)


def test_modules_in_a_directory_that_is_not_utf8(undecodable):
    undecodable.write("lib.py", "def total(n):\n    return sum(i * i for i in range(n))")
    assert undecodable.compare("import lib; print(lib.total(5))", "-O0").native_entries > 0


@pytest.mark.parametrize(
    ("statement", "inner"), [("import space.inner", "space.inner"), ("from space import inner", "inner")]
)
def test_module_reached_through_a_namespace_package(sandbox, statement, inner):
    sandbox.write(
        "space/inner.py",
        """
        scale = 2
        def set_scale(value):
            global scale
            scale = value
        def total(n):
            return sum([i * i % 7 for i in range(n)]) * scale
        """,
    )
    calls = f"for _ in range(2):\n    print(total(5), {inner}.total(6))\n    {inner}.set_scale(0.5)"
    result = sandbox.compare(f"{statement}\nfrom space.inner import total\n{calls}", "-O0")
    assert result.function("total")["status"] != "python"


def test_hook_compiles_a_namespace_package_inside_a_package(sandbox):
    sandbox.write("pack/__init__.py", "")
    sandbox.write("pack/space/inner.py", saved())
    program = "import hasten; hasten.install('pack'); import pack.space.inner as m; print(m.work(5))"
    result = sandbox.application(program)
    assert (result.stdout, result.stderr, result.native_entries > 0) == ("154\n", "", True)


BROKEN = {
    "syntax": "x = 1\r\ny = 'é' $ 2\r\n".encode(),
    "indentation": b"if 1:\nx = 1\n",
    "tabs": b"if 1:\n\tx = 1\n        y = 2\n",
    "late": b"x = 1\nreturn x",
    "null": b"x = 1\ny = (\0)) \n",
    "undecodable": b"x = '\xff'\n",
    "unknown_encoding": b"# coding: no\n",
    "wrong_encoding": b"# coding: ascii\nx = '\xe9'\n",
    "bom_and_cookie": b"\xef\xbb\xbf# coding: latin-1\n",
    "utf16": "x = 1\n".encode("utf-16"),
}
# Most versions of CPython import these, and refuse them as a script.
BROKEN_AS_SCRIPT = {
    "comment": b"for i in range(3): print(i * i)  # caf\xe9\n",
    "before_cookie": b"# caf\xe9\n# coding: latin-1\nfor i in range(3): print(i * i)\n",
}


@pytest.mark.parametrize("name", BROKEN | BROKEN_AS_SCRIPT)
def test_broken_script_reads_as_in_cpython(sandbox, name):
    sandbox.write("bad.py", (BROKEN | BROKEN_AS_SCRIPT)[name])
    expected = sandbox.python("bad.py")
    for command in ["run --compile-all", "build", "build --warm", "emit ir", "explain"]:
        result = sandbox.hasten(*command.split(), "bad.py")
        assert (result.status, result.stderr) == (expected.status, expected.stderr), command


def test_broken_modules_read_as_in_cpython(sandbox):
    program = "import traceback\n"
    for name, content in BROKEN.items():
        sandbox.write(f"{name}.py", content)
        program += f"try:\n    import {name}\nexcept Exception:\n    traceback.print_exc()\n"
    expected = sandbox.compare(program, "-O0").stderr
    # Each traceback, without the frames above the error.
    errors = re.split(r"Traceback .*\n.*main\.py.*\n    import \w+\n", expected)[1:]
    assert len(errors) == len(BROKEN)

    for command in ["build -O0 -o out", "build -O0 --warm", "emit ir", "explain"]:
        result = sandbox.hasten(*command.split(), "main.py")
        assert result.status == 0
        for name, error in zip(BROKEN, errors, strict=True):
            assert f"{name}.py is not compiled, because it has a syntax error\n{error}" in result.stderr
    assert sandbox.python("out/main").stderr.replace("/out/main.src/", "/") == expected

    for name, error in zip(BROKEN, errors, strict=True):
        result = sandbox.hasten("build", "--python-extension", f"{name}.py")
        assert (result.status, result.stderr) == (1, error)

    hooked = sandbox.python("-c", f"import hasten; hasten.install(*{list(BROKEN)}); import main")
    assert hooked.stderr == expected
