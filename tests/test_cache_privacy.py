"""The cache holds code, so nothing is loaded from one that another user could have changed."""

import os
import re
import shlex
import stat
import subprocess

import pytest

MAIN = "def total(n):\n    return sum([i * i % 7 for i in range(n)])\n"
SHOW_MAPPED = "print([line for line in open('/proc/self/maps') if 'hasten-builds' in line] != [])"
STRANGER = 54321
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")


@pytest.fixture(autouse=True)
def nested_cache(sandbox):
    sandbox.cache = sandbox.base / "the parent" / "cache"
    sandbox.environment["HASTEN_CACHE_DIR"] = str(sandbox.cache)
    sandbox.write("pyproject.toml", "[tool.hasten]\nopt-level = 0")
    sandbox.write("main.py", f"{MAIN}print(total(5))\n{SHOW_MAPPED}")


def run(sandbox, **options):
    """Whether anything came from the cache, and Hasten's messages."""
    result = sandbox.hasten("main.py", env={"HASTEN_TIMINGS": 1} | options.pop("env", {}), **options)
    answer, is_mapped = result.stdout.split()
    assert (result.status, answer) == (0, "9")
    messages = [line for line in result.stderr.splitlines() if not line.startswith("hasten: timing: ")]
    return is_mapped == "True" or " 0 reused" not in result.stderr, messages


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("umask", [0, 0o277])
def test_it_is_made_private_whatever_the_umask(sandbox, umask):
    assert run(sandbox, umask=umask, python_flags=["-B"]) == (True, [])
    directories = [sandbox.cache.parent, sandbox.cache, *sandbox.cache.iterdir()]
    assert [mode_of(path) for path in directories] == [0o700] * 4
    assert {mode_of(path) & 0o622 for path in sandbox.cache.glob("*/*")} == {0o600}


def test_a_cache_that_others_can_only_read_is_used(sandbox):
    run(sandbox)
    for path in [sandbox.cache, *sandbox.cache.rglob("*")]:
        path.chmod(0o755)
    sandbox.cache.parent.chmod(0o1777)
    assert run(sandbox) == (True, [])


def test_each_open_directory_is_refused_with_a_fix_that_works(sandbox):
    run(sandbox)
    for place, mode in [("..", 0o777), (".", 0o1777), ("hasten-builds", 0o720), ("hasten-units", 0o702)]:
        directory = (sandbox.cache / place).resolve()
        directory.chmod(mode)
        is_used, (message,) = run(sandbox)
        assert not is_used
        assert f"other users can write to {directory}" in message
        subprocess.run(shlex.split(re.search("`(chmod .*)`", message)[1]), check=True)
        assert run(sandbox) == (True, [])


@needs_root
def test_a_strangers_directory_or_group_is_refused(sandbox):
    run(sandbox)
    for directory in [sandbox.cache.parent, sandbox.cache, sandbox.cache / "hasten-units"]:
        os.chown(directory, STRANGER, -1)
        is_used, (message,) = run(sandbox)
        assert (is_used, f"{directory} belongs to another user" in message) == (False, True)
        os.chown(directory, 0, -1)
    # Root's group has no other member.
    sandbox.cache.parent.chmod(0o775)
    assert run(sandbox) == (True, [])
    os.chown(sandbox.cache.parent, -1, STRANGER)
    assert not run(sandbox)[0]


@pytest.mark.parametrize("link", ["home/.cache", "home/.cache/hasten/hasten-builds"])
def test_a_link_is_judged_by_where_it_leads(sandbox, link):
    env = {"HASTEN_CACHE_DIR": None, "XDG_CACHE_HOME": None, "HOME": sandbox.base / "home"}
    target = sandbox.base / "elsewhere" / "hasten-builds"
    for directory in [target, (sandbox.base / link).parent]:
        directory.mkdir(0o700, parents=True)
    (sandbox.base / link).symlink_to(target)
    assert run(sandbox, env=env) == (True, [])
    target.parent.chmod(0o777)
    is_used, (message,) = run(sandbox, env=env)
    assert (is_used, f"other users can write to {target.parent}," in message) == (False, True)


def open_to_all(file):
    file.chmod(0o666)


def replace_with_link(file):
    file.symlink_to(file.rename(file.parent.parent / file.name))


def give_away(file):
    os.chown(file, STRANGER, -1)


@pytest.mark.parametrize(
    ("expose", "cause"),
    [
        (open_to_all, "can be written by other users"),
        (replace_with_link, "is a link"),
        pytest.param(give_away, "belongs to another user", marks=needs_root),
    ],
)
def test_an_exposed_file_is_replaced_and_never_loaded(sandbox, expose, cause):
    run(sandbox)
    for pattern in ["*/*.manifest", "*/*.so"]:
        (file,) = sandbox.cache.glob(pattern)
        units = list(sandbox.cache.glob("*/*.unit"))
        for each in [file, *units]:
            expose(each)
        assert f"not using {len(units) + 1} files" in sandbox.hasten("doctor").stdout
        result = sandbox.hasten("main.py", env={"HASTEN_TIMINGS": 1})
        assert f"warning: rebuilding, because the cache's {file} {cause}\n" in result.stderr
        assert " 0 reused" in result.stderr
        assert run(sandbox) == (True, [])


def test_libraries_and_jit_share_one_warning(sandbox):
    for name in ["first", "second"]:
        sandbox.write(f"{name}.py", MAIN)
    program = (
        f"import hasten\nhasten.install('first', 'second')\nimport first, second\n@hasten.jit\n{MAIN}"
        f"print(first.total(5), second.total(5), total(5))\n{SHOW_MAPPED}"
    )
    assert sandbox.application(program).stdout == "9 9 9\nTrue\n"
    sandbox.cache.chmod(0o777)
    result = sandbox.application(program)
    assert (result.stdout, result.builds, result.native_entries) == ("9 9 9\nFalse\n", 3, 3)
    (message,) = result.stderr.splitlines()
    assert "chmod go-w" in message


def test_a_notebook_keeps_no_cell_there(sandbox):
    pytest.importorskip("IPython")
    sandbox.cache.mkdir(parents=True)
    sandbox.cache.chmod(0o777)
    program = f"""
        from IPython.core.interactiveshell import InteractiveShell
        shell = InteractiveShell.instance()
        shell.run_cell("%load_ext hasten")
        for _ in range(2):
            shell.run_cell("%%hasten\\n" + {MAIN!r} + "print(total(5))")
        """
    result = sandbox.application(program, env={"IPYTHONDIR": sandbox.base / "ipython"})
    (message,) = result.stderr.splitlines()
    assert (result.stdout, "chmod go-w" in message, list(sandbox.cache.iterdir())) == ("9\n9\n", True, [])


def test_build_fails_and_doctor_says_why(sandbox):
    sandbox.cache.mkdir(parents=True)
    sandbox.cache.chmod(0o777)
    cause = f"other users can write to {sandbox.cache} (run `chmod go-w"
    for flags in [[], ["--warm"], ["--python-extension"]]:
        result = sandbox.hasten("build", *flags, "main.py")
        assert (result.status, cause in result.stderr) == (2, True)
    assert not (sandbox.directory / "build").exists()
    result = sandbox.hasten("doctor")
    assert (result.status, f"problem: {cause}" in result.stdout) == (1, True)
