"""`--profile` and `--pgo`."""

import json
import re

import pytest

from harness import assert_same

PROGRAM = """\
import sys

def step(n):
    if n % 10 == 0:
        return 3
    return 1

def total(count):
    result = 0
    for n in range(count):
        result += step(n)
    return result

try:
    print(total(int(sys.argv[1])))
    raise KeyError("caught")
except KeyError as error:
    print(error)
"""


def profile_of(sandbox, name="main.hprof"):
    return json.loads((sandbox.directory / name).read_text())


def record(sandbox, *arguments, program=PROGRAM):
    sandbox.write("main.py", program)
    result = sandbox.hasten("run", "--profile", "main.py", "--", *arguments)
    assert_same(result, sandbox.python("main.py", *arguments))


def test_runs_add_up_their_calls_branches_lines_and_types(sandbox):
    record(sandbox, "100")
    record(sandbox, "50")
    profile = profile_of(sandbox)
    assert (profile["format"], profile["version"], profile["runs"]) == ("hasten-profile", 1, 2)
    step = profile["functions"]["__main__:step"]
    assert (step["line"], step["calls"], step["arguments"]) == (3, 150, {"n": {"int": 150}})
    assert list(step["branches"].values()) == [[15, 135]]
    assert {line: seen["count"] for line, seen in step["lines"].items()} == {"1": 150, "2": 15, "3": 135}


def test_a_line_with_several_branches_counts_once_and_an_instance_has_its_class(sandbox):
    program = """
        class Box:
            def __init__(self): self.seen = 0
        def note(box, n):
            box.seen += 1 if n % 2 and n % 3 else 2
        box = Box()
        for n in range(60): note(box, n)
        print(box.seen)
    """
    record(sandbox, program=program)
    note = profile_of(sandbox)["functions"]["__main__:note"]
    assert note["lines"]["1"]["count"] == 60
    assert note["arguments"]["box"] == {"Box": 60}


def test_time_goes_to_the_line_that_spends_it(sandbox):
    program = """
        import time

        def spin():
            start = time.process_time()
            list(iter(lambda: time.process_time() > start + 0.2, True))

        def main():
            spin()
            sum(iter(iter([0, 1]).__next__, 1))
            print("done")

        main()
    """
    record(sandbox, program=program)
    functions = profile_of(sandbox)["functions"]
    seconds = {
        name: sum(line["seconds"] for line in seen["lines"].values()) for name, seen in functions.items()
    }
    assert max(seconds, key=seconds.get).startswith("__main__:spin")


def test_a_profile_weighs_branches_and_inlines_what_is_called_often(sandbox):
    record(sandbox, "1000")
    plain = sandbox.hasten("emit", "ir", "main.py").stdout
    guided = sandbox.hasten("emit", "ir", "--pgo", "main.hprof", "main.py").stdout
    assert "branch<1000>" in guided and "branch<" not in plain
    result = sandbox.compare(sandbox.directory / "main.py", "--pgo", "main.hprof", args=["70"])
    assert result.function("step")["status"] == "native" and result.native_entries
    assert [(x["code"], x["function"]) for x in result.report["optimizations"]] == [
        ("function inlined", "step")
    ]


def test_llvm_gets_the_odds(sandbox):
    program = PROGRAM.replace("return 3", "print(n)")
    record(sandbox, "1000", program=program)
    text = sandbox.hasten("emit", "llvm-ir", "--pgo", "main.hprof", "main.py").stdout
    assert re.search(r'"branch_weights", i32 (1000, i32 9000|9000, i32 1000)', text)


