"""The JAX plugin, against JAX alone."""

import importlib.util
import re
import shutil

import pytest

from harness import ROOT

if importlib.util.find_spec("jax") is None:
    pytest.skip("JAX is not installed", allow_module_level=True)

ALLOW = '[tool.hasten]\nbuild-execution = "allow"\n'

MODEL = """
    from typing import Annotated
    import jax
    import jax.numpy as jnp
    import numpy as np
    import hasten
    from hasten import DType, Shape, Tensor, f32

    GAIN = 2.0
    TABLE = np.arange(3, dtype=np.float32)
    OPTIONS = {"gain": 1.0}

    def doubled(x):
        return x * GAIN

    @jax.jit
    def scaled(x: Tensor[f32, (3,)], shift: float):
        return {"sum": doubled(x).sum() + shift, "all": x + TABLE}

    @jax.jit
    def outer(a: Annotated[jax.Array, Shape("n"), DType("float32")], b: Tensor[f32, ("n",)]):
        return a[:, None] * b

    @hasten.jax
    def eager(x: Tensor[f32, (3,)]):
        return jnp.abs(doubled(x))

    @jax.jit
    def configured(x: Tensor[f32, (3,)]):
        return x * OPTIONS["gain"]
"""

MAIN = """
    import sys
    import jax
    import jax.numpy as jnp
    import model

    def show(title, function, *arguments):
        entered = set()
        sys.setprofile(lambda frame, *_: entered.add(frame.f_code.co_name))
        result = function(*arguments)
        sys.setprofile(None)
        print(title, repr(result))
        has_run = entered & {"scaled", "outer", "eager", "configured"}
        print(title, "library" if has_run else "export", file=sys.stderr)
        print(title, "is compiled:", "backend_compile_and_load" in entered, file=sys.stderr)

    if __name__ == "__main__":
        x = jnp.arange(3.0)
        show("fitting", model.scaled, x, 0.5)
        show("again", model.scaled, x + 1, 1.5)
        show("dtype", model.scaled, jnp.arange(3), 0.5)
        show("shape", model.scaled, jnp.ones((2, 3)), 0.5)
        show("vmap", jax.vmap(model.scaled, (0, None)), jnp.ones((2, 4, 3)), 0.5)
        show("grad", jax.grad(lambda x: model.outer(x, x).sum()), x)
        show("symbol", model.outer, x[:2], x[:2])
        show("unequal", model.outer, x[:2], x)
        show("eager", model.eager, x)
        show("dict", model.configured, x)
        print(type(model.scaled), model.scaled.lower(x, 0.5).out_info, model.scaled(x, shift=2.0))
        print(jax.vmap(model.scaled, (0, None))(x[None], 0.5), jax.make_jaxpr(model.scaled)(x, 0.5))
        model.GAIN = 5.0
        model.scaled.clear_cache()
        show("rebound", model.scaled, x, 0.5)
        show("rebound-eager", model.eager, x)
"""


def exported_in(result):
    return re.findall(r"^(\S+) export$", result.stderr, re.MULTILINE)


def test_a_built_program_uses_the_exports_that_fit(sandbox):
    sandbox.write("pyproject.toml", ALLOW)
    sandbox.write("model.py", MODEL)
    expected = sandbox.python(sandbox.write("main.py", MAIN))
    built = sandbox.hasten("build", "main.py", "-o", "dist")
    assert re.findall(r"`(\w+)` is exported", built.stderr) == ["scaled", "outer", "eager"], built.stderr
    assert re.search(
        r"model.py:27: `configured` is not exported, because `OPTIONS` is a `dict`", built.stderr
    )
    done = sandbox.python("dist/main")
    assert done.stdout == expected.stdout != ""
    assert (exported_in(expected), exported_in(done)) == (["again"], ["fitting", "again", "symbol", "eager"])
    assert "fitting is compiled: True" in expected.stderr and "fitting is compiled: False" in done.stderr


def test_nothing_is_run_unless_that_is_allowed(sandbox):
    sandbox.write(
        "main.py", "import jax\nfrom hasten import Tensor\nopen('ran', 'w').close()\nraise SystemExit(3)\n"
    )
    assert sandbox.hasten("build", "main.py", "-o", "dist").status == 0
    assert not (sandbox.directory / "ran").exists()
    sandbox.write("pyproject.toml", ALLOW)
    failed = sandbox.hasten("build", "main.py", "-o", "dist")
    assert failed.status != 0 and "E1902" in failed.stderr and (sandbox.directory / "ran").exists()


@pytest.mark.long
def test_the_example_after_a_warm_build_and_with_a_damaged_export(sandbox):
    shutil.copytree(ROOT / "examples" / "jax", sandbox.directory, dirs_exist_ok=True)
    expected = sandbox.python("network.py").stdout
    assert "`predict` is exported" in sandbox.hasten("build", "--warm", "network.py").stderr
    assert sandbox.hasten("run", "network.py").stdout == expected != ""
    (export,) = sandbox.cache.rglob("predict-*")
    export.write_bytes(export.read_bytes()[:-9])
    assert sandbox.hasten("run", "network.py").stdout == expected
