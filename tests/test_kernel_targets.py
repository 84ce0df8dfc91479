"""A kernel's ELF file on each device: its form, what its code does to firmware, and its line tables."""

import re
import shutil
import subprocess
import textwrap

import pytest
from elftools.elf.elffile import ELFFile

from harness import ROOT, finish

FIRMWARE = ROOT / "tests" / "programs" / "kernel" / "firmware.cpp"
EMULATORS = {"host": None, "rv32g": "qemu-riscv32", "rv32ima": "qemu-riscv32", "cortexa9": "qemu-arm"}
CLANG_FLAGS = {
    "rv32g": ["--target=riscv32-unknown-linux", "-march=rv32imafd", "-mabi=ilp32d", "-mno-relax"],
    "rv32ima": ["--target=riscv32-unknown-linux", "-march=rv32ima", "-mabi=ilp32", "-mno-relax"],
    "cortexa9": ["--target=armv7-unknown-linux-gnueabihf", "-mcpu=cortex-a9", "-marm"],
}
LOW_WORD_AT = {"rv32g": 8, "rv32ima": 4}
PIPES = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
every_target = pytest.mark.parametrize("target", EMULATORS)


def build(sandbox, program, target, product):
    """A program that imports is not in the standalone form, and writes the file itself."""
    file, output = sandbox.write("main.py", program), sandbox.directory / f"kernel.{product}"
    if "import " in program:
        result = sandbox.python(file, target, product, output)
    else:
        result = sandbox.hasten("kernel", "build", file, "--target", target, "--emit", product, "-o", output)
    assert result.status == 0, result.stderr
    return output


def emulator_of(target):
    name = EMULATORS[target]
    return [shutil.which(name) or pytest.skip("needs qemu-user")] if name else []


def compile_firmware(sandbox, *arguments):
    clang = shutil.which("clang-22") or shutil.which("clang") or pytest.skip("needs clang")
    flags = ["-std=c++20", "-O1", "-fno-exceptions", "-fuse-ld=lld", "-I", ROOT, "-o", "firmware"]
    subprocess.run([clang, *flags, FIRMWARE, *arguments], cwd=sandbox.directory, check=True)
    return sandbox.directory / "firmware"


def run_on_firmware(sandbox, program, target, *flags):
    """Gives the file that has the kernel's code, the status, and the lines that FIRMWARE prints."""
    emulator = emulator_of(target)
    if target == "host":
        image = build(sandbox, program, target, "elf")
        command = [compile_firmware(sandbox, "-rdynamic", "-ldl", *flags), image]
    else:
        file = build(sandbox, program, target, "object")
        with file.open("rb") as stream:
            defined, needed, _ = global_symbols(ELFFile(stream), ".symtab")
        assert defined == {"run", "__modinit__"}
        # These kernels reach none of them.
        routines = [f"-Wl,--defsym={name}=0" for name in needed if COMPILER_ROUTINE.fullmatch(name)]
        bare = ["-ffreestanding", "-nostdlib", "-nostdlibinc", "-static"]
        image = compile_firmware(sandbox, file, *CLANG_FLAGS[target], *bare, *routines)
        command = [*emulator, image]
    result = finish(subprocess.Popen(command, cwd=sandbox.directory, **PIPES), "")
    return image, result.status, result.stdout.splitlines()


def global_symbols(elf, section):
    """The defined, the needed and the optional."""
    defined, needed, optional = set(), set(), set()
    for symbol in elf.get_section_by_name(section).iter_symbols():
        if (bind := symbol["st_info"]["bind"]) != "STB_LOCAL":
            imported = optional if bind == "STB_WEAK" else needed
            (imported if symbol["st_shndx"] == "SHN_UNDEF" else defined).add(symbol.name)
    return defined, needed, optional


# ---- The file

PULSE = """
    def run() -> int32:
        rtio_init()
        at_mu(rtio_get_counter() + int64(0x1FFFFFFFE))
        rtio_output(0x300, 1)
        delay_mu(int64(3))
        rtio_output(0x300, 0)
        return int32(now_mu() >> 32)
"""
HEADERS = {
    "rv32g": ("EM_RISCV", 0x4),  # Doubles in their own registers, and no compressed code.
    "rv32ima": ("EM_RISCV", 0x0),
    "cortexa9": ("EM_ARM", 0x5000400),  # Version 5 of the EABI, with hard floats.
}
# The kinds for an address in the image, a symbol's address, and a call.
RELOCATIONS = {
    "EM_RISCV": {3, 1, 2, 5},
    "EM_ARM": {23, 21, 22},
    "EM_X86_64": {8, 6, 7},
    "EM_AARCH64": {1027, 1025, 1026},
}
MEMORY = {"malloc", "free", "memcpy", "memmove", "memset", "memcmp"}
OPTIONAL = {"hasten_device_exception", "hasten_report_frame", "__nac3_raise"}
COMPILER_ROUTINE = re.compile(r"__aeabi_(u?[il]div(mod)?|u?l2d|d2u?lz)|__[a-z]+[ds][fi][23]?")


