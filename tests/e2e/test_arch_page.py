"""`arch` answers first."""
import re

import pytest

from harness import document, run, write_script
from sim.machines import EPYC, HASWELL, REFERENCE, SKYLAKE
from sim.nodes import Node


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


def test_the_verdict_comes_first_then_what_to_do_then_the_table(simulate, tmp_path):
    (tmp_path / "a.c").write_text("double v[3]; int main(void) { return v[0] * v[1] + v[2]; }")
    run("-O2", "-march=haswell", "a.c", program="cc", cwd=tmp_path)
    path = simulate(Node("new", HASWELL), Node("old", REFERENCE), scheduler="slurm", job="1")
    said = run("arch", "-r", path, "--binary", "./a.out", cwd=tmp_path, status=1).stdout
    assert said.startswith(
        "./a.out (x86_64) is expected to fail on 1 of 2 nodes.\n  likely-fails on old")
    assert in_order(said, "no-conflict on new", "What to do:", "-march=", "--exclude=old", "Class")
    assert "CRASH" not in said


def test_a_node_that_was_not_read_gets_no_all_clear(simulate):
    path = simulate(Node("a", HASWELL), Node("b", HASWELL, down="no route"))
    assert run("arch", "-r", path,
               status=3).stdout.startswith("The instruction set of 1 of 2 nodes is unknown.")
    assert "not be judged on 1 of 2" in run("arch", "-r", path, "--binary", "true", status=3).stdout


def test_differences_are_named_by_family_and_spelled_out(simulate):
    path = simulate(*(Node(f"s{n}", SKYLAKE) for n in (1, 2)), Node("h", HASWELL))
    said = run("arch", "-r", path, "--all", status=1).stdout
    assert in_order(said, "h (Haswell) lacks AVX-512.", "What to do:", "Class")
    rows = dict(re.findall(r"^ (AVX|AVX-512|SSE4a) +│ (.*)$", said, re.M))
    assert {name: re.findall(r"\w+|=", row)[:2] for name, row in rows.items()} == {
        "AVX": ["yes", "yes"], "AVX-512": ["yes", "MISSING"], "SSE4a": ["no", "no"]}


def test_sse4a_alone_is_no_mismatch_but_is_told(simulate):
    path = simulate(Node("zen", EPYC), Node("intel", HASWELL), front_end=EPYC)
    said = run("arch", "-r", path).stdout
    assert said.startswith("Code built on one of the 2 nodes should run on all.")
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
