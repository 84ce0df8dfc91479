"""`hasten build` without `--python-extension`, its launcher, and `run --prebuilt`."""

import json
import os
import platform
import shutil
import subprocess
import sys

import pytest

from harness import Sandbox, assert_same, finish

MAIN = """
    import sys
    from lib.sums import squares

    def main():
        print(__name__, sys.argv[1:], squares(1000, 1))
        if sys.argv[1:] == ["fail"]:
            squares(3, 0)
        sys.exit(3)

    main()
"""
SUMS = """
    def squares(n: int, divisor: int) -> int:
        total = 0
        for i in range(n):
            total += i * i // divisor
        return total
"""


def write_project(sandbox):
    sandbox.write("main.py", MAIN)
    sandbox.write("lib/__init__.py", "")
    sandbox.write("lib/sums.py", SUMS)
    sandbox.write("lib/data.txt", "data")


def execute(sandbox, launcher, *arguments):
    stats = sandbox.base / "stats.json"
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    environment = sandbox.environment | {"HASTEN_STATS": str(stats), "HASTEN_TIMINGS": "1"}
    result = finish(subprocess.Popen([launcher, *arguments], env=environment, cwd=sandbox.base, **pipes))
    result.stats = json.loads(stats.read_text()) if stats.exists() else None
    return result


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    sandbox = Sandbox(tmp_path_factory.mktemp("prebuilt"))
    write_project(sandbox)
    result = sandbox.hasten("build", "main.py", "-o", "out", "--report-opt-json", "report.json")
    assert (result.status, result.stderr) == (0, "")
    assert result.stdout.startswith("built out/main (3 modules, ")
    return sandbox


@pytest.fixture
def moved(original, sandbox):
    """A copy of the build, in a sandbox that has neither its sources nor its cache."""
    return shutil.copytree(original.directory / "out", sandbox.directory / "moved here")


def edit_manifest(directory, **fields):
    file = directory / "main.manifest.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | fields))


@pytest.mark.parametrize("arguments", [["-x", "--", "a b"], ["fail"]])
def test_a_moved_build_behaves_as_its_source(sandbox, moved, arguments):
    (sandbox.directory / "link").symlink_to(moved / "main")
    result = execute(sandbox, sandbox.directory / "link", *arguments)
    assert_same(result, sandbox.python(moved / "main.src/main.py", *arguments))
    assert result.stats["native_entries"] > 0
    assert not sandbox.cache.exists()


def test_what_a_build_holds(original):
    out = original.directory / "out"
    manifest = json.loads((out / "main.manifest.json").read_text())
    assert (manifest["version"], manifest["cpu_features"]) == (1, [])
    assert sorted(manifest["modules"]) == ["__main__", "lib", "lib.sums"]
    assert (out / manifest["library"]["path"]).is_file()
    assert (out / "main.src/lib/data.txt").read_text() == "data"
    report = json.loads((original.directory / "report.json").read_text())
    assert [each["status"] for each in report["functions"] if each["name"] == "squares"] == ["native"]


def test_run_prebuilt_may_name_the_program_again(sandbox, moved):
    sandbox.write("main.py", MAIN)
    sandbox.write("other.py", "print(1)")
    manifest = moved / "main.manifest.json"
    for words in [], ["main.py"]:
        result = sandbox.hasten("run", "--prebuilt", manifest, *words, "--", "7")
        assert (result.status, result.stdout) == (3, "__main__ ['7'] 332833500\n")
    result = sandbox.hasten("run", "--prebuilt", manifest, "other.py")
    assert result.status == 2
    assert "`other.py` is not the program" in result.stderr


