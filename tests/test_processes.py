"""Compiled functions run natively in other processes too."""

import pytest

LOOP = """
def total(n: int):
    result = 0
    for i in range(n):
        result += i * 2
    return result
"""
# It runs in the worker, and finds the counters without naming anything that would change how it is compiled.
PROBE = """
def probe(function):
    from hasten._driver import counters
    before = counters()[0]
    return function(100), counters()[0] - before
"""
METHODS = ["fork", "spawn", "forkserver"]
POOLS = f"""
    for method in {METHODS}:
        with multiprocessing.get_context(method).Pool(1) as pool:
            print(method, *pool.map(probe, functions))
"""


def assert_native_in_each_pool(result, functions):
    assert result.stderr == ""
    assert result.stdout.splitlines() == [method + " (9900, 1)" * functions for method in METHODS]


def test_libraries_and_jit_functions_in_pools(sandbox):
    sandbox.write("early.py", LOOP)
    sandbox.write("late.ppy", LOOP)
    program = f"""
import multiprocessing, early
import hasten
{PROBE}
@hasten.jit{LOOP}
if __name__ == "__main__":
    hasten.install("early")
    import late
    functions = early.total, late.total, total
{POOLS}"""
    result = sandbox.application(program)
    assert_native_in_each_pool(result, functions=3)
    assert result.builds == 3


def test_program_in_pools(sandbox):
    sandbox.write("work.py", LOOP)
    program = f"""
import multiprocessing, work
{PROBE}{LOOP}
if __name__ == "__main__":
    functions = total, work.total
{POOLS}"""
    assert_native_in_each_pool(sandbox.run(program), functions=2)


@pytest.mark.parametrize("target", ["main.py", "work"])
def test_prebuilt_program_in_pools(sandbox, target):
    sandbox.write("work.py", LOOP)
    sandbox.write("late/__init__.py", LOOP)
    program = f"""
import multiprocessing, work
{PROBE}{LOOP}
if __name__ == "__main__":
    import late
    functions = work.total, {"total, late.total" if target == "main.py" else ""}
{POOLS}"""
    sandbox.write("main.py", program)
    assert sandbox.hasten("build", target, "-o", "out").status == 0
    (manifest,) = (sandbox.directory / "out").rename(sandbox.base / "moved").glob("*.json")
    unused = sandbox.base / "unused cache"
    result = sandbox.hasten("run", "--prebuilt", manifest, "main.py", env={"HASTEN_CACHE_DIR": unused})
    assert_native_in_each_pool(result, functions=3 if target == "main.py" else 1)
    assert not unused.exists()


def test_program_sees_nothing_of_what_its_children_get(sandbox):
    program = f"import multiprocessing, sys\n{LOOP}print(total(9), sorted(sys.modules), len(sys.meta_path))"
    assert sandbox.compare(program, "--compile-all").native_entries


def test_dask_cluster(sandbox):
    pytest.importorskip("distributed")
    sandbox.write("work.py", LOOP)
    program = f"""
import hasten
{PROBE}
@hasten.jit{LOOP}
if __name__ == "__main__":
    hasten.install("work")
    import distributed, work
    # The scheduler serves HTTP even without a dashboard.
    scheduler = dict(dashboard=False, dashboard_address="127.0.0.1:0")
    options = dict(host="127.0.0.1", scheduler_port=0, dashboard_address=None, scheduler_kwargs=scheduler)
    with distributed.LocalCluster(n_workers=1, **options) as cluster, distributed.Client(cluster) as client:
        print(client.submit(probe, work.total).result())
        # A function of the main module travels by value, and has to leave its native code behind.
        print(total(100), client.submit(total, 100).result())
"""
    result = sandbox.application(program)
    assert (result.stdout, result.status) == ("(9900, 1)\n9900 9900\n", 0), result.stderr
