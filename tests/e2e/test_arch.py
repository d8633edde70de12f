"""ranktop arch."""
import getpass
import os
import re

import pytest

from harness import SOURCE, document, free_port, run, write_script
from sim.machines import EPYC, HASWELL, REFERENCE, SKYLAKE, V2, regular
from sim.nodes import Node, job

WESTMERE = regular(2, 6, chip=("GenuineIntel", 6, 44, 2), model="Xeon X5680", flags=V2)


def need_binary_check():
    if "not built in" in run("arch", "--binary", "/dev/null", status=2).stderr:
        pytest.skip("the binary check is not built in")


def compile_c(folder, name, source, *flags):
    need_binary_check()
    if os.uname().machine != "x86_64":
        pytest.skip("needs x86-64")
    run("-O3", "-x", "c", "-", "-x", "none", "-o", folder / name, *flags, program="cc",
        input=source)
    return folder / name


def compile_with_library(folder, *flags):
    """Returns a program, and the library that it needs."""
    library = compile_c(folder, "libours.so", "int f(void) { return 0; }", "-shared", "-fPIC")
    source = "int f(void); int main(void) { return f(); }"
    return compile_c(folder, "user", source, f"-L{folder}", "-lours", *flags), library


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


def test_the_verdict_comes_first_then_what_to_do_then_the_table(simulate, tmp_path):
    source = "double v[3]; int main(void) { return v[0] * v[1] + v[2]; }"
    compile_c(tmp_path, "a.out", source, "-march=haswell")
    path = simulate(Node("new", HASWELL), Node("old", REFERENCE), scheduler="slurm", job="1")
    said = run("arch", "-r", path, "--binary", "./a.out", cwd=tmp_path, status=1).stdout
    assert said.startswith(
        "./a.out (x86_64) is expected to fail on 1 of 2 nodes.\n  likely-fails on old")
    assert in_order(said, "no-conflict on new", "What to do:", "-march=", "--exclude=old", "NODES")
    assert "CRASH" not in said


def test_a_node_that_was_not_read_gets_no_all_clear(simulate):
    path = simulate(Node("a", HASWELL), Node("b", HASWELL, down="no route"))
    assert run("arch", "-r", path,
               status=3).stdout.startswith("The instruction set of 1 of 2 nodes is unknown.")
    need_binary_check()
    assert "not be judged on 1 of 2" in run("arch", "-r", path, "--binary", "true", status=3).stdout


def test_differences_are_named_by_family_and_spelled_out(simulate):
    path = simulate(*(Node(f"s{n}", SKYLAKE) for n in (1, 2)), Node("h", HASWELL))
    said = run("arch", "-r", path, "--all", status=1).stdout
    assert in_order(said, "may crash on 1 of 3", "What to do:", "h (Haswell) lacks AVX-512.",
                    "Class")
    rows = dict(re.findall(r"^ (AVX|AVX-512|SSE4a) +│ (.*)$", said, re.M))
    assert {name: re.findall(r"\w+|=", row)[:2] for name, row in rows.items()} == {
        "AVX": ["yes", "yes"], "AVX-512": ["yes", "MISSING"], "SSE4a": ["no", "no"]}


def test_sse4a_alone_is_no_mismatch_but_is_told(simulate):
    path = simulate(Node("zen", EPYC), Node("intel", HASWELL), front_end=EPYC)
    said = run("arch", "-r", path).stdout
    assert said.startswith(
        "This machine (login) and both nodes have the same instruction set: build anywhere.")
    assert "Only AMD has SSE4a" in said and "CRASH" not in said


@pytest.fixture
def sinfo(tmp_path):
    write_script(tmp_path / "sinfo", r"""case "$*" in
        *"--responding --partition big,all"*) printf 'a 4\na 4\nab 8\n' ;;
        *%f*) printf 'a x\nab x\n' ;;
    esac""")
    return tmp_path


def test_a_partition_gives_each_of_its_nodes_once(sinfo, nodes):
    assert run("hosts", "-p", "big,all", env={"PATH": sinfo}).stdout == "a 4\nab 8\n"
    nodes.add("a")
    nodes.add("ab")
    found = document("arch",
                     *nodes.options,
                     "-p",
                     "big,all",
                     env={"PATH": f"{sinfo}:/usr/bin:/bin"})
    assert [each["nodes"] for each in found["classes"]] == [["a", "ab"]]


@pytest.mark.parametrize("options, said", [
    (["-p", "typo"], "no node of partition typo is up"), (["-p", "a;b"], "no name of a partition"),
    (["-p", "big", "-w", "a"], "only one source")])
