"""The PyTorch plugin against the real library. That is slow to import, so each program has many cases."""

import importlib.util
import json
import socket
import sys
import tomllib

import pytest

import tensor_expressions
from harness import LAUNCHER, ROOT

pytestmark = [
    pytest.mark.plugins,
    pytest.mark.long,
    pytest.mark.skipif(importlib.util.find_spec("torch") is None, reason="needs PyTorch"),
]

PROGRAMS = ROOT / "tests" / "torch_programs"
# Threads that spin while they wait would starve the other tests. The profiler would log the time.
ENVIRONMENT = {"OMP_WAIT_POLICY": "passive", "KMP_BLOCKTIME": "0", "KINETO_LOG_LEVEL": "6"}


def copy(sandbox, *names):
    for name in names:
        sandbox.write(name, (PROGRAMS / name).read_bytes())


def notes_of(sandbox, program, *flags):
    """Compares with CPython, and gives what the plugin did for each case."""
    copy(sandbox, "observe.py", "operands.py")
    result = sandbox.compare(program, *flags, env=ENVIRONMENT)
    assert result.status == 0, result.stderr
    return json.loads((sandbox.directory / "notes.json").read_text())


def missed(notes):
    return [name for name, note in notes.items() if note["raised"] or not note.get("regions")]


def test_the_example(sandbox):
    result = sandbox.compare((ROOT / "examples/plugins/torch_spirals.py").read_bytes(), env=ENVIRONMENT)
    assert result.stdout.endswith("accuracy 100%\n")
    fused = {
        each["function"] for each in result.report["optimizations"] if each["code"] == "tensor ops fused"
    }
    assert {"Classifier.forward", "adam"} <= fused


def test_each_operation_has_the_librarys_bits_strides_and_gradients(sandbox):
    notes = notes_of(sandbox, tensor_expressions.program_of_each_operation())
    assert len(notes) > 900
    assert missed(notes) == []


@pytest.mark.parametrize(
    ("seed", "flags"), [(1, []), (2, ["--compile-all"])], ids=["as it comes", "compiled"]
)
def test_random_chains(sandbox, seed, flags):
    notes = notes_of(sandbox, tensor_expressions.random_program(seed, 40), *flags)
    assert missed(notes) == []
    fusible = [note for name, note in notes.items() if name.startswith("fused")]
    # One operation alone on a large tensor is left to ATen.
    assert sum(note["operators"] == 0 for note in fusible) > 0.5 * len(fusible) > 10


def test_what_is_unusual_is_left_to_the_library(sandbox):
    notes = notes_of(sandbox, (PROGRAMS / "unusual.py").read_bytes())
    assert len(notes) > 70
    assert [name for name, note in notes.items() if bool(note.get("regions")) != name.startswith("hit")] == []


def test_the_manifest_lists_what_the_evaluator_has_bound(sandbox):
    script = "import json, hasten.plugins.torch.glue as glue; print(json.dumps(glue.spellings()))"
    spellings = json.loads(sandbox.python("-c", script).stdout)
    assert [text for text, is_bound in spellings.items() if not is_bound] == []
    regions = tomllib.loads((ROOT / "python/hasten/plugins/torch/plugin.toml").read_text())["regions"]
    assert set(regions["attributes"]) == {text[1:] for text in spellings if text[0] == "@"}
    assert set(regions["methods"]) == {text[1:] for text in spellings if text[0] == "." and text[1] != "_"}
    assert set(regions["functions"]) == {text.split(".")[1] for text in spellings if text[0].isalpha()}


def test_patches_from_before_the_first_region_count(sandbox):
    program = """
        import torch
        import torch.nn.functional as F
        from observe import show

        torch.tanh = torch.cos
        F.relu = lambda x: x.sin()
        torch.Tensor.sqrt = torch.Tensor.exp
        x = torch.arange(4.0)
        show("hit", lambda x: x * 2 + 1, x)
        show("function", lambda x: torch.tanh(x) + 1, x)
        show("python", lambda x: F.relu(x) + 1, x)
        show("method", lambda x: x.sqrt() + 1, x)
        """
    assert missed(notes_of(sandbox, program)) == ["function", "python", "method"]


def test_a_run_of_assignments_ends_where_it_would_keep_a_replaced_tensor(sandbox):
    program = """
        import torch
        from observe import show

        def scale(q, k):
            q = q * 0.5
            q = q + 1
            k = k * 0.5
            k = k + q
            return k

        show("two runs", scale, torch.ones(3), torch.ones(3))
        """
    assert notes_of(sandbox, program)["two runs"]["regions"] == 2


def test_dynamo_traces_through_regions_and_prologues(sandbox):
    program = """
        import torch
        from observe import show

        def scale(steps: int) -> float:
            value = 1.0
            for _ in range(steps):
                value *= 0.5
            return value

        class Net(torch.nn.Module):
            def forward(self, x):
                h = (x * 2 + 1).relu()
                h = h - x
                return h * scale(3)

        def backend(graph, inputs):
            print([node.target for node in graph.graph.nodes])
            return graph

        def traced(x):
            net = Net()
            net.compile(backend=backend, fullgraph=True)
            return net(x)

        x = torch.arange(3.0)
        show("traced", traced, x)
        show("eager", Net(), x)
        """
    notes = notes_of(sandbox, program)
    assert missed(notes) == ["traced"]
    assert not notes["traced"]["raised"]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def torchrun(sandbox, *command, **variables):
    """Gives the number of builds, and the lines that each rank wrote."""
    words = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    variables |= ENVIRONMENT | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
    result = sandbox.application([*words, f"--master-port={free_port()}", *command], env=variables)
    assert result.status == 0, result.stderr
    files = [sandbox.directory / f"rank{rank}.txt" for rank in range(2)]
    lines = [file.read_text().splitlines() for file in files]
    for file in files:
        file.unlink()
    return result.builds, lines


def test_a_warm_cache_serves_torchrun_with_no_build_in_the_ranks(sandbox):
    copy(sandbox, "train.py", "network.py")
    sandbox.write("pyproject.toml", '[tool.hasten]\nmodules = ["network"]\n')
    _, [[weights, regions], _] = torchrun(sandbox, "train.py", HASTEN_IMPORT="python")
    assert regions == "0"

    warming = sandbox.application([LAUNCHER, "build", "--warm", "train.py", "network.py"])
    assert (warming.status, warming.builds) == (0, 3)
    for command in (["train.py"], ["--no-python", sys.executable, LAUNCHER, "run", "train.py"]):
        assert torchrun(sandbox, *command) == (0, [[weights, "5"]] * 2)
