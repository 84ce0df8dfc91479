"""`--target`: programs for other machines, run under qemu-user and compared with CPython."""

import importlib.util
import json
import platform
import re
import resource
import shutil
import subprocess
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

from harness import ROOT, assert_same, finish
from test_differential_foreign_calls import CALLS, LIBRARY, STUBS
from test_workloads import SMALL_SIZES, WORKLOADS

RUNTIME = Path(importlib.util.find_spec("hasten").origin).parent / "runtime" / "libc"
PROGRAMS = sorted((ROOT / "tests" / "programs" / "standalone").glob("*.py"))
ELF_MACHINES = {"aarch64": "EM_AARCH64", "riscv64": "EM_RISCV"}
FOREIGN = [machine for machine in ELF_MACHINES if machine != platform.machine()]
PACKAGES = {"aarch64": "libc6-dev-arm64-cross", "riscv64": "libc6-dev-riscv64-cross"}
PIPES = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)


def sysroot(machine):
    return Path(f"/usr/{machine}-linux-gnu")


@pytest.fixture(params=FOREIGN)
def machine(request):
    if not shutil.which(f"qemu-{request.param}") or not (sysroot(request.param) / "lib/Scrt1.o").exists():
        pytest.skip(f"needs qemu-user and {PACKAGES[request.param]}")
    return request.param


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    """With it, each machine's runtime is compiled once for all of these tests."""
    return {"HASTEN_CACHE_DIR": tmp_path_factory.mktemp("targets") / "cache"}


def build(sandbox, program, target, *flags, env=None):
    file = sandbox.write("main.py", program) if isinstance(program, str) else program
    return file, sandbox.hasten(
        "build", "--standalone", "--target", target, *flags, file, "-o", "out", env=env
    )


def emulate(sandbox, machine, *command, input=""):
    emulator = [shutil.which(f"qemu-{machine}"), "-L", sysroot(machine)]
    return finish(subprocess.Popen([*emulator, *command], cwd=sandbox.directory, env={}, **PIPES), input)


def compile_c(sandbox, machine, *arguments):
    """clang can compile for any of them, and its code relies on how arguments are extended."""
    clang = shutil.which("clang-22") or shutil.which("clang") or pytest.skip("needs clang")
    root = sysroot(machine)
    flags = [f"--target={machine}-linux-gnu", "-O2", "-fPIC", "-fuse-ld=lld", "-nostdlib", "-nostdlibinc"]
    command = [clang, *flags, "-isystem", root / "include", *arguments, root / "lib" / "libc.so.6"]
    subprocess.run(command, cwd=sandbox.directory, check=True)


def compare(sandbox, machine, program, *flags, env, args=(), input=""):
    file, built = build(sandbox, program, f"{machine}-linux-gnu", *flags, env=env)
    assert built.status == 0, built.stderr
    binary = sandbox.directory / "out" / file.stem
    with binary.open("rb") as stream:
        assert ELFFile(stream)["e_machine"] == ELF_MACHINES[machine]
    actual = emulate(sandbox, machine, binary, *args, input=input)
    assert_same(actual, sandbox.python(file, *args, input=input), whole_stderr=False)
    return built, actual


@pytest.mark.parametrize("name", ["language", "numbers_as_text", "wide_arithmetic"])
def test_program(sandbox, machine, shared_cache, name):
    program = PROGRAMS[0].with_stem(name)
    assert compare(sandbox, machine, program, "-O0", env=shared_cache)[1].status == 0


@pytest.mark.long
@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_program_through_its_exits(sandbox, machine, shared_cache, program):
    assert compare(sandbox, machine, program, "--stress-exits", "3", env=shared_cache)[1].status == 0


@pytest.mark.parametrize(
    "workload",
    [pytest.param(path, marks=[] if path.stem == "gravity" else pytest.mark.long) for path in WORKLOADS],
    ids=lambda path: path.stem,
)
def test_workload(sandbox, machine, shared_cache, workload):
    size = str(SMALL_SIZES[workload.stem])
    assert compare(sandbox, machine, workload, env=shared_cache, args=[size])[1].stdout


