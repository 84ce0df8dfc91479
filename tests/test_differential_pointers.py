"""Pointers, vectors, atomics and locks in compiled code, against their Python twins."""

import platform
import subprocess
import sysconfig
import textwrap

import pytest

HEADER = """
import array, hasten
from hasten import atomic, concurrent, cpu, f32, i8, i32, native, simd, u8, u16, u64
from hasten.native import load, offset, ptr, store
"""


def compare(sandbox, source, *flags, **options):
    return sandbox.compare(HEADER + textwrap.dedent(source), *flags, **options)


def types_of(result, function):
    instances = result.function(function)["instances"]
    return {(each["name"], each["type"]) for instance in instances for each in instance["variables"]}


def attempts(setup, lines):
    body = textwrap.dedent(setup).strip().splitlines()
    for line in textwrap.dedent(lines).strip().splitlines():
        body += ["try:", f"    print(({line}))", "except Exception as error:", "    print(repr(error))"]
    return "def f(n):\n" + textwrap.indent("\n".join(body), "    ") + "\nf(4)\nf(5)\n"


def test_pointers(sandbox):
    source = attempts(
        """
        p, q = native.stack_alloc[int](n), native.stack_alloc[f32](4)
        b, flags = native.cast[u8](p), native.cast[bool](p)
        fixed = native.Pointer(b"abcd", 0, u16, mutable=False)
        """,
        """
        store(p, -2), load(p), load(b), load(offset(b, 7)), load(flags), load(native.cast[u64](p))
        store(offset(p, 4), 2**63 - 1), load(native.cast[float](offset(p, 4))), load(offset(fixed, True))
        store(q, 0.1), load(q), store(q, 2**24 + 1), load(q), store(flags, 0.5), load(p), store(b, True)
        store(q, 1e300), load(q)
        store(p, 2**63)
        store(b, -1)
        store(p, 1.0)
        store(fixed, 1)
        load(offset(p, -1))
        load(offset(offset(p, 2**70), -(2**70))), load(offset(p, 2**70))
        load(native.cast[i32](offset(b, n)))
        offset(p, 1.5)
        load(n)
        native.stack_alloc[int](-n)
        native.stack_alloc[str](n)
        p, offset(b, 3), offset(p, 1) == native.cast[int](offset(b, 8)), p == q, native.sizeof[u16]()
        cpu.prefetch(offset(p, 99), True), cpu.prefetch(p, locality=0), cpu.pause(), cpu.vector_width[f32]()
        cpu.prefetch(p, locality=n)
        atomic.store(b, 250), atomic.fetch_add(b, 10), atomic.fetch_sub(b, 2**70 + 9), atomic.load(b, "acquire")
        atomic.exchange(p, -1), atomic.fetch_and(p, 12), atomic.fetch_or(p, n), atomic.fetch_xor(p, -1), load(p)
        atomic.compare_exchange(b, 1, 2), atomic.compare_exchange(b, load(b), 7), load(b), atomic.fence()
        atomic.compare_exchange(b, 263, 1), atomic.compare_exchange(b, 8, 300), atomic.compare_exchange(b, 7, 300)
        atomic.exchange(q, 1.5), atomic.fetch_add(q, 1), load(q), atomic.compare_exchange(fixed, 0, 1)
        atomic.store(b, 256)
        atomic.load(p, "lazy")
        atomic.fetch_add(fixed, 1)
        """,
    )
    types = types_of(compare(sandbox, source, "--compile-all", "-O0"), "f")
    assert {("p", "pointer[int64]"), ("q", "pointer[float32]"), ("b", "pointer[uint8]")} <= types


@pytest.mark.parametrize("element", ["float", "f32"])
def test_atomics_on_floats(sandbox, element):
    source = attempts(
        f"""
        p, large = native.stack_alloc[{element}](1), 1e300 * n
        fixed = native.Pointer(bytes(8), 0, {element}, mutable=False)
        """,
        """
        atomic.store(p, 0.1), atomic.fetch_add(p, n), atomic.fetch_sub(p, 0.3), atomic.exchange(p, True), atomic.load(p)
        atomic.compare_exchange(p, 2, 3), atomic.compare_exchange(p, 1, -0.0), atomic.compare_exchange(p, 0.0, 0.1)
        atomic.compare_exchange(p, 0.1, 5), atomic.compare_exchange(p, 2**53 + 1, 1), atomic.load(fixed), load(p)
        atomic.store(p, large * large - large * large), atomic.compare_exchange(p, load(p), 1), atomic.store(p, n)
        atomic.fetch_add(p, large), load(p)
        atomic.store(p, -large), load(p)
        store(p, large), load(p), store(p, 2**70 + n), load(p)
        store(p, 10**400 + n)
        atomic.fetch_add(p, 10**400)
        atomic.fetch_and(p, 1)
        atomic.fetch_add(offset(p, 1), 1.0)
        atomic.exchange(fixed, 1.0)
        """,
    )
    compare(sandbox, source, "--compile-all", "-O0")
    assert "hasten_float_to_bits" in sandbox.hasten("emit", "ir", "--compile-all", "main.py").stdout