def test_a_wrong_partition_is_refused(sinfo, options, said):
    assert said in run("arch", *options, env={"PATH": sinfo}, status=2).stderr


@pytest.fixture
def mixed(simulate):
    return simulate(
        Node("w1", WESTMERE, slots=2),
        Node("h1", HASWELL, slots=2),
        Node("h2", HASWELL),
        Node("e1", EPYC),
        front_end=SKYLAKE,
        intervals=1,
    )


def test_arch_gives_classes_and_advice(mixed):
    found = document("arch", "-r", mixed, status=1)
    assert sorted(group["nodes"] for group in found["classes"]) == [["e1"], ["h1", "h2"], ["w1"]]
    assert found["front_end"]["arch"]["microarch"] == "skylake_avx512"
    assert found["common"] == {"level": "x86-64-v2", "march": "x86-64-v2"}
    assert [(f["id"], f["severity"]) for f in found["findings"]] == [
        ("isa-mismatch", "warning"),
        ("front-end-newer", "warning"),
    ]
    assert "leave out w1, and build with -march=x86-64-v3" in run(
        "arch", "-r", mixed, status=1).stdout


def test_alike_nodes_raise_nothing_and_a_newer_front_end_only_in_arch(simulate):
    nodes = [Node("h1", HASWELL, job([0, 0])), Node("h2", HASWELL)]
    assert document("arch", "-r", simulate(*nodes, front_end=HASWELL))["findings"] == []
    assert (
        document("report", "-r", simulate(Node("h1", HASWELL), front_end=SKYLAKE))["findings"] == []
    )


def test_a_binary_gets_a_verdict_per_node_and_a_hostfile(mixed, tmp_path):
    source = "double x[99]; int main(int n) { for (int i = 0; i < 99; i++) x[i] = x[i] * n + 1; }"
    program = compile_c(tmp_path, "new", source, "-march=haswell")
    found = document(
        "arch", "-r", mixed, "--binary", program, "--hostfile-out", tmp_path / "good", status=1
    )
    verdicts = {node["name"]: node for node in found["binary"]["nodes"]}
    assert [node["verdict"] for node in verdicts.values()] == ["likely-fails"] + ["no-conflict"] * 3
    assert "fma" in verdicts["w1"]["missing"] and verdicts["w1"]["uses"][0]["function"] == "main"
    assert run("hosts", "-f", tmp_path / "good").stdout == "h1 2\nh2 1\ne1 1\n"
    assert "script" in run("arch", "-r", mixed, "--binary", SOURCE / "configure", status=2).stderr


def test_a_library_that_a_node_lacks_or_has_in_another_version(nodes, tmp_path):
    program, library = compile_with_library(tmp_path, f"-Wl,-rpath,{tmp_path}")
    nodes.add("same")
    for name in ("lacks", "differs"):
        root = tmp_path / name
        (root / str(tmp_path)[1:]).mkdir(parents=True)
        for folder in ("proc", "sys", "usr", "lib", "lib64"):
            (root / folder).symlink_to(f"/{folder}")
        nodes.add(name, env={"RANKTOP_PROBE_ROOT": root})
    (tmp_path / "differs" / str(library)[1:]).write_bytes(library.read_bytes() + b"more")
    found = document(
        "arch", *nodes.options, "-w", "same,lacks,differs", "-d", 0.1, "--binary", program, status=1
    )
    assert {f["id"]: f["nodes"] for f in found["findings"]} == {
        "library-missing": ["lacks"],
        "library-differs": ["differs"],
    }
    options = *nodes.options, "-d", 0.1, "--binary", program
    good = tmp_path / "good"
    shown = run("arch", *options, "-w", "same,lacks", "--hostfile-out", good, status=1).stdout
    assert "is expected to fail on 1 of 2 nodes." in shown
    assert good.read_text() == "same\n"
    assert "should run on both nodes." in run("arch", *options, "-w", "same,differs").stdout


@pytest.fixture
def earlier(tmp_path):
    """The list that an earlier run wrote."""
    (tmp_path / "good").write_text("n1\n")
    return tmp_path / "good"


def test_an_earlier_hostfile_goes_if_no_host_qualifies(simulate, earlier):
    command = "arch", "-r", simulate(Node("n1", HASWELL, down="no route")), "--hostfile-out"
    assert f"the earlier {earlier} is removed" in run(*command, earlier, status=3).stderr
    assert not earlier.exists()
    assert "is not written" in run(*command, earlier, status=3).stderr