def test_input_recursion_sorting_and_an_uncaught_exception(sandbox, machine, shared_cache):
    source = """
        import math, sys
        def depth(n):
            return 0 if n == 0 else 1 + depth(n - 1)
        def main():
            sys.setrecursionlimit(10**6)
            counts = {}
            for word in sys.stdin.read().split():
                counts[word] = counts.get(word, 0) + 1
            print(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])), depth(int(sys.argv[1])))
            mixed = [0] * 3
            mixed[1] = math.inf - math.inf * len(counts)
            print(mixed, [round(1234.5678, places) for places in range(-3, 3)], math.ldexp(3.0, -len(counts)))
            print(sum(i * i * (2**40 + i) % (2**61 - 1) for i in range(1000)), f"{1 / 3:.{len(counts)}e}")
            print(counts["é"])
        main()
        """
    _, result = compare(sandbox, machine, source, env=shared_cache, args=["200000"], input="b añ c añ b añ")
    assert (result.status, result.stderr) == (1, "KeyError: 'é'\n")


def test_c_calls_a_library(sandbox, machine, shared_cache):
    source = """
        from hasten import f32, i8, i32, native, u8, u32
        @native.export
        def mix(a: i8, b: u8, c: i32, d: u32, e: bool, f: f32) -> u32:
            return (a * 3**50 + b + c + d + e + int(f)) % 2**32 | 2**31
        @native.export
        def negate(a: i8) -> i8:
            return -a
        """
    caller = r"""
        #include <mixed.h>
        #include <stdio.h>
        int main(int count, char** words) {
          printf("%lu\n", (unsigned long)mix(-count, 255, -7, 4000000000u, count, 2.5f));
          printf("%ld %d\n", (long)negate(count), mix(0, 0, 0, 0, 0, 0) == 0x80000000u);
          negate(-128);
          puts(mixed_last_error());
        }
        """
    sandbox.write("mixed.py", source)
    sandbox.write("caller.c", caller)
    for _ in range(2):
        env = shared_cache | {"HASTEN_TIMINGS": 1}
        built = sandbox.hasten("build", "--library", "--target", machine, "mixed.py", "-o", "out", env=env)
        assert built.status == 0, built.stderr
    assert "units: 0 compiled" in built.stderr
    manifest = json.loads((sandbox.directory / "out" / "share" / "hasten" / "mixed.json").read_text())
    assert manifest["target"] == f"{machine}-linux-gnu"

    start = sysroot(machine) / "lib" / "Scrt1.o"
    compile_c(
        sandbox, machine, "-Iout/include", start, "caller.c", "-Lout/lib", "-lmixed", "-Wl,-rpath,out/lib"
    )
    expected = sandbox.python(
        "-c", "import mixed; print(mixed.mix(-1, 255, -7, 4000000000, True, 2.5))"
    ).stdout
    assert emulate(sandbox, machine, "./a.out").stdout == (
        f"{expected}-1 1\nOverflowError: the int is beyond the range of its type in C\n"
    )


@pytest.mark.skipif(not shutil.which("gcc"), reason="needs gcc")
def test_a_program_calls_c(sandbox, machine, shared_cache):
    sandbox.write("stubs.py", STUBS)
    flags = ["-shared", "-ffp-contract=off", sandbox.write("own.c", LIBRARY), "-o", "libown.so"]
    subprocess.run(["gcc", "-fPIC", *flags], cwd=sandbox.directory, check=True)
    # The last bit of a cube root depends on whether that libm fuses a multiplication and an addition.
    calls = CALLS.replace("stubs.cube_root(i + 5)", "round(stubs.cube_root(i + 5), 9)")
    file, built = build(sandbox, calls, machine, "-O0", env=shared_cache)
    assert built.status == 0, built.stderr
    expected = sandbox.python(file)
    compile_c(sandbox, machine, *flags)
    assert_same(emulate(sandbox, machine, "out/main"), expected)


