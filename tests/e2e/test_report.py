"""ranktop report and hosts."""
import csv
import json
import subprocess
import tarfile
from xml.etree import ElementTree

import pytest

from harness import RANKTOP, SHARED, SOURCE, document, run
from sim.machines import HYBRID, REFERENCE, SNC, SPARSE, regular
from sim.nodes import Node, job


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


def test_the_picture_of_a_plan_has_the_launchers_flags():
    plan = "plan", "--topology", "pack:2 l3:1 core:4 pu:2", "--policy", "scatter", "-n", 4
    picture = ElementTree.fromstring(run(*plan, "--svg").stdout)
    shown = "".join("".join(picture.itertext()).split())
    launchers = document(*plan)["launchers"]
    assert launchers and all("".join(each["flags"].split()) in shown for each in launchers)


def test_names_stay_text_in_svg_and_on_a_terminal(simulate):
    path = simulate(Node("n", REFERENCE, job([0, 0], job="\x1b]0;x\x07\x9b", name="<b>&é\x1b[2J")))
    picture = ElementTree.fromstring(run("report", "-r", path, "--svg").stdout)
    assert {"Socket", "<b>&é?[2J,"} <= set(picture.itertext())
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


@pytest.mark.real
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