def test_a_link_or_pipe_is_not_removed_for_a_hostfile(simulate, earlier, tmp_path):
    command = "arch", "-r", simulate(Node("n1", HASWELL, down="no route")), "--hostfile-out"
    (tmp_path / "link").symlink_to(earlier)
    os.mkfifo(tmp_path / "pipe")
    run(*command, tmp_path / "link", status=3)
    assert (tmp_path / "link").is_symlink() and not earlier.exists()
    run("arch", "-r", simulate(Node("n1", HASWELL)), "--hostfile-out", tmp_path / "link")
    assert (tmp_path / "link").is_symlink() and earlier.read_text() == "n1\n"
    run(*command, tmp_path / "pipe", status=3)
    assert (tmp_path / "pipe").is_fifo()


@pytest.mark.parametrize("options", [["--binary", SOURCE / "configure"], ["-w", "n[2-1]"]])
def test_an_earlier_hostfile_goes_if_the_input_is_refused(earlier, options):
    run("arch", *options, "--hostfile-out", earlier, status=2)
    assert not earlier.exists()


class UnknownNode(Node):
    def hello(self, fingerprint):
        return super().hello(fingerprint).replace("x86_64", "sparc64")

    def files(self):
        return super().files().replace("x86_64", "sparc64")


def test_a_host_of_unknown_instruction_set_is_not_written(simulate, earlier):
    path = simulate(UnknownNode("n1", HASWELL))
    assert "unknown" in run("arch", "-r", path, "--hostfile-out", earlier, status=3).stdout
    assert not earlier.exists()


@pytest.mark.parametrize("source, flags, cause", [
    ('int main(void) { __asm__(".byte 0xd5, 0x58, 0x01, 0xc8"); }', [], "too new"),
    ("int main(void) { return 0; }", ["-Wl,--dynamic-linker=/absent/ld.so"], "/absent/ld.so")])
def test_a_program_that_cannot_be_judged_exits_3(simulate, earlier, tmp_path, source, flags, cause):
    program = compile_c(tmp_path, "odd", source, *flags)
    options = "-r", simulate(Node("n1", HASWELL)), "--binary", program
    (node,) = document("arch", *options, status=3)["binary"]["nodes"]
    assert node["verdict"] == "unknown" and cause in node["reason"]
    run("arch", *options, "--hostfile-out", earlier, status=3)
    assert not earlier.exists()


def test_a_failure_wins_over_an_unknown_verdict(mixed, earlier, tmp_path):
    source = "double v[3]; int main(void) { return v[0] * v[1] + v[2]; }"
    program = compile_c(tmp_path, "new", source, "-march=haswell", "-Wl,--dynamic-linker=/absent")
    found = document("arch", "-r", mixed, "--binary", program, "--hostfile-out", earlier, status=1)
    assert {node["verdict"] for node in found["binary"]["nodes"]} == {"likely-fails", "unknown"}
    assert not earlier.exists()


def test_a_library_that_the_front_end_lacks_is_named(tmp_path):
    program, library = compile_with_library(tmp_path)
    command = "arch", "-d", 0.1, "--binary", program
    (finding,) = document(*command, status=3)["findings"]
    assert finding["id"] == "library-unresolved" and "libours.so" in finding["message"]
    assert document(*command, env={"LD_LIBRARY_PATH": library.parent})["findings"] == []


def test_a_written_hostfile_keeps_users_and_leaves_out_hosts_without_slots(nodes, tmp_path):
    nodes.add("a")
    nodes.name("b", nodes.ports["a"])
    (tmp_path / "all").write_text(f"{getpass.getuser()}@a slots=2\nb slots=0\n")
    options = "-f", tmp_path / "all", "-d", 0.1, "--hostfile-out", tmp_path / "good"
    assert "wrote 1 of 2 hosts" in run("arch", *nodes.options, *options).stderr
    assert (tmp_path / "good").read_text() == f"{getpass.getuser()}@a\n" * 2


def test_a_library_that_the_front_end_lacks_is_named_though_no_node_is_read(nodes, tmp_path):
    program, _ = compile_with_library(tmp_path)
    nodes.name("dead", free_port())
    shown = run("arch", *nodes.options, "-w", "dead", "--binary", program, status=3).stdout
    assert "could not be judged on 1 of 1 node." in shown and "libours.so" in shown


class PowerNode(Node):
    def hello(self, fingerprint):
        return super().hello(fingerprint).replace("x86_64", "ppc64le")

    def files(self):
        files = super().files().replace("x86_64", "ppc64le")
        return files.replace("vendor_id", "cpu").replace("GenuineIntel", "POWER9")


def test_the_table_names_the_compiler_flag_of_its_base(simulate):
    power = [PowerNode(f"p{n}", REFERENCE) for n in (1, 2)]
    shown = run("arch", "-r", simulate(Node("a1", HASWELL), *power), status=1).stdout
    assert "─ Code built with -mcpu=native on p" in shown
