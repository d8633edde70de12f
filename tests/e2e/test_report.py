"""ranktop report, hosts and arch."""
import csv
import getpass
import json
import os
import shutil
import subprocess
import tarfile
from xml.etree import ElementTree

import pytest

from harness import RANKTOP, SHARED, SOURCE, document, free_port, run
from sim.machines import EPYC, HASWELL, HYBRID, REFERENCE, SKYLAKE, SNC, SPARSE, V2, regular
from sim.nodes import Node, job

WESTMERE = regular(2, 6, chip=("GenuineIntel", 6, 44, 2), model="Xeon X5680", flags=V2)


def test_the_document_has_the_promised_fields(simulate):
    path = simulate(
        Node("n1", REFERENCE, job([0, 1, 2, 3, 4]), slots=8), Node("n2", REFERENCE, down="why")
    )
    found = document("report", "-r", path, status=3)
    up, down = found["nodes"]
    assert found["format"] == 1
    assert {
        "name": "n1",
        "state": "up",
        "error": None,
        "slots": 8,
        "transport": "libssh",
        "probe": "native",
    }.items() <= up.items()
    assert {
        "machine": "x86_64",
        "microarch": "core2",
        "level": "x86-64-v1",
        "platform": "Rack server",
    }.items() <= up["arch"].items()
    assert {"packages": 2, "numa": 1, "cores": 8, "pus": 8}.items() <= up["counts"].items()
    assert [(pu["os"], pu["core"], pu["package"], pu["busy"]) for pu in up["pus"][3:6]] == [
        (3, 6, 1, 100),
        (4, 1, 0, 100),
        (5, 5, 1, 0),
    ]
    assert (down["state"], down["error"], down["arch"], down["counts"], down["pus"]) == (
        "down",
        "why",
        None,
        None,
        None,
    )
    (only,) = found["jobs"]
    assert {"id": "4714", "launcher": "openmpi", "size": 5}.items() <= only.items()
    assert {
        "binding": "core",
        "level": "socket",
        "policies": ["scatter"],
        "distribution": "block",
    }.items() <= only["placement"].items()
    assert {
        "rank": 4,
        "node": "n1",
        "pid": 20004,
        "command": "solver",
        "cpus": "4",
        "last_cpu": 4,
        "cpu": 100,
        "threads": 1,
    }.items() <= only["ranks"][4].items()


def test_without_a_terminal_the_live_view_is_a_report(simulate):
    path = simulate(Node("n1", REFERENCE, job([0, 1, 2])))
    said = run("-r", path).stdout
    assert said == run("report", "-r", path).stdout and "\x1b" not in said
    assert "┌ Socket 1" in said and "rank 2" in said and "scatter over sockets" in said


def test_offline_pus_are_named_and_not_idle(simulate):
    path = simulate(Node("n", regular(1, 8, offline=(2, 3))))
    (node,) = document("report", "-r", path)["nodes"]
    assert ([pu["os"] for pu in node["pus"]], node["offline"]) == ([0, 1, 4, 5, 6, 7], "2-3")
    assert "CPUs 2-3 offline" in run("report", "-r", path).stdout


def test_names_stay_text_in_svg_and_on_a_terminal(simulate):
    path = simulate(Node("n", REFERENCE, job([0, 0], job="<b>&é\x1b[2J", name="\x1b]0;x\x07\x9b")))
    picture = ElementTree.fromstring(run("report", "-r", path, "--svg").stdout)
    assert {"Socket", "<b>&é?[2J"} <= set(picture.itertext())
    assert not set("\x1b\x07\x9b") & set(run("report", "-r", path).stdout)


