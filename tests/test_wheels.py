"""The build backend `hasten.build`, and `hastenize`. What they make is installed where Hasten is not."""

import json
import subprocess
import sys
import sysconfig
import tarfile
import zipfile

import pytest

from harness import Sandbox, finish

SUMS = """
    def squares(n: int) -> int:
        total = 0
        for i in range(n):
            total += i * i
        return total

    if __name__ == "__main__":
        print(squares(4))
"""
PYPROJECT = """
    [build-system]
    requires = ["hasten"]
    build-backend = "hasten.build"

    [project]
    name = "app"
    version = "1.0"
    description = "Sums"
    scripts = { app = "app:main" }

    [tool.setuptools.package-data]
    app = ["*.txt"]
"""
FILES = {
    "src/app/__init__.py": """
        from pathlib import Path
        from app.sums import squares

        def main():
            print(Path(__file__).with_name("word.txt").read_text(), squares(10))
    """,
    "src/app/sums.py": SUMS,
    "src/app/word.txt": "total",
    "src/lone.py": SUMS,
}
TAG = f"cp{sysconfig.get_config_var('py_version_nodot')}"


def write_project(sandbox, settings=""):
    for name, text in (FILES | {"pyproject.toml": PYPROJECT + settings}).items():
        sandbox.write(name, text)


def call(sandbox, hook, *arguments, **options):
    program = f"import hasten.build; print(hasten.build.{hook}(*{arguments!r}))"
    return sandbox.python("-c", program, **options)


def make(sandbox, kind, **options):
    result = call(sandbox, f"build_{kind}", str(sandbox.base / "dist"), **options)
    assert result.status == 0, result.stderr
    return sandbox.base / "dist" / result.stdout.splitlines()[-1]


