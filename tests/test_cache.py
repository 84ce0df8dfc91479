"""The cache never gives a stale build, and no state of it stops a program."""

import os
import re
import resource
import shutil
import time

import pytest

from harness import LAUNCHER, edit_unnoticeably, finish

LOOP = """
def total(n):
    result = 0
    for i in range(n):
        result += i * {factor}
    return result
"""
MAIN = LOOP.format(factor=2) + "print(total(100))\n"
DAY = 24 * 60 * 60


def run(sandbox, *flags, file="main.py", env=None, **options):
    """The program's output, whether the compiler ran, and Hasten's other messages."""
    result = sandbox.hasten(*flags, file, env={"HASTEN_TIMINGS": "1"} | (env or {}), **options)
    assert result.status == 0, result.stderr
    messages = [line for line in result.stderr.splitlines() if not line.startswith("hasten: timing: ")]
    return result.stdout.strip(), "timing: total" in result.stderr, messages


def assert_one_warning(outcome, cause):
    output, _, messages = outcome
    assert output == "9900"
    assert len(messages) == 1
    assert messages[0].startswith("hasten: warning: ")
    assert cause in messages[0]


def status(sandbox):
    return dict(line.split(": ") for line in sandbox.hasten("cache", "status").stdout.splitlines())


@pytest.fixture(autouse=True)
def main(sandbox):
    return sandbox.write("main.py", MAIN)


def test_warm_run_loads_no_compiler(sandbox):
    source = MAIN + "print('_compiler' in open('/proc/self/maps').read())"
    assert sandbox.run(source).stdout == "9900\nTrue\n"
    assert sandbox.run(source).stdout == "9900\nFalse\n"


def test_build_warms_the_cache(sandbox):
    assert sandbox.hasten("build", "--warm", ".").status == 0
    assert sandbox.hasten("build", "--warm", "main.py").status == 0
    assert run(sandbox) == ("9900", False, [])


def test_content_counts_and_time_does_not(sandbox, main):
    run(sandbox)
    os.utime(main, (1, 1))
    assert run(sandbox) == ("9900", False, [])
    edit_unnoticeably(main, "* 2", "* 3")
    assert run(sandbox) == ("14850", True, [])


def test_edit_to_an_imported_module(sandbox):
    sandbox.environment["PYTHONDONTWRITEBYTECODE"] = "1"
    library = sandbox.write("lib.py", LOOP.format(factor=2))
    sandbox.write("main.py", "from lib import total\nprint(total(100))")
    run(sandbox)
    sandbox.write("unrelated.py", "")
    assert run(sandbox) == ("9900", False, [])
    edit_unnoticeably(library, "* 2", "* 3")
    assert run(sandbox) == ("14850", True, [])


def test_new_file_that_shadows_an_import(sandbox):
    sandbox.write("lib.py", LOOP.format(factor=2))
    sandbox.write("main.py", "from lib import total\nprint(total(100))")
    run(sandbox)
    sandbox.write("lib/__init__.py", LOOP.format(factor=3))
    assert run(sandbox) == ("14850", True, [])


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        (["-O1"], {}),
        (["--compile-all"], {}),
        (["--stress-exits=2"], {}),
        ([], {"python_flags": ["-O"]}),
        ([], {"python_flags": ["-Xno_debug_ranges"]}),
    ],
)
def test_flags_name_another_build(sandbox, flags, options):
    run(sandbox)
    assert run(sandbox, *flags, **options) == ("9900", True, [])
    assert run(sandbox) == ("9900", False, [])


def test_configuration_names_another_build(sandbox):
    run(sandbox)
    sandbox.write("pyproject.toml", "[tool.hasten]\nopt-level = 1")
    assert run(sandbox) == ("9900", True, [])


def test_another_compiler_names_another_build(sandbox, package_copy):
    package, env = package_copy
    run(sandbox, env=env)
    assert run(sandbox, env=env) == ("9900", False, [])
    (package / "build-id").write_text("another")
    assert run(sandbox, env=env) == ("9900", True, [])


def test_fault_is_a_note_unless_strict(sandbox, package_copy):
    package, env = package_copy
    next(package.glob("_compiler*")).unlink()
    strict = sandbox.hasten("main.py", env=env)
    assert (strict.status, strict.stdout) == (70, "")
    output, _, messages = run(sandbox, env=env | {"HASTEN_STRICT": None})
    assert (output, len(messages)) == ("9900", 1)
    assert "note: running as plain Python" in messages[0]


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def truncate(path):
    path.write_bytes(b"")


def replace_with_directory(path):
    path.unlink()
    (path / "inside").mkdir(parents=True)


@pytest.mark.parametrize("damage", [flip_a_bit, truncate, replace_with_directory])
@pytest.mark.parametrize("pattern", ["*.manifest", "*.so"])
def test_damage_costs_one_warning_and_a_rebuild(sandbox, pattern, damage):
    run(sandbox)
    (victim,) = sandbox.cache.rglob(pattern)
    damage(victim)
    assert_one_warning(run(sandbox), "damaged")
    assert run(sandbox) == ("9900", False, [])


