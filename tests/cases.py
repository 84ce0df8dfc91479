"""Runs many small cases in one program, which is far quicker than compiling each."""

import re
import textwrap

from operations import escapes


def check_cases(sandbox, source, *flags, may_box=False):
    """Prints the result of each function whose name starts with `case_`, and compares with CPython."""
    source = textwrap.dedent(source)
    names = re.findall(r"^def (case_\w+)", source, re.MULTILINE)
    calls = "".join(f"print({name!r}, {name}())\n" for name in names)
    result = sandbox.compare(source + calls, "--compile-all", "-O0", *flags)
    assert result.status == 0, result.stderr
    assert [name for name in names if result.function(name)["status"] == "python"] == []
    assert may_box or escapes(result) == []
    return result
