"""What ranktop imitates, held against the original: ssh's configuration, and compilers' targets."""
import getpass
import itertools
import random
import re

import pytest

import probes
from harness import BUILD, SHARED, run

pytestmark = pytest.mark.real

TOOLS = BUILD / "obj/tests/tools"
HOSTS = ["n1", "n2", "n12", "gpu1", "N1", "n1.site"]
PATTERNS = [*HOSTS, "*", "n*", "n?", "*.site", "*1", "real*", "!n2", "!*.site", "n[12]", "n1,n2"]
SETTINGS = {"HostName": ["real1", "%h.site", "Real2", "n2"], "Port": ["22", "2222", "23"],
            "User": ["ann", "bob"], "IdentityFile": ["/keys/a", "/keys/b"],
            "UserKnownHostsFile": ["/known/a", "/known/b", "/known/a /known/b"],
            "ProxyJump": ["gate", "none"], "HostKeyAlias": ["alias"], "Compression": ["yes"]}
RARE = {"ProxyJump", "HostKeyAlias"}
MATCHES = ["all", "final all", "final", "host n1", "canonical all", "!host n1"]


def random_config(dice, folder, name="config", depth=0):
    lines = []
    for number in range(dice.randrange(1, 10)):
        kind = dice.random()
        if kind < 0.3:
            keyword, value = "Host", " ".join(dice.sample(PATTERNS, dice.randrange(1, 4)))
        elif kind < 0.38:
            keyword, value = "Match", dice.choice(MATCHES)
        elif kind < 0.48 and depth < 2:
            keyword = "Include"
            value = str(random_config(dice, folder, f"{name}-{number}", depth + 1))
        else:
            keyword = dice.choices(list(SETTINGS), [1 if k in RARE else 9 for k in SETTINGS])[0]
            value = dice.choice(SETTINGS[keyword])
        if " " not in value and keyword != "Match" and dice.random() < 0.2:
            value = f'"{value}"'
        lines.append(dice.choice(["", "  ", "\t", "# a note\n"])
                     + dice.choice([keyword, keyword.lower(), keyword.upper()])
                     + dice.choice([" ", "\t", "=", " = "]) + value + dice.choice(["", " ", "\r"]))
    (folder / name).write_text("\n".join(lines) + "\n")
    (folder / name).chmod(0o600)
    return folder / name


def settings_of(text):
    found = {}
    for key, _, value in (line.partition(" ") for line in text.splitlines()):
        found.setdefault(key, []).append(value)
    return found


@pytest.mark.parametrize("seed", range(4))
def test_ssh_configurations_are_read_as_ssh_reads_them(tmp_path, seed):
    dice, compared = random.Random(seed), 0
    for _ in range(30):
        path, hosts = random_config(dice, tmp_path), dice.sample(HOSTS, 3)
        answers = run(path, *hosts, program=TOOLS / "ssh_targets").stdout.split("\n\n")
        for host, ours in zip(hosts, map(settings_of, answers)):
            if ours["client"] == ["openssh"]:
                continue
            theirs = settings_of(run("-G", "-F", path, host, program=probes.need("ssh")).stdout)
            case = host, {each.name: each.read_text() for each in tmp_path.iterdir()}
            assert not {"proxyjump", "hostkeyalias"} & set(theirs), case
            assert (ours["hostname"], ours["port"], ours.get("user", [getpass.getuser()])) == (
                theirs["hostname"], theirs["port"], theirs["user"]), case
            assert ours["userknownhostsfile"][0] == re.sub(
                r" \S*known_hosts2$", "", theirs["userknownhostsfile"][0]), case
            assert list(dict.fromkeys(ours.get("identityfile", []))) == [
                key for key in theirs["identityfile"] if key.startswith("/keys")], case
            compared += 1
        for each in tmp_path.iterdir():
            each.unlink()
    assert compared > 35


# gcc's macros for what it may emit, with the kernel's flags for them.
MACROS = {"x86_64": {"SSE3": "pni", "LZCNT": "abm", "BMI": "bmi1", "PCLMUL": "pclmulqdq",
                     "SHA": "sha_ni", "AVX512VNNI": "avx512_vnni", "AVX512BF16": "avx512_bf16",
                     "AVX512VBMI2": "avx512_vbmi2", "AVX512FP16": "avx512_fp16",
                     "AVXVNNI": "avx_vnni",
                     **{name: name.lower() for name in """SSSE3 SSE4_1 SSE4_2 POPCNT AVX AVX2 FMA
                        BMI2 MOVBE ADX AES AVX512F AVX512BW AVX512DQ AVX512VL AVX512VBMI GFNI VAES
                        F16C XOP FMA4 TBM SSE4A""".split()}},
          "aarch64": {f"ARM_FEATURE_{name}": flag for name, flag in {
              "CRC32": "crc32", "ATOMICS": "atomics", "QRDMX": "asimdrdm", "DOTPROD": "asimddp",
              "FP16_SCALAR_ARITHMETIC": "fphp", "FP16_VECTOR_ARITHMETIC": "asimdhp",
              "FP16_FML": "asimdfhm", "COMPLEX": "fcma", "JCVT": "jscvt", "FRINT": "frint",
              "MATMUL_INT8": "i8mm", "BF16_VECTOR_ARITHMETIC": "bf16", "SVE": "sve", "SVE2": "sve2",
              "SVE_MATMUL_INT8": "svei8mm", "RCPC": "lrcpc", "AES": "aes", "SHA3": "sha3"}.items()}}
COMPILERS = {"x86_64": "x86_64-linux-gnu-gcc", "aarch64": "aarch64-linux-gnu-gcc"}


def emitted(machine, option):
    """None if the compiler is too old for that option."""
    done = run(option, "-dM", "-E", "-xc", "/dev/null", program=probes.need(COMPILERS[machine]),
               status=(0, 1))
    names = set(re.findall(r"^#define __(\w+?)(?:__)? 1$", done.stdout, re.M))
    return None if done.returncode else {
        flag for macro, flag in MACROS[machine].items() if macro in names}


@pytest.mark.skipif(not (SHARED / "cpuinfo").exists(), reason="archspec's samples are not here")
@pytest.mark.parametrize("machine, key", [("x86_64", "flags"), ("aarch64", "Features")])
def test_the_advised_target_is_safe_on_any_two_of_archspecs_cpus(machine, key):
    lines = {path: re.search(rf"^{key}\s*:(.*)", path.read_text(), re.M)
             for path in sorted((SHARED / "cpuinfo").glob("linux-*"))}
    flags = {path: set(line[1].split()) for path, line in lines.items() if line}
    assert len(flags) >= 8
    for pair in itertools.combinations_with_replacement(flags, 2):
        option = run(machine, *pair, program=TOOLS / "march").stdout.split()[0]
        ours = emitted(machine, option)
        assert ours is not None and ours <= flags[pair[0]] & flags[pair[1]], (option, pair)
        label = pair[0].name.rsplit("-", 1)[1].replace("_", "-").replace("zen", "znver")
        theirs = emitted(machine, f"-march={label}" if machine == "x86_64" else f"-mcpu={label}")
        if pair[0] == pair[1] and theirs:  # and it gives up no vectors that archspec's target has
            assert {"avx", "avx2", "avx512f", "sve", "sve2", "asimddp"} & theirs & flags[
                pair[0]] <= ours, (option, label)
