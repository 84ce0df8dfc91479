"""Pointers, vectors, atomics and locks in compiled code, against their Python twins."""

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