def test_the_runtime_is_compiled_once_and_mostly_left_out(sandbox, machine, shared_cache):
    compare(sandbox, machine, "print(1)", env=shared_cache)
    program = sandbox.write("other.py", "print('hello')")
    built, _ = compare(sandbox, machine, program, env=shared_cache | {"HASTEN_TIMINGS": 1})
    assert re.search(r"units: \d+ compiled, [1-9]", built.stderr), built.stderr
    assert (sandbox.directory / "out" / "other").stat().st_size < 200_000


@pytest.mark.parametrize(
    ("target", "triple", "call"),
    [
        ("arm64", "aarch64-unknown-linux-gnu", "call i32 @hasten_write_stream"),
        ("riscv64gc-unknown-linux-gnu", "riscv64-unknown-linux-gnu", "call signext i32 @hasten_write_stream"),
    ],
)
def test_llvm_ir_has_the_targets_abi_and_needs_no_sysroot(sandbox, target, triple, call):
    sandbox.write("main.py", "import sys\nsys.stdout.write('x')")
    env = {"HASTEN_SYSROOT": sandbox.base}
    result = sandbox.hasten("emit", "llvm-ir", "--standalone", "--target", target, "main.py", env=env)
    assert f'target triple = "{triple}"' in result.stdout, result.stderr
    assert call in result.stdout


def test_this_machine_may_be_named(sandbox):
    _, built = build(sandbox, "print(6 * 7)", platform.machine(), env={"HASTEN_SYSROOT": sandbox.base})
    assert built.status == 0, built.stderr
    assert subprocess.check_output([sandbox.directory / "out" / "main"]) == b"42\n"


@pytest.mark.parametrize(
    ("target", "advice"),
    [
        ("aarch46-linux-gnu", "did you mean `aarch64-linux-gnu`?"),
        ("riscv64-unknown-linux-musl", "did you mean `riscv64-linux-gnu`?"),
        ("vax; echo", "the targets are x86_64-linux-gnu, aarch64-linux-gnu, riscv64-linux-gnu"),
    ],
)
def test_an_unknown_target_is_refused(sandbox, target, advice):
    _, built = build(sandbox, "print(1)", target)
    assert built.status == 2
    assert f"unknown target `{target}`" in built.stderr
    assert advice in built.stderr


@pytest.mark.parametrize("command", [["build"], ["build", "--python-extension"], ["emit", "llvm-ir"]])
def test_code_for_another_machines_cpython_is_refused(sandbox, command):
    sandbox.write("main.py", "print(1)")
    result = sandbox.hasten(*command, "--target", FOREIGN[0], "main.py")
    assert result.status == 2
    assert f"code that CPython loads cannot be built for {FOREIGN[0]}-linux-gnu" in result.stderr


@pytest.mark.parametrize("target", FOREIGN)
def test_a_missing_or_wrong_sysroot_is_named(sandbox, target):
    env = {"HASTEN_SYSROOT": sandbox.directory}
    _, built = build(sandbox, "print(1)", target, env=env)
    assert built.status == 2
    assert f"install {PACKAGES[target]}" in built.stderr
    assert re.search(
        f"{target}-linux-gnu .not usable: .*{PACKAGES[target]}", sandbox.hasten("doctor", env=env).stdout
    )

    start = sandbox.write("lib/Scrt1.o", (RUNTIME / "Scrt1.o").read_bytes())
    _, built = build(sandbox, "print(1)", target, env=env)
    assert built.status == 2
    assert f"{start} is not for {target}-linux-gnu" in built.stderr


def test_a_cross_compiler_on_the_path_says_where_the_files_are(sandbox, machine, shared_cache):
    toolchain = sandbox.base / "a toolchain"
    toolchain.mkdir()
    (toolchain / "lib").symlink_to(sysroot(machine) / "lib")
    compiler = toolchain / f"{machine}-linux-gnu-gcc"
    compiler.write_text(f'#!/bin/sh\necho "{toolchain}/lib/${{1#-print-file-name=}}"\n')
    compiler.chmod(0o755)
    env = shared_cache | {"PATH": f"{toolchain}:{sandbox.environment['PATH']}"}
    compare(sandbox, machine, "print(2**70)", env=env)
    expected = f"{machine}-linux-gnu (links against {toolchain}/lib; qemu-{machine} can run it)"
    assert expected in sandbox.hasten("doctor", env=env).stdout