def test_the_types_that_were_seen_seed_a_function_that_python_calls(sandbox):
    program = """
        import ast, sys

        def orbit(x, y):
            steps = 0
            while x < y:
                x = x * 1.001 + 1
                steps += 1
            return steps

        print(eval("orbit")(*ast.literal_eval(sys.argv[1])))
    """
    record(sandbox, "1.0, 1e9", program=program)
    assert profile_of(sandbox)["functions"]["__main__:orbit"]["arguments"] == {
        "x": {"float": 1},
        "y": {"float": 1},
    }
    main = sandbox.directory / "main.py"

    def signatures(*flags, args=("1.0, 1e9",)):
        return [
            x["signature"] for x in sandbox.compare(main, *flags, args=args).function("orbit")["instances"]
        ]

    assert "(x: float, y: float) -> int" not in signatures()
    assert "(x: float, y: float) -> int" in signatures("--pgo", "main.hprof")
    # Other types still get CPython's answer.
    signatures("--pgo", "main.hprof", args=["True, 100"])


def test_only_a_changed_function_is_stale(sandbox):
    record(sandbox, "100")
    sandbox.write("main.py", "# moved\nCONSTANT = 'new'\n" + PROGRAM.replace("return 3", "return 4"))
    for _ in ("cold", "warm"):
        result = sandbox.hasten("run", "--pgo", "main.hprof", "main.py", "--", "10")
        assert (result.status, result.stdout) == (0, "13\n'caught'\n")
        assert re.findall(r"main.py:\d+: `(.*)` has changed", result.stderr) == ["<module>", "step"]
    assert (
        "main.py:5: `step`"
        in sandbox.hasten("build", "--standalone", "--pgo", "main.hprof", "main.py").stderr
    )
    assert sandbox.hasten("run", "--profile", "main.py", "--", "10").status == 0
    calls = {name: seen["calls"] for name, seen in profile_of(sandbox)["functions"].items()}
    assert calls == {"__main__:<module>": 1, "__main__:step": 10, "__main__:total": 2}


@pytest.mark.parametrize("form", ["--standalone", "--python-extension"])
def test_a_profile_fits_each_form_of_build(sandbox, form):
    record(sandbox, "1000", program=PROGRAM.replace("total(count)", "total(count: int)"))
    result = sandbox.hasten("emit", "ir", form, "--pgo", "main.hprof", "main.py")
    assert result.stderr == "" and "branch<1000>" in result.stdout


def test_the_configuration_names_a_profile_and_a_flag_its_file(sandbox):
    sandbox.write("main.py", PROGRAM)
    sandbox.write("pyproject.toml", "[tool.hasten.llvm]\npgo = 'data/runs.json'\n")
    assert (
        sandbox.hasten("run", "--profile", "--profile-out", "data/runs.json", "main.py", "--", "100").status
        == 0
    )
    assert "branch<1000>" in sandbox.hasten("emit", "ir", "main.py").stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "cannot read the profile bad.hprof"),
        ("{", "bad.hprof is not a profile"),
        ('{"runs": 1}', "bad.hprof is not a profile of Hasten's"),
        ('{"format": "hasten-profile", "version": 2}', "version 2, and this Hasten reads version 1"),
        (
            '{"format": "hasten-profile", "version": 1, "runs": 1, "functions": {"f": {}}}',
            "bad.hprof is damaged",
        ),
    ],
)
def test_a_bad_profile_is_refused_and_never_overwritten(sandbox, text, message):
    sandbox.write("main.py", "print('ran')")
    commands = [["--pgo", "bad.hprof"]]
    if text:
        sandbox.write("bad.hprof", text)
        commands.append(["--profile", "--profile-out", "bad.hprof"])
    for flags in commands:
        result = sandbox.hasten("run", *flags, "main.py")
        assert (result.status, result.stdout) == (2, "") and message in result.stderr
    assert not text or (sandbox.directory / "bad.hprof").read_text() == text


def test_a_profile_of_version_1_still_opens(sandbox):
    stored = {
        "file": "main.py",
        "line": 3,
        "digest": "0123456789abcdef",
        "calls": 4,
        "arguments": {"n": {"int": 4}},
        "branches": {"0": [1, 3]},
        "lines": {"1": {"count": 4, "seconds": 0.5}},
    }
    header = {"format": "hasten-profile", "version": 1}
    sandbox.write("main.hprof", json.dumps(header | {"runs": 1, "functions": {"old:f": stored}}))
    record(sandbox, "1")
    assert profile_of(sandbox)["functions"]["old:f"] == stored