def test_an_unchanged_rebuild_compiles_and_writes_nothing(original):
    before = {file: file.stat().st_ino for file in (original.directory / "out").rglob("*")}
    result = original.hasten("build", "main.py", "-o", "out", env={"HASTEN_TIMINGS": 1})
    assert (result.status, result.stderr) == (0, "")
    assert {file: file.stat().st_ino for file in (original.directory / "out").rglob("*")} == before


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda out: (out / "libhasten_main.so").unlink(), "libhasten_main.so is missing"),
        (lambda out: (out / "libhasten_main.so").write_text(""), "libhasten_main.so has changed"),
        (lambda out: (out / "main.src/lib/sums.py").write_text(""), "sums.py has changed"),
        (lambda out: (out / "main.manifest.json").unlink(), "cannot read the manifest"),
        (lambda out: (out / "main.manifest.json").write_text("{"), "is not JSON"),
        (lambda out: (out / "main.manifest.json").write_text("[]"), "is not a manifest"),
        (lambda out: (out / "main.manifest.json").write_text("[" * 10**6), "is not a manifest"),
        (lambda out: edit_manifest(out, version=2), "has version 2, and this Hasten reads version 1"),
        (lambda out: edit_manifest(out, modules=[]), "expected object at manifest.modules"),
        (lambda out: edit_manifest(out, python="3.9"), "built for Python 3.9, but this is Python 3.1"),
        (lambda out: edit_manifest(out, machine="vax"), f"vax, but this machine is {platform.machine()}"),
        (lambda out: edit_manifest(out, optimize=1), "`python -O`"),
        (lambda out: edit_manifest(out, cpu_features=["warp"]), "this processor lacks warp"),
    ],
)
def test_a_build_that_cannot_run_is_an_error(sandbox, moved, damage, message):
    damage(moved)
    result = execute(sandbox, moved / "main")
    assert (result.status, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.skipif(platform.machine() != "x86_64" or not shutil.which("objdump"), reason="reads x86 code")
def test_only_host_cpu_uses_the_features_of_this_processor(sandbox):
    sandbox.write("main.py", "x = 0.5\nfor i in range(10**4):\n    x = x * 0.99 + i\nprint(x)\n")
    for name, flags in {"portable": [], "tuned": ["--host-cpu"]}.items():
        assert sandbox.hasten("build", "main.py", "--module-name", name, *flags).status == 0
        out = sandbox.directory / "build/hasten"
        features = json.loads((out / f"{name}.manifest.json").read_text())["cpu_features"]
        code = subprocess.check_output(["objdump", "-d", out / f"libhasten_{name}.so"], text=True)
        assert bool(features) == bool(flags)
        assert ("vmulsd" in code) == ("avx" in features)
        assert_same(execute(sandbox, out / name), sandbox.python("main.py"))


@pytest.mark.parametrize("is_package", [True, False])
def test_a_directory_with_a_main_module_is_a_program(sandbox, is_package):
    sandbox.write("src/app/sums.py", SUMS)
    sandbox.write("src/app/text/greeting.txt", "hello")
    sandbox.write(
        "src/app/__main__.py",
        f"""
        import pathlib
        from {"." * is_package}sums import squares
        print(__package__, squares(100, 1), (pathlib.Path(__file__).parent / "text/greeting.txt").read_text())
        """,
    )
    if is_package:
        sandbox.write("src/app/__init__.py", "")
    assert sandbox.hasten("build", "src/app", "-o", "out").status == 0
    shutil.rmtree(sandbox.directory / "src")
    result = execute(sandbox, sandbox.directory / "out/app")
    assert (result.stdout, result.stderr) == (f"{'app' * is_package} 328350 hello\n", "")
    assert result.stats["native_entries"] > 0


def test_a_library_serves_any_program(sandbox):
    write_project(sandbox)
    assert sandbox.hasten("build", "lib.sums", "-o", "out").stdout.startswith("built out/lib.manifest.json")
    environment = {"HASTEN_STATS": "stats.json"}
    for words in ["main.py"], ["-m", "main"]:
        result = sandbox.hasten("run", "--prebuilt", "out/lib.manifest.json", *words, env=environment)
        assert_same(result, sandbox.python(*words))
        assert json.loads((sandbox.directory / "stats.json").read_text())["native_entries"] == 1
    assert "describes a library" in sandbox.hasten("run", "--prebuilt", "out/lib.manifest.json").stderr


def test_a_launcher_can_name_an_interpreter_with_an_awkward_path(sandbox):
    python = sandbox.base / "it's a $place" / "python"
    python.parent.mkdir()
    python.symlink_to(sys.executable)
    sandbox.write("main.py", "import sys; print(sys.argv[1:], sys.executable)")
    import hasten

    sandbox.environment["PYTHONPATH"] = os.path.dirname(hasten.__path__[0])
    subprocess.run(
        [python, "-m", "hasten", "build", "main.py"], env=sandbox.environment, cwd=sandbox.directory
    )
    result = execute(sandbox, sandbox.directory / "build/hasten/main", "a b")
    assert (result.stdout, result.stderr) == (f"['a b'] {python}\n", "")


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("build absent.py", 2, "there is no file or directory absent.py"),
        ("build lib.absent", 2, "there is no file, directory or module `lib.absent`"),
        ("build broken.py", 1, 'broken.py", line 1'),
        ("build broken.py --python-extension", 1, 'broken.py", line 1'),
        ("build lib/data.txt --python-extension", 2, "is not a .py or .ppy file"),
        ("build my-tool.py --python-extension", 2, "give another with `--module-name`"),
        ("build main.py --module-name 1x", 2, "`1x` cannot be the name of a module"),
        ("build main.py lib --module-name x", 2, "needs one module or package, and there are 2"),
        ("build my-tool.py --module-name lib -o .", 2, "lib is in the way"),
        ("build my-tool.py --python-extension --module-name main -o .", 2, "main.py is in the way"),
        ("build --warm -o out main.py", 2, "excludes"),
        ("run --prebuilt x.json --compile-all", 2, "`--compile-all` cannot go with `--prebuilt`"),
    ],
)
def test_bad_input(sandbox, command, status, message):
    write_project(sandbox)
    sandbox.write("broken.py", "def (")
    sandbox.write("my-tool.py", "")
    before = {file: file.read_bytes() for file in sandbox.directory.rglob("*") if file.is_file()}
    result = sandbox.hasten(*command.split())
    assert result.status == status
    assert message in result.stderr
    assert {file: file.read_bytes() for file in sandbox.directory.rglob("*") if file.is_file()} == before