def test_a_full_output_is_an_error():
    with open("/dev/full", "w") as full:
        done = subprocess.run([RANKTOP, "hosts", "-w", "a"], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2 and b"cannot write" in done.stderr


def test_hosts_reads_every_dialect(tmp_path):
    path = tmp_path / "hosts"
    for case in map(json.loads, (SOURCE / "tests/cases/hostfiles.jsonl").read_text().splitlines()):
        path.write_bytes(case["file"].encode())
        if "hosts" in case:
            assert run("hosts", "-f", path).stdout.splitlines() == case["hosts"]
        else:
            assert f"{path}:{case['error_on_line']}: " in run("hosts", "-f", path, status=2).stderr


def real_machines():
    if not (SHARED / "machines").exists():
        return [pytest.param(None, marks=pytest.mark.skip("the recorded machines are not here"))]
    with open(SHARED / "machines/index.tsv") as index:
        return [pytest.param(row, id=row["name"]) for row in csv.DictReader(index, delimiter="\t")]


@pytest.mark.parametrize("machine", real_machines())
def test_a_real_machine_has_its_counts_and_all_its_cores_drawn(machine, tmp_path):
    with tarfile.open(SHARED / f"machines/{machine['name']}.tar.xz") as archive:
        archive.extractall(tmp_path)
    path = tmp_path / "machine.rt"
    run(
        "record",
        "-o",
        path,
        "-d",
        0.05,
        "--duration",
        0,
        env={"RANKTOP_PROBE_ROOT": tmp_path, "RANKTOP_PROBE_MACHINE": machine["uname_m"]},
    )
    keys = ("packages", "numa", "l3", "l2", "cores", "pus")
    counts = document("report", "-r", path)["nodes"][0]["counts"]
    expected = machine["counts_with_uname"].replace("same", "/".join(machine[key] for key in keys))
    # The index has 0 for a level of cache that the kernel does not tell of.
    assert "/".join(str(counts[key] or 0) for key in keys) == expected
    tree = [line for line in run("report", "-r", path).stdout.splitlines() if line.startswith("│")]
    assert sum(line.count(" -") for line in tree) == counts["cores"]


@pytest.mark.parametrize(
    "machine, expected",
    [
        (HYBRID, [1, 1, 1, 10, 16, 24]),
        (SNC, [2, 4, 2, 16, 16, 32]),
        (SPARSE, [2, 2, 2, 7, 7, 14]),
    ],
    ids=["hybrid", "snc", "sparse"],
)
def test_an_odd_machine_has_its_counts_and_all_its_cores_drawn(simulate, machine, expected):
    path = simulate(Node("n", machine))
    (node,) = document("report", "-r", path)["nodes"]
    assert list(node["counts"].values()) == expected
    assert [pu["os"] for pu in node["pus"]] == machine.pus
    tree = [line for line in run("report", "-r", path).stdout.splitlines() if line.startswith("│")]
    assert sum(line.count(" -") for line in tree) == node["counts"]["cores"]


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
    assert "Without w1: -march=x86-64-v3" in run("arch", "-r", mixed, status=1).stdout


def test_alike_nodes_raise_nothing_and_a_newer_front_end_only_in_arch(simulate):
    nodes = [Node("h1", HASWELL, job([0, 0])), Node("h2", HASWELL)]
    assert document("arch", "-r", simulate(*nodes, front_end=HASWELL))["findings"] == []
    assert (
        document("check", "-r", simulate(Node("h1", HASWELL), front_end=SKYLAKE))["findings"] == []
    )


def compile_c(folder, name, source, *flags):
    if (
        os.uname().machine != "x86_64"
        or "not built in" in run("arch", "--binary", "/dev/null", status=2).stderr
    ):
        pytest.skip("needs x86-64 and the binary check")
    subprocess.run(
        ["cc", "-O3", "-x", "c", "-", "-x", "none", "-o", folder / name, *flags],
        input=source,
        text=True,
        check=True,
    )
    return folder / name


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
    library = compile_c(tmp_path, "libours.so", "int f(void) { return 0; }", "-shared", "-fPIC")
    program = compile_c(
        tmp_path,
        "user",
        "int f(void); int main(void) { return f(); }",
        f"-L{tmp_path}",
        "-lours",
        f"-Wl,-rpath,{tmp_path}",
    )
    nodes.add("same")
    for name in ("lacks", "differs"):
        root = tmp_path / name
        (root / str(tmp_path)[1:]).mkdir(parents=True)
        for folder in ("proc", "sys", "usr", "lib", "lib64"):
            (root / folder).symlink_to(f"/{folder}")
        nodes.add(name, env={"RANKTOP_PROBE_ROOT": root})
    shutil.copy(program, tmp_path / "differs" / str(library)[1:])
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
    assert "lacks a library on 1 of 2 nodes." in shown
    assert good.read_text() == "same\n"
    assert "should run on all 2 nodes." in run("arch", *options, "-w", "same,differs").stdout


def test_a_hostfile_is_not_emptied(simulate, tmp_path):
    (tmp_path / "good").write_text("n1\n")
    path = simulate(Node("n1", HASWELL, down="no route"))
    run("arch", "-r", path, "--hostfile-out", tmp_path / "good", status=3)
    assert (tmp_path / "good").read_text() == "n1\n"


def test_a_library_that_the_front_end_lacks_is_named(tmp_path):
    library = compile_c(tmp_path, "libours.so", "int f(void) { return 0; }", "-shared", "-fPIC")
    source = "int f(void); int main(void) { return f(); }"
    program = compile_c(tmp_path, "user", source, f"-L{tmp_path}", "-lours")
    command = "arch", "-d", 0.1, "--binary", program
    (finding,) = document(*command)["findings"]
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
    compile_c(tmp_path, "libours.so", "int f(void) { return 0; }", "-shared", "-fPIC")
    source = "int f(void); int main(void) { return f(); }"
    program = compile_c(tmp_path, "user", source, f"-L{tmp_path}", "-lours")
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
