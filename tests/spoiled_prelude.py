"""Puts a deliberate fault into generated code, for the tests that show a check can fail."""

import shutil
import textwrap

GENUINE = "    return not_negative(unary(float_abs, x))\n"
DECLARATIONS = """
@runtime("hasten_retain_native", "native")
def spoil_retain(value: Native) -> None: ...
@runtime("hasten_release_native", "native")
def spoil_release(value: Native) -> None: ...
@runtime("hasten_retain_object")
def spoil_retain_object(value: Object) -> None: ...
@runtime("hasten_release_object")
def spoil_release_object(value: Object) -> None: ...
@runtime("hasten_struct_free", "native")
def spoil_free(value: Native, size: I64) -> None: ...
"""


def spoil_fabs(package_copy, statement):
    """Makes a compiled `math.fabs(x)` run the statement and give 0.0. Returns the environment to run in."""
    package, environment = package_copy
    prelude = package / "prelude"
    original = prelude.resolve()
    prelude.unlink()
    shutil.copytree(original, prelude)
    with open(prelude / "runtime.py", "a") as file:
        file.write(DECLARATIONS)
    source = (prelude / "mathematics.py").read_text()
    assert source.count(GENUINE) == 1
    body = textwrap.indent(f"{statement}\nreturn 0.0\n", "    ")
    (prelude / "mathematics.py").write_text(source.replace(GENUINE, body))
    return environment
