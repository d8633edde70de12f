"""A new figure is one row, and a new finding one file and one row: see tests/extended."""
import csv

import pytest

from harness import BUILD, document, run
from sim.machines import SMT
from sim.nodes import Node, job

EXTENDED = {"program": BUILD / "obj/extended/ranktop"}


@pytest.fixture
def record(simulate):
    return lambda faults: simulate(
        Node("n", SMT, job([0, 1, 2], cgroup="/job"), metrics={("faults", ":/job"): faults}))


def view(path, key):
    return run(f"150x30 {key} show", "-r", path, program=BUILD / "obj/extended/drive").stdout


def test_a_figure_reaches_stat_the_ranks_view_the_summary_and_diff(record):
    few, many = record(1234), record(5678)
    stat = "stat", "-r", few, "--per", "rank"
    rows = csv.DictReader(run(*stat, "--csv", **EXTENDED).stdout.splitlines())
    assert {row["faults"] for row in rows} == {"1234"}
    titles, first = run(*stat, **EXTENDED).stdout.splitlines()[:2]
    assert (titles.split()[-2], first.split()[-2]) == ("faults", "1234")
    titles, first = view(few, 3).splitlines()[1:3]
    assert first[:titles.index("FAULTS") + len("FAULTS")].endswith(" 1234")
    assert "faults 1234" in run("summary", "-r", few, **EXTENDED).stdout
    assert document("summary", "-r", few, **EXTENDED)["figures"]["faults"] == 1234
    assert document("diff", few, many, **EXTENDED)["different"] == [
        {"id": "faults", "what": "faults", "values": [1234, 5678]}]
    assert ["faults", "1234", "5678"] in map(
        str.split, run("diff", few, many, **EXTENDED).stdout.splitlines())


def test_a_finding_reaches_every_output(record):
    path, words = record(1), "On n, the job has 3 ranks."
    assert words in run("check", "-r", path, status=1, **EXTENDED).stdout
    assert words in view(path, 7)
    for command in "report", "summary":
        assert words in run(command, "-r", path, **EXTENDED).stdout
        assert "[oddness]" in run(command, "-r", path, "--svg", **EXTENDED).stdout
        (found,) = document(command, "-r", path, **EXTENDED)["findings"]
        assert (found["id"], found["message"], found["fix"]) == ("oddness", words, "Count again.")