def test_threads_add_floats_at_once(sandbox):
    source = """
        def total(n):
            sum = native.stack_alloc[float](1)
            for i in hasten.parallel.range(n):
                atomic.fetch_add(sum, i * 0.5)
            return atomic.load(sum)
        print(total(100_000))
        """
    assert compare(sandbox, source, env={"HASTEN_THREADS": "4"}).stdout == "2499975000.0\n"


def test_memory_is_on_the_stack_unless_a_pointer_outlasts_it(sandbox):
    source = """
        def fill(p, n):
            for i in range(n):
                store(offset(p, i), load(offset(p, i)) + i * n)
        def local(n):
            total = n
            for _ in range(70):
                p, q = native.stack_alloc[int](8), native.stack_alloc[f32](3)
                fill(p, n)
                store(q, total)
                total = total * 3 + load(offset(p, n - 1)) + (load(q) > 5)
            return total
        def returned(n):
            p = native.stack_alloc[int](8)
            fill(p, n)
            return p
        def carried(n):
            last = returned(n)
            for i in range(n):
                p = native.stack_alloc[int](8)
                store(p, load(last) + i)
                last = p
            return load(last)
        def stored(n):
            kept = []
            for i in range(n):
                kept.append(native.stack_alloc[int](1))
                store(kept[-1], i)
            return [load(p) for p in kept]
        print(local(8), load(offset(returned(3), 2)), carried(5), stored(3))
        local(9)
        """
    assert "IndexError" in compare(sandbox, source, "--compile-all").stderr
    compare(sandbox, source, "--compile-all", "--stress-exits", "3")
    functions = sandbox.hasten("emit", "ir", "--compile-all", "main.py").stdout.split("\nfunction ")
    assert {each.split('"')[1].partition(".")[0] for each in functions if "memory.stack" in each} == {"local"}


def test_the_features_of_the_processor(sandbox):
    source = """
        def count(names):
            return sum(name in cpu.features() for name in names) + cpu.vector_width[f32]() + cpu.vector_width[i8]()
        print(count(["sse2", "avx", "asimd", "sse", "ss", "", " ", "sse sse2", "é", "fpu"]))
        found = cpu.features()
        print(found[:3], len(found), type(found), found == cpu.features(), 5 in found, isinstance(found, tuple))
        """
    assert compare(sandbox, source, "--compile-all").function("count")["status"] == "native"


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names x86 features")
@pytest.mark.parametrize("features", ['"avx2", "fma"', '"avx2", "warp"'])
def test_a_portable_build_has_a_copy_for_the_target(sandbox, features):
    source = f"""
        @cpu.target({features})
        def blend(a, n):
            for i in range(n):
                a[i] = a[i] * 1.1 + 0.3
            return a[0] if n < 99 else blend(a, n - 1)
        print(blend([0.7] * 200, 200))
        """
    expected = sandbox.python(sandbox.write("main.py", HEADER + textwrap.dedent(source)))
    assert sandbox.hasten("build", "main.py", "-o", "out").status == 0
    actual = sandbox.hasten("run", "--prebuilt", "out/main.manifest.json")
    assert (actual.stdout, actual.stderr) == (expected.stdout, "")
    [library] = (sandbox.directory / "out").rglob("*.so")
    code = subprocess.run(["objdump", "-d", library], capture_output=True, text=True, check=True).stdout
    with_avx = [each.partition("\n")[0] for each in code.split("\n\n") if "vmul" in each]
    assert with_avx and all("featured" in name for name in with_avx)


