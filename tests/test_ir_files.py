"""`.hir` files: `emit ir` writes one, and `build` needs nothing else."""

import ctypes
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness import ROOT, assert_same, finish

SAMPLE = ROOT / "tests" / "programs" / "stored" / "version_1.hir"
PROGRAM = """
    import sys

    def collatz(n):
        steps = 0
        while n != 1:
            n = n // 2 if n % 2 == 0 else 3 * n + 1
            steps += 1
        return steps

    lengths = {n: collatz(n) for n in [27, 2**70 + 1]}
    print(lengths, "é", sys.argv[1:])
    print(1 // (collatz(2) - 1))
"""
LIBRARY = """
    from hasten import native

    @native.export
    def squares(n: int) -> int:
        if n < 0:
            raise ValueError("negative")
        return sum([i * i for i in range(n)])
"""


def emitted(sandbox, *arguments, **options):
    """Leaves nothing in the project but `app.hir`."""
    result = sandbox.hasten("emit", "ir", *arguments, **options)
    assert result.status == 0, result.stderr
    for path in sandbox.directory.glob("[!.]*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    return sandbox.write("app.hir", result.stdout)


def build(sandbox, file, *flags):
    result = sandbox.hasten("build", file, "-o", "out", *flags)
    assert result.status == 0, result.stderr
    return sandbox.directory / "out"


def execute(*command):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return finish(subprocess.Popen(command, env={}, **pipes))


def refusal(sandbox, *arguments, **options):
    result = sandbox.hasten(*arguments, **options)
    assert (result.status, result.stdout) == (2, ""), result.stderr
    assert not (sandbox.directory / "build").exists()
    return result.stderr


def unsealed(text):
    return re.sub(r'(?m)^end ".*"$', "end", text)


def test_executable(sandbox):
    expected = sandbox.python(sandbox.write("main.py", PROGRAM), "word")
    assert sandbox.hasten("build", "--standalone", "main.py", "-o", "../direct").status == 0
    file = emitted(sandbox, "--standalone", "main.py")
    assert file.read_text().startswith('hasten_ir 1\nruntime 1\nform executable "main"\n')
    binary = build(sandbox, file) / "main"
    assert_same(execute(binary, "word"), expected, whole_stderr=False)
    assert binary.read_bytes() == (sandbox.base / "direct" / "main").read_bytes()
    assert sandbox.hasten("emit", "ir", file).stdout == file.read_text()
    assert "define " in sandbox.hasten("emit", "llvm-ir", file).stdout


def test_hosted_program_carries_its_sources(sandbox):
    sandbox.write("shapes/__init__.py", "")
    sandbox.write("shapes/area.py", "def total(n):\n    return sum([i * i for i in range(n)])")
    sandbox.write("shapes/unit.txt", "cm")
    sandbox.write("broken.py", "def")
    main = """
        import pathlib, shapes.area
        print(shapes.area.total(1000), pathlib.Path(shapes.__file__).with_name("unit.txt").read_text())
        try:
            import broken
        except SyntaxError:
            print("broken")
        shapes.area.total(None)
    """
    expected = sandbox.python("-B", sandbox.write("main.py", main))
    out = build(sandbox, emitted(sandbox, "--compile-all", "main.py"))
    actual = sandbox.application([out / "main"])
    assert_same(actual, expected, whole_stderr=False)
    assert "return sum([i * i for i in range(n)])" in actual.stderr
    assert (actual.builds, actual.native_entries > 0) == (0, True)


def test_program_with_nothing_to_compile(sandbox):
    sandbox.write("main.py", "import sys\nprint(sys._getframe().f_lineno)")
    out = build(sandbox, emitted(sandbox, "main.py"))
    assert sandbox.python(out / "main").stdout == "2\n"


def test_extension(sandbox):
    sandbox.write("sums.py", "def total(n: int) -> int:\n    return sum(i * i for i in range(n))")
    out = build(sandbox, emitted(sandbox, "--python-extension", "sums.py"), "--abi-suffix")
    program = "import sums; print(sums.total(1000), sums.__loader__.__class__.__name__ != 'SourceFileLoader')"
    result = sandbox.application(["-c", program], env={"PYTHONPATH": out})
    assert (result.stdout, result.stderr) == ("332833500 True\n", "")
    assert result.native_entries > 0
    assert "holds an extension" in refusal(sandbox, "build", "app.hir", "--host-cpu")


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_library(sandbox):
    sandbox.write("sums.py", LIBRARY)
    assert sandbox.hasten("build", "--library", "sums.py", "-o", "../direct").status == 0
    out = build(sandbox, emitted(sandbox, "--library", "sums.py"))
    for place in ["include/sums.h", "lib/libsums.so", "lib/pkgconfig/sums.pc", "share/hasten/sums.json"]:
        assert (out / place).read_bytes() == (sandbox.base / "direct" / place).read_bytes()
    source = sandbox.write("use.c", "#include <sums.h>\nint main(void) { return squares(5); }")
    subprocess.run(
        ["cc", source, "-Iinclude", "-Llib", "-lsums", f"-Wl,-rpath,{out}/lib"], cwd=out, check=True
    )
    assert execute(out / "a.out").status == 30
    assert sandbox.hasten("emit", "header", "app.hir").stdout == (out / "include" / "sums.h").read_text()
    assert "does not have POST's ABI" in refusal(sandbox, "build", "app.hir", "--emit-header")


def test_library_with_the_abi_of_post(sandbox):
    sandbox.write("sums.py", "def half(x: float) -> float:\n    return x / 2")
    out = build(sandbox, emitted(sandbox, "--library", "sums.py"), "--emit-header")
    assert "double pp_half(double x)" in (out / "sums.h").read_text()
    library = ctypes.CDLL(out / "sums.so")
    library.pp_half.restype = ctypes.c_double
    assert library.pp_half(ctypes.c_double(5)) == 2.5


def test_another_target(sandbox):
    if not shutil.which("qemu-aarch64") or not Path("/usr/aarch64-linux-gnu/lib/libc.so.6").exists():
        pytest.skip("needs qemu-user and the C library of aarch64")
    out = build(sandbox, SAMPLE, "--target", "aarch64-linux-gnu")
    actual = execute(shutil.which("qemu-aarch64"), "-L", "/usr/aarch64-linux-gnu", out / "version_1")
    assert_same(actual, sandbox.python(SAMPLE.with_suffix(".py")), whole_stderr=False)
    sandbox.write("sums.py", LIBRARY)
    out = build(sandbox, emitted(sandbox, "--library", "sums.py"), "--target", "aarch64-linux-gnu")
    assert json.loads((out / "share/hasten/sums.json").read_text())["target"].startswith("aarch64")


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_c_backend(sandbox):
    out = build(sandbox, SAMPLE, "--backend", "c", "-O0", "--keep-c")
    assert_same(execute(out / "version_1"), sandbox.python(SAMPLE.with_suffix(".py")), whole_stderr=False)
    assert "steps" in (out / "version_1.c").read_text()
    assert "int main(" in sandbox.hasten("emit", "c", SAMPLE, "--line-directives").stdout


def test_bytecode_is_for_one_interpreter(sandbox):
    sandbox.write("main.py", PROGRAM)
    file = emitted(sandbox, "main.py")
    assert "optimization level (`python -O`) at 0" in refusal(sandbox, "build", file, python_flags=["-O"])
    file.write_text(re.sub(r'python "[^"]*"', 'python "3.9"', unsealed(file.read_text()), count=1))
    version = "{}.{}".format(*sys.version_info)
    assert f"app.hir holds bytecode of Python 3.9, but this is Python {version}" in refusal(
        sandbox, "build", file
    )


def test_sample_of_version_1(sandbox):
    """A release that cannot build this file has to raise `kTextVersion` or `kRuntimeContract`."""
    result = execute(build(sandbox, SAMPLE) / "version_1", "word")
    assert_same(result, sandbox.python(SAMPLE.with_suffix(".py"), "word"), whole_stderr=False)
    assert result.status == 1


def test_comments_spacing_and_deliberate_edits(sandbox):
    text = SAMPLE.read_text()
    build(
        sandbox, sandbox.write("app.hir", ("; kept\n" + text.replace("\n", " ; note\r\n\n")).encode()), "-O0"
    )
    edited = sandbox.write("app.hir", unsealed(text).replace('str "collatz:"', 'str "steps:"'))
    assert execute(build(sandbox, edited) / "version_1").stdout.startswith("steps: 111")


@pytest.mark.parametrize(
    ("pattern", "replacement", "message"),
    [
        (r"hasten_ir 1", "hasten_ir 2", "this is version 2 of the IR, and only 1 is known"),
        (r"runtime 1", "runtime 0", "this IR calls version 0 of the runtime, and this Hasten has version 1"),
        (r'form executable "', 'form executable "../', "this is not the name of a file"),
        (r"(?s)\nfunction f1 .*", "", "the file stops before its `end` line"),
        (r"(?s)(?<== int\.mul ).*", "%", "expected the end of the line, found `%`"),
        (r"int\.mul", "int.mull", "expected an op, found `int.mull`"),
        (r"int\.mul", "\0\udcff", "expected an op, found `?`"),
        (r"int\.mul", "float.mul", "an operand or result has the wrong rep"),
        (r"jump to b1\b", "jump to b999", "no such block"),
        (r"transfer\S*", "transfer<999>", "needs one resume point of this number"),
        (r"general f\d+", "general f0", "a general body belongs to one function"),
        (r"entry (\d+) f\d+", r"entry \1 f0", "an entry's function has to be () -> (bool, object)"),
        (r'"hasten_new_token" \(', '"a(); b" (', "this is not the name of a C function"),
        (r"origin f0", "origin f99", "no such function"),
        (r"(?m)^end\b", 'file "../up" {\n}\nend', "this path does not stay in its directory"),
    ],
)
def test_damage_is_reported_with_its_line(sandbox, pattern, replacement, message):
    text = SAMPLE.read_text()
    damaged = re.sub(pattern, replacement, text, count=1)
    sandbox.write("app.hir", damaged.encode(errors="surrogateescape"))
    line = min(text[: re.search(pattern, text).start()].count("\n") + 1, damaged.rstrip().count("\n") + 1)
    complaint = refusal(sandbox, "build", "app.hir")
    assert complaint.startswith(f"hasten: error: app.hir:{line}: ")
    assert message in complaint


def test_damage_that_leaves_valid_ir(sandbox):
    text = SAMPLE.read_text()
    sandbox.write("app.hir", text.replace("int.mul", "int.add", 1))
    assert f"app.hir:{text.count(chr(10))}: the file has changed" in refusal(sandbox, "build", "app.hir")


def test_function_that_the_runtime_has_dropped(sandbox):
    text = unsealed(SAMPLE.read_text()).replace("hasten_new_token", "hasten_old_token")
    sandbox.write("app.hir", text)
    found = re.search(r"app.hir:(\d+): .* has no `hasten_old_token`", refusal(sandbox, "build", "app.hir"))
    assert "hasten_old_token" in text.splitlines()[int(found[1]) - 1]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("build app.hir --unsafe", "`--unsafe` concerns Python source"),
        ("build app.hir --warm", "`--warm` concerns Python source"),
        ("build app.hir --report-opt", "`--report-opt` concerns Python source"),
        ("build app.hir --library", "`--library` cannot be used, because app.hir holds a standalone program"),
        ("build app.hir app.hir", "the only target"),
        ("build missing.hir", "cannot read missing.hir"),
        ("build empty.hir", "empty.hir:1: expected `hasten_ir`"),
        ("emit header app.hir", "is not a C library"),
        ("emit ir app.hir --target aarch64-linux-gnu", "takes no `--target`"),
        ("emit lowered-ir app.hir", "past that stage"),
        ("emit ir app.hir -o app.hir", "would overwrite"),
    ],
)
def test_refusals(sandbox, command, message):
    sandbox.write("app.hir", SAMPLE.read_bytes())
    sandbox.write("empty.hir", "")
    assert message in refusal(sandbox, *command.split())
