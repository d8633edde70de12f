"""Verdicts on AArch64 programs, held against QEMU, and the table of encodings against LLVM."""
import itertools
import random
import re
import resource
import signal

import pytest

import probes
from harness import BUILD, SOURCE, document, run
from test_arch import need_binary_check

pytestmark = pytest.mark.real

TOOLS = BUILD / "obj/tests/tools"
LIBRARIES = "/usr/aarch64-linux-gnu/lib"
CPUS = ["cortex-a72", "neoverse-n1", "a64fx", "max"]
# The bits of AT_HWCAP and AT_HWCAP2, as the kernel names them.
HWCAPS = ["""fp asimd evtstrm aes pmull sha1 sha2 crc32 atomics fphp asimdhp cpuid asimdrdm jscvt
          fcma lrcpc dcpop sha3 sm3 sm4 asimddp sha512 sve asimdfhm dit uscat ilrcpc flagm ssbs sb
          paca""",
          """dcpodp sve2 sveaes svepmull svebitperm svesha3 svesm4 flagm2 frint svei8mm svef32mm
          svef64mm svebf16 i8mm bf16 dgh rng bti mte ecv afp rpres mte3 sme"""]
DYNAMIC = [f"-Wl,-rpath,{LIBRARIES},--dynamic-linker={LIBRARIES}/ld-linux-aarch64.so.1"]
LINKINGS = {"dynamic": DYNAMIC, "static": ["-static"], "stripped": [*DYNAMIC, "-s"],
            "static-stripped": ["-static", "-s"]}


def given(target, instruction):
    return [f"-march={target}", "-DKERNEL=given", f'-DINSTRUCTION="{instruction}"']


def guarded(kernel, target, bit):
    return [f"-DKERNEL={kernel}", f'-DFOR="arch={target}"', f"-DGUARD={bit}"]


# The flags of each build, and on how many of the CPUs it dies.
BUILDS = {
    "plain": (["-DKERNEL=axpy"], 0), "outline-atomics": (["-DKERNEL=count"], 0),
    "lse": (["-march=armv8.1-a", "-DKERNEL=count"], 1),
    "dot": (["-mcpu=neoverse-n1", "-DKERNEL=dot"], 2),
    "fp16": (["-march=armv8.2-a+fp16", "-DKERNEL=halves"], 1),
    "i8mm": (["-march=armv8.6-a", "-DKERNEL=mixed_dot"], 3),
    "bf16": (given("armv8.6-a", "bfdot v31.4s, v0.8h, v1.8h"), 3),
    "sve": (["-march=armv8.2-a+sve", "-DKERNEL=axpy"], 2),
    "sve2": (["-march=armv8.2-a+sve2", "-DKERNEL=average"], 3),
    "sme": (given("armv8.2-a", ".inst 0xd503477f, 0xd503467f"), 3),
    "guarded-sve": (guarded("axpy", "armv8.2-a+sve", 22), 0),
    "guarded-lse": (guarded("count", "armv8.1-a", 8), 0)}


def build(path, *flags, source=SOURCE / "tests/programs/arm_kernels.c", **more):
    need_binary_check()
    run("-O3", "-o", path, "-x", "c", source, *flags, program=probes.need("aarch64-linux-gnu-gcc"),
        **more)
    return path


def emulate(cpu, program):
    return run("-cpu", cpu, program, program=probes.need("qemu-aarch64"),
               status=(0, -signal.SIGILL),
               preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CORE, (0, 0)))


@pytest.fixture(scope="module")
def cpuinfos(tmp_path_factory):
    """A file for each of QEMU's CPUs, with the flags that it tells a program."""
    folder = tmp_path_factory.mktemp("arm")
    program = build(folder / "ask", "-static", source="-", input="""#include <stdio.h>
        #include <sys/auxv.h>
        int main(void) { printf("%lu %lu", getauxval(AT_HWCAP), getauxval(AT_HWCAP2)); }""")
    for cpu in CPUS:
        flags = [name for names, bits in zip(HWCAPS, emulate(cpu, program).stdout.split())
                 for bit, name in enumerate(names.split()) if int(bits) >> bit & 1]
        (folder / cpu).write_text(f"processor : 0\nFeatures : {' '.join(flags)}\n")
    return folder