@pytest.mark.parametrize(
    ("element", "dtype"), [("i8", "int8"), ("int", "int64"), ("u64", "uint64"), ("f32", "float32")]
)
def test_vectors(sandbox, element, dtype):
    source = attempts(
        f"""
        p = native.stack_alloc[{element}](8)
        for i in range(8):
            store(offset(p, i), i * 17)
        a, b = simd.load[{element}, 4](offset(p, 1)), simd.splat[{element}, 4](2**63 - n)
        """,
        f"""
        a + b, a - b, a * b * b, b // a, b % a, -a, a < b, a == a, a >= b, len(a), list(a)
        a / b
        a // (a - a)
        a & b, a | b, a ^ b, ~a, b >> a, b << a, ~(a < b) & (a != b)
        a << -a if n > 4 and {element != "u64"} else 0
        a + 1
        a + simd.splat[{element}, 2](1)
        simd.extract(a, 0), simd.insert(a, n - 2, 300), simd.shuffle(a, b, (7, 0, 0)), simd.shuffle(a, b, [1])
        simd.extract(a, n - 1)
        simd.shuffle(a, b, (0, 8))
        simd.select(a > simd.splat[{element}, 4](40), a, b), simd.reduce_add(b), simd.reduce_min(-a), simd.reduce_max(a)
        simd.store(a * a, offset(p, n)), simd.load[float, 8](p)
        simd.load[{element}, 8](p)
        simd.store(b * b * b, p), load(p)
        simd.splat[{element}, 4](0.5)
        """,
    )
    assert ("a", f"vector[{dtype},4]") in types_of(compare(sandbox, source, "--compile-all", "-O0"), "f")


def test_a_loop_of_vectors_uses_the_processors(sandbox):
    result = compare(
        sandbox,
        """
        @cpu.target("sse2")
        def dot(a: ptr[float], b: native.const_ptr[float], n: int):
            total = simd.splat[float, 4](0.0)
            for i in range(0, n, 4):
                total += simd.load[float, 4](offset(a, i)) * simd.load[float, 4](offset(b, i))
            return simd.reduce_add(total)
        numbers = array.array("d", range(1000))
        print(dot(native.Pointer(numbers, 0, float), native.Pointer(numbers, 4, float), 996))
        numbers.append(1)
        """,
    )
    assert ("total", "vector[float64,4]") in types_of(result, "dot")
    assert "x double>" in sandbox.hasten("emit", "llvm-ir", "main.py").stdout


def test_compiled_and_interpreted_threads_share_slots(sandbox):
    result = compare(
        sandbox,
        """
        def work(slots: ptr[int], rounds: int):
            mutex, plain, counter, ready, condition = [offset(slots, i) for i in range(2, 7)]
            concurrent.lock(mutex)
            while load(ready) == 0:
                concurrent.wait(condition, mutex)
            concurrent.unlock(mutex)
            for i in range(rounds):
                for _ in range(50):
                    atomic.fetch_add(counter, 1)
                concurrent.lock(mutex)
                store(plain, load(plain) + 1)
                concurrent.unlock(mutex)
                if i % 100 == 0:
                    concurrent.barrier(slots, 3)
        class Rounds(int):
            pass
        slots = native.stack_alloc[int](7)
        threads = [concurrent.spawn(work, slots, rounds) for rounds in (400, 400, Rounds(400))]
        concurrent.lock(offset(slots, 2))
        store(offset(slots, 5), 1)
        concurrent.notify(offset(slots, 6))
        concurrent.unlock(offset(slots, 2))
        for thread in threads:
            concurrent.join(thread)
        print([load(offset(slots, i)) for i in range(7)])
        """,
    )
    assert result.stdout == "[0, 4, 0, 1200, 60000, 1, 1]\n"
    assert ("mutex", "pointer[int64]") in types_of(result, "work")
    assert result.stats["python_fallbacks"] == 1


def test_atomics_in_a_parallel_loop(sandbox):
    result = compare(
        sandbox,
        """
        def histogram(n):
            bins = native.stack_alloc[int](7)
            for i in hasten.parallel.range(n):
                atomic.fetch_add(offset(bins, i * i % 7), 1)
            return [load(offset(bins, i)) for i in range(7)]
        print(histogram(50_000))
        """,
        env={"HASTEN_THREADS": "4"},
    )
    assert ("bins", "pointer[int64]") in types_of(result, "histogram")
    refusals = [remark["message"] for remark in result.report["remarks"] if remark["code"] == "serial-loop"]
    expected = [True] if sysconfig.get_config_var("Py_GIL_DISABLED") else []
    assert ["free-threaded" in message for message in refusals] == expected
