"""`--unsafe` and `--safeguards`."""

import subprocess

import pytest

OPERATIONS = """
    import sys
    def work(a, b, n):
        total = 0
        for _ in range(n):
            total += a
        return [total, a + b, -b - a, a * b, a << n, a**n, -(-b - 1), (-b - 1) // -1]
    def mix(n):
        state = 1
        for _ in range(n):
            state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
            state ^= state >> 33
        return state
    n = len(sys.argv) + 4
    print(*work(2**62 + n, 2**63 - 1, n))
    print(mix(100 * n), -7 // n, -7 % n, 2**100)
    print([1][n])
    """


@pytest.mark.parametrize("road", ["run", "standalone", "configured"])
def test_unsafe_arithmetic_wraps_and_bounds_stay(sandbox, road):
    exact = sandbox.python(sandbox.write("main.py", OPERATIONS))
    if road == "standalone":
        assert sandbox.hasten("build", "--standalone", "--unsafe", "main.py", "-o", "out").status == 0
        actual = subprocess.run([sandbox.directory / "out" / "main"], capture_output=True, text=True)
    elif road == "run":
        sandbox.compare(["main.py"], "--compile-all")
        actual = sandbox.run(["main.py"], "--unsafe", "--compile-all")
    else:
        sandbox.write("pyproject.toml", '[tool.hasten.llvm]\nsafeguards = "off"')
        sandbox.compare(["main.py"], "--compile-all", "--safeguards", "hoisted")
        actual = sandbox.run(["main.py"], "--compile-all")
    first, second = exact.stdout.splitlines()
    wrapped = " ".join(str((int(word) + 2**63) % 2**64 - 2**63) for word in first.split())
    assert actual.stdout.splitlines() == [wrapped, second] != [first, second]
    assert actual.stderr.splitlines()[-1] == "IndexError: list index out of range"


def test_inline_checks_stay_in_their_loop(sandbox):
    source = """
        import sys
        def scale(numbers, count):
            for i in range(count):
                numbers[i] *= 1.5
            return numbers[0]
        print(scale([1.0] * (99 + len(sys.argv)), 100 * len(sys.argv)))
        """
    assert sandbox.compare(source, "--safeguards", "inline").native_entries
    hoisted, inline = (
        sandbox.hasten("emit", "llvm-ir", "--safeguards", mode, "main.py").stdout
        for mode in ("hoisted", "inline")
    )
    assert inline.count("fmul") < hoisted.count("fmul")


def test_the_comparison_with_cpython_shows_a_wrapped_int(sandbox):
    sandbox.write("main.py", OPERATIONS.replace("print([1][n])", ""))
    statuses = [
        sandbox.hasten("test", "main.py", "--compile-all", *flags).status for flags in ([], ["--unsafe"])
    ]
    assert statuses == [0, 1]


def test_a_wrong_mode_is_refused(sandbox):
    sandbox.write("main.py", "")
    assert "did you mean `inline`" in sandbox.hasten("run", "--safeguards", "inlin", "main.py").stderr
    sandbox.write("pyproject.toml", '[tool.hasten]\nllvm.safeguards = "none"')
    assert "pyproject.toml:2: `llvm.safeguards`" in sandbox.hasten("run", "main.py").stderr