@every_target
def test_the_shared_object_is_one_that_a_small_loader_can_load(sandbox, target):
    with build(sandbox, PULSE, target, "elf").open("rb") as stream:
        elf = ELFFile(stream)
        assert elf["e_type"] == "ET_DYN" and elf.little_endian
        assert elf.elfclass == (64 if target == "host" else 32)
        if target != "host":
            assert (elf["e_machine"], elf["e_flags"]) == HEADERS[target]
        assert not {"PT_TLS", "PT_INTERP"} & {segment["p_type"] for segment in elf.iter_segments()}
        tags = {tag["d_tag"] for tag in elf.get_section_by_name(".dynamic").iter_tags()}
        assert "DT_HASH" in tags
        assert not tags & {"DT_NEEDED", "DT_TEXTREL", "DT_INIT", "DT_INIT_ARRAY", "DT_FINI_ARRAY", "DT_RELR"}

        code, data = elf.iter_segments("PT_LOAD")
        assert (code["p_vaddr"], code["p_flags"], data["p_flags"]) == (0, 5, 6)
        tables = [section for section in elf.iter_sections() if section["sh_type"] in ("SHT_REL", "SHT_RELA")]
        relocations = [each for table in tables for each in table.iter_relocations()]
        assert {each["r_info_type"] for each in relocations} <= RELOCATIONS[elf["e_machine"]]
        assert min(each["r_offset"] for each in relocations) >= data["p_vaddr"]

        defined, needed, optional = global_symbols(elf, ".dynsym")
    assert (defined, optional) == ({"__modinit__"}, OPTIONAL)
    cursor = {"now"} if target in LOW_WORD_AT else {"now_mu", "at_mu", "delay_mu"}
    others = {name for name in needed - MEMORY if target == "host" or not COMPILER_ROUTINE.fullmatch(name)}
    assert others == cursor | {"rtio_init", "rtio_get_counter", "rtio_output"}


def test_the_host_image_needs_only_six_functions_of_its_loader(sandbox):
    _, status, lines = run_on_firmware(sandbox, PULSE, "host", "-DMINIMAL")
    assert status == 2
    assert lines == [
        "rtio_init",
        "at_mu 1fffffffe",
        "rtio_output 300 1",
        "delay_mu 3",
        "rtio_output 300 0",
        "now_mu",
    ]


def test_an_object_file_shows_two_functions_and_links_with_c(sandbox):
    file = build(sandbox, PULSE, "host", "object")
    with file.open("rb") as stream:
        elf = ELFFile(stream)
        assert elf["e_type"] == "ET_REL"
        assert global_symbols(elf, ".symtab")[0] == {"run", "__modinit__"}
    result = finish(subprocess.Popen([compile_firmware(sandbox, "-DLINKED", file)], **PIPES), "")
    assert (result.status, result.stdout.count("rtio_output")) == (2, 2)


# ---- What firmware sees


@every_target
def test_each_move_of_the_cursor_reaches_firmware_in_order(sandbox, target):
    # An optimizer would like to merge some of these.
    program = """
        def step(count: int32):
            for index in range(count):
                delay_mu(int64(0x7FFFFFFF))
                delay_mu(int64(index))
                at_mu(int64(0x500000006))
                at_mu(int64(0x5FFFFFFF0))

        def run() -> int32:
            at_mu(int64(0x100000002))
            delay_mu(int64(-3))
            step(3)
            return 0
    """
    moves = [("at_mu", 0x100000002), ("delay_mu", -3)]
    for index in range(3):
        moves += [("delay_mu", 0x7FFFFFFF), ("delay_mu", index)]
        moves += [("at_mu", 0x500000006), ("at_mu", 0x5FFFFFFF0)]
    expected, time = [], 0
    for call, value in moves:
        time = value if call == "at_mu" else time + value
        if target in LOW_WORD_AT:
            expected += [f"fenced 0 {time >> 32:x}", f"fenced {LOW_WORD_AT[target]} {time % 2**32:x}"]
        else:
            expected.append(f"{call} {value % 2**64:x}")
    assert run_on_firmware(sandbox, program, target)[1:] == (0, expected)


