"""The fuzzer's own parts. test_differential_random.py runs its programs."""

import signal
import warnings

import pytest

from fuzzing import grammar, planted, writer
from fuzzing.executor import (
    STANDALONE,
    WRONG_OUTPUT,
    Executor,
    Outcome,
    refusals,
    symptom,
    without_library_frames,
)
from fuzzing.runner import Summary
from fuzzing.shrinker import shrink
from fuzzing.trial import Trial, flags_of


def test_programs_are_valid_and_depend_only_on_the_seed():
    sources = [writer.program(seed).source for seed in range(500)]
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        for source in sources:
            compile(source, "main.py", "exec")
    assert len(set(sources)) == len(sources)
    assert writer.program(7).source == sources[7]


def test_standalone_programs_leave_out_what_needs_cpython():
    sources = [writer.program(seed, standalone=True).source for seed in range(300)]
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        for source in sources:
            compile(source, "main.py", "exec")
    assert [word for word in ("opaque", "json", "weakref", "describe") if word in "".join(sources)] == []
    assert "opaque" in "".join(writer.program(seed).source for seed in range(30))


def test_refusals_are_counted_by_cause_and_are_no_differences():
    summary = Summary(STANDALONE)
    for seed, causes in enumerate([["rare"], [], ["common"], ["common"]]):
        summary.add(Trial(seed, [], [], "", compared=not causes, refusals=causes))
    assert summary.coverage() == ["refused: 3 of 4", "     2 common (--seed 2)", "     1 rare (--seed 0)"]
    assert (summary.counts["differ"], summary.counts["skipped"]) == (0, 0)


def test_a_limit_that_the_executable_reports_is_a_refusal():
    assert refusals(Outcome(0, "1\nNotImplementedError('showing it needs CPython')\n", "")) == [
        "showing it needs CPython"
    ]
    assert refusals(Outcome(1, "", "NotImplementedError: later\n")) == []


def test_every_rule_is_used_and_can_end():
    rules = grammar.load()
    texts = [text for table in (rules.rules, *rules.additions.values()) for r in table.values() for text in r]
    texts += [each.text for each in (*rules.variables.values(), *rules.definitions.values())]
    used = {name for text in texts for _, name in grammar.REFERENCE.findall(text)}
    assert used - set(rules.rules) == {"block", "loop_block", "closed_block", "counter"}
    assert set(rules.rules) - used == {"statement", "compound", "function_driver", "module_driver"}
    assert all(name in rules.rules for added in rules.additions.values() for name in added)
    endless = {name for name, height in rules.heights.items() if height == float("inf")}
    assert endless == {"compound"}


def test_seeds_cover_the_modes():
    modes = [flags_of(seed, []) for seed in range(500)]
    kinds = {(flags[0], "--compile-all" in flags, "--stress-exits" in flags) for flags in modes}
    assert len(kinds) == 4 * 2 * 2
    assert all([f for f in flags_of(seed, ["-O3"]) if f.startswith("-O")] == ["-O3"] for seed in range(20))


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (Outcome(0, "1\n", ""), None),
        (Outcome(0, "2\n", ""), WRONG_OUTPUT),
        (Outcome(1, "1\n", "ValueError\n"), "stderr or the status differs"),
        (Outcome(-11, "1\n", ""), "status -11: "),
        (Outcome(-signal.SIGXCPU, "", ""), "it does not end"),
        (Outcome(0, "1\n", "a.cpp:3: runtime error: overflow\n"), "status 0: _ runtime error: overflow"),
    ],
)
def test_symptom(actual, expected):
    assert symptom(Outcome(0, "1\n", ""), actual) == expected


def test_only_the_programs_own_frames_are_compared():
    own = '  File "/x/main.py", line 3, in f\n    g()\n'
    library = '  File "/lib/random.py", line 9, in g\n    raise E\n    ^^^^^^^\n'
    assert without_library_frames(f"{own}{library}E: no\n") == f"{own}E: no\n"


def test_forked_runs_show_what_new_processes_do():
    source = "def f(n):\n    print(len(input()), {'a', 'b', 'c'})\n    return 1 // n\nf(1)\nf(0)\n"
    with Executor() as executor:
        expected = executor.cpython(source, fresh=True)
        assert expected.status == 1
        assert expected.stderr.count("main.py") == 2
        assert executor.cpython(source) == expected
        assert executor.hasten(source, ["-O0", "--compile-all"]) == expected
        assert executor.hasten(source, ["-O0", "--compile-all"], fresh=True) == expected


def test_shrinking_keeps_only_what_matters():
    source = "a = 1\nfor i in range(3):\n    if i:\n        b = [a, 2 + culprit(7) * 3]\n    print(i)\n"
    assert shrink(source, lambda text: "culprit" in text) == "b = culprit()\n"


def test_a_difference_ends_a_streak_and_a_skipped_program_adds_nothing():
    summary = Summary()
    for seed, outcome in enumerate("...x.s."):
        summary.add(Trial(seed, [], [], "", outcome != "s", WRONG_OUTPUT if outcome == "x" else None))
    assert (summary.longest_streak, summary.streak, summary.next_seed) == (3, 2, 7)


@pytest.mark.parametrize("bug", planted.bugs(), ids=lambda bug: bug.name)
def test_planted_bug_still_applies(bug):
    original = (planted.ROOT / bug.file).read_text(encoding="utf-8")
    assert bug.applied_to(original) != original