@pytest.mark.parametrize(
    "edit",
    [
        lambda body: body[:-1],
        lambda body: body + b"lost.py\0",
        lambda body: re.sub(rb"(\0\w{64}\0)", rb"\1./", body, count=1),
    ],
    ids=["cut short", "path without a digest", "artifact by a path"],
)
def test_malformed_manifest_with_a_true_checksum_is_damage(sandbox, edit):
    run(sandbox)
    (manifest,) = sandbox.cache.rglob("*.manifest")
    body = sandbox.write("body", edit(manifest.read_bytes()[64:]))
    checksum = sandbox.python("-c", "import hasten; print(end=hasten._driver.digest('body'))").stdout
    manifest.write_bytes(checksum.encode() + body.read_bytes())
    assert_one_warning(run(sandbox), f"{manifest} is damaged")


def test_manifest_of_another_program_is_damage(sandbox):
    sandbox.write("other.py", MAIN.replace("* 2", "* 3"))
    run(sandbox, file="other.py")
    (other,) = sandbox.cache.rglob("*.manifest")
    run(sandbox)
    (own,) = set(sandbox.cache.rglob("*.manifest")) - {other}
    shutil.copy(other, own)
    assert_one_warning(run(sandbox), "damaged")


def test_cache_that_cannot_be_created(sandbox):
    sandbox.cache.write_text("a file is in the way")
    assert_one_warning(run(sandbox), "without the cache")
    assert run(sandbox, "-q") == ("9900", True, [])
    assert not list((sandbox.base / "tmp").iterdir())
    assert sandbox.hasten("build", "--warm", "main.py").status == 2


def test_program_is_still_native_without_a_cache(sandbox):
    sandbox.cache.write_text("a file is in the way")
    assert sandbox.run(MAIN).stats["native_entries"] > 0


def test_full_disk(sandbox):
    def forbid_writing():
        resource.setrlimit(resource.RLIMIT_FSIZE, (16, 16))

    outcome = run(sandbox, preexec_fn=forbid_writing, python_flags=["-B"])
    assert_one_warning(outcome, "File too large")
    assert status(sandbox)["bytes"] == "0"
    assert run(sandbox) == ("9900", True, [])


@pytest.mark.parametrize("mode", [0o777, 0o1777, 0o770])
def test_cache_that_others_can_write_to_is_not_used(sandbox, mode):
    run(sandbox)
    sandbox.cache.chmod(mode)
    outcome = run(sandbox)
    assert_one_warning(outcome, "other users can write")
    assert outcome[1]


def test_concurrent_first_runs(sandbox):
    for process in [sandbox.start(LAUNCHER, "main.py") for _ in range(6)]:
        result = finish(process)
        assert (result.stdout, result.stderr) == ("9900\n", "")
    assert run(sandbox) == ("9900", False, [])
    assert not [path for path in sandbox.cache.glob("*/*") if path.is_dir()]


def test_killed_build(sandbox):
    process = sandbox.start(LAUNCHER, "main.py")
    while process.poll() is None and not list(sandbox.cache.glob("*/*")):
        time.sleep(0.001)
    process.kill()
    finish(process)
    output, _, messages = run(sandbox)
    assert (output, messages) == ("9900", [])
    for path in sandbox.cache.glob("*/*"):
        os.utime(path, (1, 1))
    sandbox.hasten("cache", "gc")
    assert not list(sandbox.cache.glob("*/*"))


def test_status_and_cache_clean(sandbox):
    assert status(sandbox) == {"directory": str(sandbox.cache), "builds": "0", "units": "0", "bytes": "0"}
    run(sandbox)
    size = sum(path.stat().st_size for path in sandbox.cache.glob("*/*"))
    assert status(sandbox) == {
        "directory": str(sandbox.cache),
        "builds": "1",
        "units": "2",
        "bytes": str(size),
    }
    assert sandbox.hasten("cache", "clean").stdout == f"removed 1 build ({size} bytes)\n"
    assert sandbox.cache.is_dir()
    assert run(sandbox) == ("9900", True, [])


@pytest.mark.parametrize("limit", ["age", "size"])
def test_gc_removes_the_least_recently_used(sandbox, limit):
    sandbox.write("other.py", MAIN.replace("* 2", "* 3"))
    run(sandbox)
    run(sandbox, file="other.py")
    for path in sandbox.cache.glob("*/*"):
        os.utime(path, (time.time() - 10 * DAY,) * 2)
    run(sandbox)
    assert "removed 0 builds" in sandbox.hasten("cache", "gc").stdout
    # Units go before any build does.
    size = sum(path.stat().st_size for path in sandbox.cache.glob("hasten-builds/*"))
    flag = "--max-age-days=5" if limit == "age" else f"--max-bytes={size - 1}"
    assert "removed 1 build " in sandbox.hasten("cache", "gc", flag).stdout
    assert run(sandbox) == ("9900", False, [])
    assert run(sandbox, file="other.py") == ("14850", True, [])


def test_clean_removes_the_directory(sandbox):
    run(sandbox)
    assert sandbox.hasten("clean").status == 0
    assert not sandbox.cache.exists()
    assert sandbox.hasten("clean").status == 0


@pytest.mark.parametrize("command", ["clean", "cache clean", "cache gc --max-bytes 0"])
def test_only_hastens_own_files_are_removed(sandbox, command):
    sandbox.directory.chmod(0o700)
    sandbox.environment["HASTEN_CACHE_DIR"] = str(sandbox.directory)
    run(sandbox)
    precious = [sandbox.write(name, "") for name in ["0" * 64 + ".so", "hasten-builds/mine.so"]]
    assert sandbox.hasten(*command.split()).status == 0
    assert status(sandbox)["builds"] == "0"
    assert all(path.exists() for path in [*precious, sandbox.directory / "main.py"])