def test_a_manifest_names_its_target_and_another_is_refused(sandbox):
    sandbox.write("main.py", "print(sum(i * i for i in range(1000)))")
    assert sandbox.hasten("build", "main.py", "-o", "out").status == 0
    file = sandbox.directory / "out" / "main.manifest.json"
    manifest = json.loads(file.read_text())
    here = manifest.pop("target")
    assert here == f"{platform.machine()}-linux-gnu"

    # Earlier releases wrote no target.
    file.write_text(json.dumps(manifest))
    assert_same(sandbox.hasten("run", "--prebuilt", file), sandbox.python("main.py"))

    file.write_text(json.dumps(manifest | {"target": f"{FOREIGN[0]}-linux-gnu"}))
    result = sandbox.hasten("run", "--prebuilt", file)
    assert (result.status, result.stdout) == (2, "")
    assert f"was built for {FOREIGN[0]}-linux-gnu, but this machine is {here}" in result.stderr


# Each takes and gives only numbers and pointers, and no struct or constant that differs among the targets.
# Check that before adding one.
PLAIN_IMPORTS = """
    _Exit __errno_location bcmp clearerr clock_gettime closedir cos dlerror dlopen dlsym fclose fdopen
    ferror fflush fgetc fopen fputc fread_unlocked free frexp fseek ftell fwrite fwrite_unlocked getcontext
    getdelim getline getrandom hasten_constants hasten_program ldexp log makecontext malloc mallopt memchr
    memcmp memmem mmap nanosleep opendir pthread_key_create pthread_mutex_lock pthread_mutex_unlock
    pthread_setspecific raise read realloc scalbln setcontext signal sin snprintf sqrt stderr stdin stdout
    strchr strcspn strdup strerror strlen strncmp strpbrk strspn strtod ungetc
    accept4 bind calloc close connect epoll_create1 epoll_ctl epoll_wait freeaddrinfo getaddrinfo getsockname
    getsockopt listen recv send setsockopt socket swapcontext
    """


def test_the_portable_runtime_has_nothing_of_one_processor():
    tool = shutil.which("llvm-dis-22") or shutil.which("llvm-dis") or pytest.skip("needs llvm-dis")
    text = subprocess.check_output([tool, RUNTIME / "portable.bc", "-o", "-"], text=True)
    imports = re.findall(r"^declare [^@]*@([\w.]+)|^@([\w.]+) = external", text, re.MULTILINE)
    names = {function or variable for function, variable in imports}
    assert not {name for name in names if not name.startswith("llvm.")} - set(PLAIN_IMPORTS.split())
    assert not {name for name in names if re.match(r"llvm\.(x86|aarch64|riscv|va_|coro)", name)}
    code = re.sub(r' c".*"', "", text)
    assert not re.findall(r"x86_fp80|fp128|<\d+ x |\basm\b|= va_arg |llvm\.global_ctors", code)
    assert re.search(r"^define .*@hasten_int_add\(i64 noundef %a, i64 noundef %b\)", text, re.MULTILINE)


def test_big_ints_that_fill_the_memory_raise_memory_error(sandbox):
    source = """
        def fill(step):
            kept = []
            try:
                while True:
                    kept.append(((1 << step) + len(kept)) * 3**200 // 7)
            except MemoryError:
                return len(kept) > 10
        for step in [1000, 100_000, 4_000_000]:
            print(fill(step))
        try:
            print(1 << 2**40)
        except MemoryError:
            print(3**100)
        """
    _, built = build(sandbox, source, platform.machine())
    assert built.status == 0, built.stderr
    with subprocess.Popen(
        [sandbox.directory / "out" / "main"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (48 << 20, 48 << 20)),
        **PIPES,
    ) as process:
        assert finish(process).stdout == f"True\nTrue\nTrue\n{3**100}\n"
