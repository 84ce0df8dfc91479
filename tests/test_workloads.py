"""Each benchmark prints CPython's output at a small size."""

import pytest

from harness import ROOT

WORKLOADS = sorted((ROOT / "bench" / "workloads").glob("*.py"))
SMALL_SIZES = {
    "backtrack": 7,
    "collatz": 3000,
    "config_parser": 60,
    "dijkstra": 1,
    "edit_distance": 2,
    "gravity": 40,
    "grid_bfs": 1,
    "hashing": 200,
    "interpreter": 20,
    "montecarlo": 500,
    "pipelines": 20000,
    "raytracer": 24,
    "sieve": 50000,
    "stencil": 3,
    "trees": 1,
    "wordfreq": 1000,
}
NUMERIC = ["collatz", "edit_distance", "gravity", "sieve", "stencil"]


@pytest.mark.parametrize("workload", WORKLOADS, ids=lambda path: path.stem)
def test_prints_cpythons_output(sandbox, workload):
    result = sandbox.compare(workload, args=[str(SMALL_SIZES[workload.stem])])
    assert result.status == 0
    assert result.stdout
    if workload.stem in NUMERIC:
        assert result.stats["native_entries"] > 0
        assert result.stats["python_fallbacks"] == 0