@pytest.mark.parametrize("name", BUILDS)
def test_verdicts_agree_with_qemu(cpuinfos, tmp_path, name):
    flags, deaths = BUILDS[name]
    programs = [build(tmp_path / kind, *flags, *more) for kind, more in LINKINGS.items()]
    dying = [emulate(cpu, programs[0]).returncode != 0 for cpu in CPUS]
    assert sum(dying) == deaths
    for cpu, dies in zip(CPUS, dying):
        lines = run(cpuinfos / cpu, *programs, program=TOOLS / "binary_survey").stdout.splitlines()
        expected = ("likely-fails",) if dies else ("no-conflict", "dispatches")
        assert [line for line in lines[:-1] if not line.startswith(expected)] == [], cpu


def test_a_program_that_starts_with_sve_on_a_graviton2(tmp_path):
    program = build(tmp_path / "tool", "-static", "-nostdlib", "-march=armv8.2-a+sve", source="-",
                    input='void _start(void) { __asm__("cntd x0"); }')
    (node,) = document("arch", "-r", SOURCE / "tests/cases/recordings/graviton2.rt", "--binary",
                       program, status=1)["binary"]["nodes"]
    assert (node["verdict"], node["missing"]) == ("likely-fails", ["sve"])


# LLVM's names of extensions, each with the kernel's. Each may imply those before it.
LADDER = {"crc": "crc32", "aes": "aes pmull", "sha2": "sha1 sha2", "lse": "atomics",
          "rdm": "asimdrdm", "fullfp16": "fphp asimdhp", "dotprod": "asimddp", "rcpc": "lrcpc",
          "jsconv": "jscvt", "complxnum": "fcma", "pauth": "paca", "rcpc-immo": "ilrcpc",
          "fp16fml": "asimdfhm", "sha3": "sha3 sha512", "sm4": "sm3 sm4", "fptoint": "frint",
          "sve": "sve", "i8mm": "i8mm svei8mm", "bf16": "bf16 svebf16", "sve2": "sve2",
          "mops": "mops"}


def decoded_by_llvm(words, features):
    text = "".join(" ".join(map(hex, word.to_bytes(4, "little"))) + "\n" for word in words)
    errors = run("--disassemble", "-triple=aarch64", *(f"-mattr=+{each}" for each in features),
                 program=probes.need("llvm-mc"), input=text, status=(0, 1)).stderr
    refused = set(map(int, re.findall(r":(\d+):\d+: warning: invalid instruction", errors)))
    return [word for line, word in enumerate(words, 1) if line not in refused]


def sample_words():
    """Random words, and words in and next to each row of the table."""
    dice = random.Random(29)
    rows = re.findall(r"\{ 0x(\w+), 0x(\w+),", (SOURCE / "src/binary/arm_extensions.c").read_text())
    words = {dice.getrandbits(32) for _ in range(20000)}
    for (mask, value), bit, _ in itertools.product(rows, range(33), range(3)):
        words.add((int(value, 16) | dice.getrandbits(32) & ~int(mask, 16)) ^ 1 << bit & 0xffffffff)
    # The names of system registers are decoded for any CPU.
    return sorted(word for word in words if word >> 22 != 0b1101010100)


def test_encodings_agree_with_llvm():
    need_binary_check()
    words = decoded_by_llvm(sample_words(), LADDER)
    lines = run(program=TOOLS / "binary_arm_words", input="".join(f"{w:x}\n" for w in words))
    needs = dict(zip(words, (set(line.split()) for line in lines.stdout.splitlines())))
    assert set().union(*needs.values()) == set(" ".join(LADDER.values()).split())
    for step in reversed(range(len(LADDER))):
        features = list(LADDER)[:step]
        flags = {flag for feature in features for flag in LADDER[feature].split()}
        theirs = set(decoded_by_llvm(words, features))
        assert [f"{word:08x} {needs[word]}" for word in words
                if (needs[word] <= flags) != (word in theirs)] == [], list(LADDER)[step]
        words = sorted(theirs)