class Installation:
    def __init__(self, sandbox, wheel):
        self.sandbox = sandbox
        self.prefix = sandbox.base / "venv"
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", self.prefix], check=True)
        pip = sandbox.python("-m", "pip", "--python", self.prefix, "install", "--no-index", wheel)
        assert pip.status == 0, pip.stderr

    def run(self, program, *arguments, search_path=""):
        """Returns the output, and the count of native entries."""
        stats = self.prefix / "stats.json"
        stats.unlink(missing_ok=True)
        environment = self.sandbox.environment | {"PYTHONPATH": search_path, "HASTEN_STATS": str(stats)}
        pipes = dict.fromkeys(["stdout", "stderr"], subprocess.PIPE)
        command = [self.prefix / "bin" / program, *arguments]
        result = finish(subprocess.Popen(command, env=environment, cwd=self.prefix, **pipes))
        assert (result.status, result.stderr) == (0, "")
        return result.stdout, json.loads(stats.read_text())["native_entries"] if stats.exists() else 0


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The wheel is built from the sdist, as frontends do."""
    sandbox = Sandbox(tmp_path_factory.mktemp("wheel"))
    write_project(sandbox)
    with tarfile.open(make(sandbox, "sdist")) as archive:
        assert not [name for name in archive.getnames() if name.endswith(".so")]
        subprocess.run(["tar", "-xf", archive.name], cwd=sandbox.base, check=True)
    wheel = make(sandbox, "wheel", cwd=sandbox.base / "app-1.0")
    return wheel, Installation(sandbox, wheel)


def test_a_wheel_is_tagged_for_this_interpreter(installed):
    wheel, _ = installed
    assert wheel.name.startswith(f"app-1.0-{TAG}-{TAG}{sys.abiflags}-linux_")
    with zipfile.ZipFile(wheel) as archive:
        assert "Root-Is-Purelib: false" in archive.read("app-1.0.dist-info/WHEEL").decode()
        assert "hasten" not in archive.read("app-1.0.dist-info/METADATA").decode()
        listed = [row.split(",")[0] for row in archive.read("app-1.0.dist-info/RECORD").decode().splitlines()]
        assert listed == archive.namelist() and ".hasten-build" not in listed


def test_a_wheel_works_without_hasten(installed):
    _, installation = installed
    assert (
        installation.run("python", "-c", "import importlib.util as u; print(u.find_spec('hasten'))")[0]
        == "None\n"
    )
    output, entries = installation.run("app")
    assert output == "total 285\n" and entries > 0
    for module in "lone", "app.sums":
        assert installation.run("python", "-Wignore", "-m", module)[0] == "14\n"
    assert installation.run("python", "-c", "import lone; print(lone.squares(3))") == ("5\n", 1)


def test_another_backend_and_a_subset(sandbox):
    write_project(sandbox, '\n[tool.hasten.build]\nbackend = "flit_core.buildapi"\nmodules = ["app.sums"]\n')
    sandbox.write("src/app/cold.py", SUMS)
    with zipfile.ZipFile(make(sandbox, "wheel")) as archive:
        assert "flit" in archive.read("app-1.0.dist-info/WHEEL").decode()
        archive.extractall(sandbox.base / "site")
    program = "import app.cold; print(app.cold.squares(3), app.squares(3))"
    environment = {"PYTHONPATH": sandbox.base / "site", "HASTEN_STATS": "stats.json"}
    assert sandbox.python("-S", "-c", program, env=environment).stdout == "5 5\n"
    assert json.loads((sandbox.directory / "stats.json").read_text())["native_entries"] == 1


def test_hastenize(sandbox):
    for name, text in FILES.items():
        sandbox.write(name, text)
    sandbox.write(
        "setup.py",
        """
        from hasten.build import hastenize
        from setuptools import setup

        setup(
            name="app",
            package_dir={"": "src"},
            packages=["app"],
            py_modules=["lone"],
            ext_modules=hastenize(["src/app/sums.py", "src/lone.py"]),
        )
        """,
    )
    program = "import setuptools.build_meta as backend; print(backend.build_wheel('dist'))"
    result = sandbox.python("-c", program, env={"PATH": ""})
    assert result.status == 0, result.stderr
    (wheel,) = (sandbox.directory / "dist").glob(f"app-*-{TAG}-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(sandbox.base / "site")
    assert sandbox.python("setup.py", "build_ext", "--inplace").status == 0
    for place in sandbox.base / "site", sandbox.directory / "src":
        environment = {"PYTHONPATH": place, "HASTEN_STATS": "stats.json"}
        program = "import lone, app; print(lone.squares(3), app.squares(4))"
        assert sandbox.python("-S", "-c", program, env=environment).stdout == "5 14\n"
        assert json.loads((sandbox.directory / "stats.json").read_text())["native_entries"] == 2


def test_hastenize_twice_for_one_package(sandbox):
    for name in "__init__", "a", "b":
        sandbox.write(f"app/{name}.py", "")
    program = """
        from hasten.build import hastenize
        from setuptools import setup

        setup(name="app", packages=["app"], ext_modules=hastenize(["app/a.py"]) + hastenize(["app/b.py"]))
    """
    result = sandbox.python(sandbox.write("setup.py", program), "build_ext", "--inplace")
    assert result.status == 1 and "'app' can have only one extension" in result.last_error_line


def test_an_editable_install_with_and_without_hasten(sandbox):
    import hasten

    write_project(sandbox)
    sandbox.write(
        "src/app/strict.ppy", "import hasten, ppy\nX = ppy.pure(lambda: len(hasten.Vec[int]()))()\n"
    )
    installation = Installation(sandbox, make(sandbox, "editable"))
    program = "import app.strict; print(app.strict.X, app.squares(4))"
    assert installation.run("python", "-c", program) == ("0 14\n", 0)
    assert installation.run("python", "-c", program, search_path=f"{hasten.__path__[0]}/..") == ("0 14\n", 1)


@pytest.mark.parametrize(
    ("settings", "given", "message"),
    [
        ("module = []", None, "unknown key `module` in [tool.hasten.build]"),
        ("modules = 'app'", None, "`modules` must be a list"),
        ("backend = 'hasten.build'", None, "must name another build backend"),
        ("backend = 'absent'", None, "cannot load the backend 'absent'"),
        ("backend = 'flit_core.buildapi'\nmodules = ['app.absent']", None, "names 'app.absent'"),
        ("", {"hasten.host-cpu": "yes"}, "must be true or false"),
        ("", {"hasten.fast": "true"}, "unknown setting hasten.fast"),
    ],
)
def test_bad_settings(sandbox, settings, given, message):
    write_project(sandbox, f"\n[tool.hasten.build]\n{settings}\n")
    assert message in call(sandbox, "build_wheel", "dist", given).last_error_line
    assert not list(sandbox.directory.glob("dist/*"))


def test_an_old_interpreter_is_refused_by_name(sandbox):
    result = sandbox.python("-c", "import sys; sys.version_info = (3, 10, 4); import hasten")
    assert result.last_error_line.startswith("ImportError: Hasten needs Python 3.11 or later, but ")
    assert result.last_error_line.endswith(" is Python 3.10")