@every_target
def test_values_have_the_types_and_layouts_that_c_gives_them(sandbox, target):
    program = """
        @extern
        def take_all(a: int32, b: int64, c: bool, d: float, e: uint32, text: str, f: uint64,
                     items: list[int64], g: float) -> uint32: ...

        @extern
        def give_triple(seed: int32) -> tuple[bool, int64, int32]: ...

        def run() -> int32:
            got = take_all(-2, int64(-0x100000001), True, 1.5, uint32(0x80000000), "text",
                           uint64(0xFEDCBA9876543210), [int64(1), int64(0x200000003)], -2.0)
            flag, wide, narrow = give_triple(7)
            raise ValueError("ok", int64(got), wide, int64(narrow) if flag else int64(0))
    """
    assert run_on_firmware(sandbox, program, target)[1:] == (
        101,
        [
            "take_all fffffffffffffffe fffffffeffffffff 1 3ff8000000000000 80000000 text fedcba9876543210"
            " 2 200000003 c000000000000000",
            f"raise {18:x} run {12:x} ok fffffffe fffffff900000000 fffffffffffffff9",
        ],
    )


@every_target
def test_an_rpc_has_its_tag_and_the_layouts_that_c_gives_its_values(sandbox, target):
    pytest.importorskip("numpy")
    program = """
        import sys
        from hasten import _driver
        from hasten.kernel import *

        @rpc
        def send(rows: list[tuple[int32, str, int64]], scale: float) -> str: ...

        @kernel
        def run():
            raise ValueError(send([(1, "one", int64(1)), (2, "two", int64(0x300000004))], 0.5))

        target, product, output = sys.argv[1:]
        with open(output, "wb") as file:
            file.write(_driver.compile_kernel(target, run, (), {}, product)["image"])
    """
    assert run_on_firmware(sandbox, program, target)[1:] == (
        101,
        ["rpc_send lt\3isIf:s 2 two 300000004 3fe0000000000000", f"raise {18:x} run {10:x} ok 0 0 0"],
    )


# ---- Lines


@every_target
def test_each_call_of_firmware_maps_to_its_own_line(sandbox, target):
    program = """
        @extern
        def locate(): ...

        class Probe:
            def touch(self):
                locate()

        def scan(probe: Probe, count: int32):
            for index in range(count):
                if index & 1 == 0:
                    locate()
                else:
                    locate()
                probe.touch()

        def run() -> int32:
            locate()
            scan(Probe(), int32(rtio_get_counter()) + 2)
            return 0
    """
    image, status, lines = run_on_firmware(sandbox, program, target)
    assert status == 0
    result = sandbox.hasten("kernel", "symbolize", image, *(line.removeprefix("at ") for line in lines))
    answers = re.split(r"\n(?! )", result.stdout.strip())
    frames = [re.findall(r"main\.py:(\d+) in (\S+)", answer) for answer in answers]
    touch = [("6", "Probe.touch"), ("14", "scan"), ("18", "run")]
    assert frames == [[("17", "run")], [("11", "scan"), touch[2]], touch, [("13", "scan"), touch[2]], touch]


def test_a_call_of_an_extern_from_a_method_maps_to_that_method(sandbox):
    pytest.importorskip("numpy")
    program = """
        import sys
        from hasten import _driver
        from hasten.kernel import *

        @extern
        def locate() -> None: ...

        @compile
        class Probe:
            @kernel
            def run(self):
                locate()
                locate()

        target, product, output = sys.argv[1:]
        with open(output, "wb") as file:
            file.write(_driver.compile_kernel(target, Probe.run, (Probe(),), {}, product)["image"])
    """
    image, _, lines = run_on_firmware(sandbox, program, "host")
    result = sandbox.hasten("kernel", "symbolize", image, *(line.removeprefix("at ") for line in lines))
    assert re.findall(r"main\.py:(\d+) in (\S+)", result.stdout) == [("12", "Probe.run"), ("13", "Probe.run")]


