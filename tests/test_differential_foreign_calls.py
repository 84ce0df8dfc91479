"""Compiled calls of C functions, against the same through ctypes."""

import subprocess

import pytest

from harness import assert_same, finish

LIBRARY = """
    #include <stdbool.h>
    #include <stdint.h>
    #include <unistd.h>
    double mix(int8_t a, float b, uint32_t c, double d, int64_t e, uint16_t f, float g, uint64_t h, int32_t i,
               bool j, uint8_t k) { return a + b * 2.0 + c * 3.0 + d * 4 + e * 5.0 + f * 6 + g * 7.0 + h / 8 + i * 9.0 + j + k; }
    int8_t low(int64_t n) { return n; }
    uint64_t flip(uint64_t n) { return ~n; }
    bool is_odd(uint32_t n) { return n & 1; }
    float third(float x) { return x / 3; }
    int64_t total(const uint8_t* bytes, int64_t count) { return !bytes ? -1 : count ? *bytes + total(bytes + 1, count - 1) : 0; }
    void squares(int32_t* out, int32_t count) { while (count--) out[count] = count * count; }
    void await_flag(volatile int32_t* flag) { while (!*flag) usleep(1000); }
    """
STUBS = """
    from typing import Annotated
    from hasten import f32, ffi, i8, i32, native, u8, u16, u32, u64
    from hasten.native import const_ptr, ptr
    own = ffi.library("./libown.so")
    @ffi.bind(own, pure=True)
    def mix(a: i8, b: f32, c: u32, d: float, e: int, f: u16, g: f32, h: u64, i: i32, j: bool, k: u8 = 200) -> float: ...
    @ffi.bind(own, symbol="low")
    def narrowed(n: int) -> i8: ...
    @ffi.bind(own)
    def flip(n: u64) -> u64: ...
    @ffi.bind(own)
    def is_odd(n: u32) -> bool: ...
    @native.extern("third", library="./libown.so", pure=True)
    def third(x: f32) -> f32: ...
    @ffi.bind(own)
    def total(data: ffi.nullable[const_ptr[u8]], count: Annotated[int, ffi.LengthOf("data")]) -> int: ...
    @ffi.bind(own)
    def squares(out: ptr[i32], count: Annotated[i32, ffi.LengthOf("out")]) -> None: ...
    @ffi.bind(own)
    def await_flag(flag: ptr[i32]) -> None: ...
    @ffi.bind(own)
    def absent() -> None: ...
    @native.extern("cbrt", library="m")
    def cube_root(x: float) -> float: ...
    """
CALLS = """
    from hasten import i32, native
    import stubs
    from stubs import absent, cube_root, flip, is_odd, mix, narrowed, squares, third, total
    def work(n):
        out = native.stack_alloc[i32](5)
        for i in range(n):
            print(mix(-i, 0.1, 2**32 - 1, i, -(2**40), 65535, i, 2**64 - 1, -7, i), narrowed(n=i * 100), flip(i), is_odd(i))
            print(third(i), stubs.cube_root(i + 5), total(b"abc", i), total(None, 9), squares(native.offset(out, 1), i + 1))
        print([native.load(native.offset(out, i)) for i in range(5)], cube_root(8.0))
        for i in range(4):
            try:
                [flip(-i), total(b"ab", 3) if i == 0 else 0] if i < 2 else squares(out, 6) if i == 2 else absent()
            except Exception as error:
                print(type(error).__name__)
    work(4)
    """


@pytest.fixture
def project(sandbox):
    sandbox.write("stubs.py", STUBS)
    source = sandbox.write("own.c", LIBRARY)
    subprocess.run(
        ["gcc", "-O2", "-shared", "-fPIC", source, "-o", sandbox.directory / "libown.so"], check=True
    )
    return sandbox


def test_calls_are_direct(project):
    counting = "import ctypes, sys\nsys.addaudithook(lambda event, _: event == 'ctypes.cdata/buffer' and print(event))"
    assert project.compare(CALLS, "--compile-all").stdout.endswith(
        "IndexError\nOverflowError\nIndexError\nAttributeError\n"
    )
    # Only ctypes wraps a buffer in an array of its own. It is still left the call that is out of bounds.
    project.write("site/sitecustomize.py", counting)
    env = {"PYTHONPATH": f"site:{project.environment['PYTHONPATH']}"}
    assert project.python("main.py", env=env).stdout.count("cdata/buffer") > 4
    assert project.run(["main.py"], "--compile-all", env=env).stdout.count("cdata/buffer") <= 1


def test_calls_without_cpython(project):
    expected = project.python(project.write("main.py", CALLS))
    built = project.hasten("build", "--standalone", "main.py", "-o", "out")
    assert built.status == 0, built.stderr
    pipes = dict.fromkeys(["stdout", "stderr"], subprocess.PIPE)
    assert_same(finish(subprocess.Popen(["out/main"], cwd=project.directory, **pipes)), expected)


def test_buffers_odd_arguments_and_a_call_that_waits(project):
    source = """
        import array
        from fractions import Fraction
        from hasten import concurrent, i32, native
        from stubs import await_flag, flip, squares, third, total
        def work(n):
            numbers, raw = array.array("i", [0] * n), bytearray(b"xyz")
            print(squares(numbers, n), numbers, total(raw, 3), total(memoryview(b"abcd")[1:], 3), flip(True))
            raw.append(1)
            flag = native.stack_alloc[i32](1)
            thread = concurrent.spawn(native.store, flag, 1)
            await_flag(flag)
            concurrent.join(thread)
            for call in (lambda: squares(b"12345678", 1), lambda: squares(None, 0), lambda: flip(1.0), lambda: flip(),
                         lambda: third("1"), lambda: third(Fraction(1, 2)), lambda: third(10**400), lambda: total(raw, -1)):
                try:
                    print(call())
                except Exception as error:
                    print(repr(error))
            print(flip.__name__, list(map(flip, range(2))))
            flip(-n)
        work(4)
        """
    assert project.compare(source, "--compile-all").native_entries
