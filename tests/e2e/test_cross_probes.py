"""The native probes for other machine types, under qemu-user."""
import shutil

import pytest

import probes
from harness import BUILD, BURN, SOURCE, document, run, until
from sim.procroot import Root


@pytest.fixture(params=["aarch64", "ppc64le"])
def cross(request):
    path = BUILD / "obj/probes" / request.param
    if not path.exists():
        pytest.skip(f"configure found no compiler for {request.param}")
    return path


def emulated(cross, folder):
    program = folder / "probe"
    program.write_text(f"#!/bin/sh\nexec {probes.need('qemu-' + cross.name)} {cross}\n")
    program.chmod(0o755)
    return program


def test_a_node_is_sent_the_probe_of_its_own_type(cross, nodes, tmp_path):
    """Its `head` keeps the upload and leaves the file empty, so the shell probe has to follow."""
    (tmp_path / "bin").mkdir()
    head, real = tmp_path / "bin/head", shutil.which("head")
    head.write_text(f'#!/bin/sh\n[ "$1" = -c ] || exec {real} "$@"\n'
                    f'{real} "$@" >{tmp_path}/upload; echo false\n')
    head.chmod(0o755)
    nodes.add("n1", {"RANKTOP_PROBE_MACHINE": cross.name, "PATH": f"{tmp_path}/bin:/usr/bin:/bin"})
    (node,) = document("report", *nodes.options, "-w", "n1", "-d", 0.1)["nodes"]
    assert (tmp_path / "upload").read_bytes() == cross.read_bytes() and node["probe"] == "shell"


def test_it_says_what_this_machines_probe_says(cross, tmp_path):
    root = Root(tmp_path / "root")
    root.rank(0, 2, mask="0-1")
    root.rank(1, 2, mask="4")
    env = {**root.env, "RANKTOP_PROBE_MACHINE": "x86_64"}
    own, other = (document("report", "-d", 0.1, "--no-sampling", "--probe", program, env=env)
                  for program in (probes.NATIVE, emulated(cross, tmp_path)))
    assert len(own["jobs"][0]["ranks"]) == 2
    assert (other["jobs"], other["nodes"]) == (own["jobs"], own["nodes"])


def test_it_reads_a_real_rank(cross, spawn, tmp_path):
    rank = spawn("taskset", "-c", 0, BURN, env={"OMPI_COMM_WORLD_RANK": 0,
                                                "OMPI_COMM_WORLD_SIZE": 1})

    def busy():
        found = document("report", "-d", 0.3, "--probe", program)
        assert found["nodes"][0]["arch"]["machine"] == cross.name
        return [each for job in found["jobs"] for each in job["ranks"]
                if each["pid"] == rank.pid and each["cpus"] == "0" and each["cpu"]]
    program = emulated(cross, tmp_path)
    until(busy)


def test_a_leaf_function_of_libc_counts_for_the_caller_in_the_link_register(tmp_path):
    run("-D_GNU_SOURCE", "-I", SOURCE / "src", "-ffunction-sections", "-Wl,--gc-sections", "-o",
        tmp_path / "caller", SOURCE / "tests/programs/caller.c", SOURCE / "src/probe/code.c",
        program="cc")
    assert run(program=tmp_path / "caller").stdout.split() == ["runtime", "own", "own"]