def test_the_symbolizer_refuses_what_is_no_image(sandbox):
    image = build(sandbox, PULSE, "rv32g", "elf").read_bytes()
    for content, message in [
        (b"", "not an ELF file"),
        (b"#!/bin/sh\n" * 20, "not an ELF file"),
        (image[:30], "damaged"),
        (image[: len(image) // 2], "damaged"),
        (build(sandbox, PULSE, "rv32g", "object").read_bytes(), "an object file"),
    ]:
        result = sandbox.hasten("kernel", "symbolize", sandbox.write("bad.elf", content), "100")
        assert result.status == 2 and message in result.stderr, result.stderr


def test_a_device_is_no_target_for_a_program(sandbox):
    file = sandbox.write("main.py", "print(1)")
    for name in ("rv32g", "riscv32-unknown-linux", "cortexa9", "host"):
        result = sandbox.hasten("build", "--standalone", "--target", name, file)
        assert result.status == 2 and "aarch64-linux-gnu" in result.stderr, result.stderr


# ---- The same answers on each


def compare_with_python(sandbox, program, target, definitions):
    """`definitions` give CPython the predefined names."""
    emulator_of(target)
    program = textwrap.dedent(program)
    expected = sandbox.python("-W", "ignore", "-c", f"{definitions}\n{program}\nrun()")
    assert expected.status == 0, expected.stderr
    actual = sandbox.hasten("kernel", "run", sandbox.write("main.py", program), "--target", target)
    assert (actual.stderr, actual.status) == ("", 0)
    assert actual.stdout.splitlines() == expected.stdout.splitlines()


@every_target
def test_containers_text_and_exceptions(sandbox, target):
    program = """
        class Shortage(Exception):
            pass

        class Node:
            name: str
            weight: float
            children: list[int64]

            def __init__(self, name: str, weight: float):
                self.name = name
                self.weight = weight
                self.children = [int64(len(name))]

            def split(self, by: int64) -> tuple[int64, float, str, int64, bool]:
                if by == int64(0):
                    raise Shortage("nothing for " + self.name)
                last = self.children[-1]
                return last // by, self.weight / float(by), self.name.upper(), last % by, last < by

        def run() -> int32:
            nodes = [Node("n\\xe9" * (index % 3) + str(index), 0.1 * float(index)) for index in range(300)]
            totals = {"": 0.0}
            for index in range(len(nodes)):
                node = nodes[index]
                node.children.append(int64(index - 150) * int64(0x123456789ABCD))
                try:
                    whole, share, name, rest, small = node.split(int64(index % 7 - 3) * int64(0x100000001))
                    totals[name[:3]] = totals.get(name[:3], 0.0) + share
                    if index % 37 == 0:
                        print(whole, share, name, rest, small, f"{share:.3e} {whole:>12,}")
                except Shortage as error:
                    totals[""] += float(len(str(error)))
            print(len(totals), totals[""], totals["N\\xc9N"], " ".join(sorted(totals)[:9]))
            grid = [[row * column for column in range(row)] for row in range(40)]
            grid.sort(key=lambda row: -len(row))
            print(grid[0][-1], len(grid[5:30:4]), float("2.5e-300") * 1e10)
            print("a,b;c".replace(";", ",").split(",")[2])
            try:
                print(grid[-1][0])
            except IndexError:
                print("no such element")
            return 0
    """
    compare_with_python(sandbox, program, target, "int32 = int64 = int")


@every_target
def test_arithmetic_of_each_width_in_optimized_loops(sandbox, target):
    pytest.importorskip("numpy")
    program = "".join(
        f"""
        def mix_{kind}(values: list[{kind}]):
            total, least, count, real = {kind}(1), values[0], int64(0), 0.0
            for a in values:
                for b in values:
                    total = total * {kind}(31) + (a * b ^ a - b) + (a >> {kind}(7)) + (b << {kind}(3))
                    if b != {kind}(0):
                        total = total * {kind}(33) + a // b - a % b
                    if a < b:
                        count += int64(total >> {kind}(9)) % int64(1000)
                    least = min(least, max(total, a | b))
                    real += float(total) / 4096.0
                print(total, least, count, real)
        """
        for kind in ("int32", "uint32", "int64", "uint64")
    )
    program += "\n        def run() -> int32:\n"
    for bits in (32, 64):
        signed = [0, 1, -1, 7, -12345, 2 ** (bits - 1) - 1, -(2 ** (bits - 1)), 2 ** (bits - 2) + 5]
        for kind, values in ((f"int{bits}", signed), (f"uint{bits}", [x % 2**bits for x in signed])):
            program += f"            mix_{kind}([{', '.join(f'{kind}({x})' for x in values)}])\n"
    program += "            return 0\n"
    compare_with_python(sandbox, program, target, "from numpy import int32, int64, uint32, uint64")


def test_int32_arithmetic_stays_in_one_register(sandbox):
    program = """
        def digest(count: int32, divisor: int32) -> int32:
            total = 0
            for index in range(count):
                total = total * 31 + index
                if total < divisor:
                    total ^= total // divisor + total % 1000
            return total

        def run() -> int32:
            return digest(rtio_input_data(0), rtio_input_data(1))
    """
    text = build(sandbox, program, "rv32ima", "llvm-ir").read_text()
    body = re.search(r'^define [^\n]*py::run"\(.*?^}', text, re.DOTALL | re.MULTILINE)[0]
    assert re.search(r"phi i32", body) and re.search(r"mul i32", body) and re.search(r"div i32", body)
    assert not re.search(r"(add|sub|mul|div|rem|icmp) (\w+ )*i64", body), body
