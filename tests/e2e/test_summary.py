"""summary and diff."""
import xml.dom.minidom

import pytest

from harness import SOURCE, document, run
from sim.machines import HASWELL, REFERENCE
from sim.nodes import UPTIME, Node, job

OUT_OF_MEMORY = SOURCE / "tests/cases/recordings/out-of-memory.rt"


def recorded(simulate, masks, seconds, mpi, machine=REFERENCE):
    return simulate(Node("n1", machine, job(masks, mpi=mpi, name="<a&b>"), samples=True),
                    intervals=seconds, runtimes=True)


def test_the_summary_has_the_whole_run(simulate):
    path = recorded(simulate, [0, 0, 1], 600, lambda step: 0.2 if step <= 300 else 0.6)
    found = document("summary", "-r", path)
    assert (found["seconds"], found["cores"],
            found["memory"]) == (600, {"allocated": 8,
                                       "used": 2}, {"peak": 3 << 30, "limit": 16 << 30})
    assert found["jobs"][0]["shares"]["mpi"] == 40 and [
        rank["cpu"] for rank in found["jobs"][0]["ranks"]] == [50, 50, 100]
    assert [(f["from"], f["to"]) for f in found["findings"] if f["id"] == "shared-cpu"] == [
        (0, 600)]
    page = xml.dom.minidom.parseString(run("summary", "-r", path, "--svg").stdout)
    words = " ".join(text.firstChild.data for text in page.getElementsByTagName("text"))
    assert all(each in words for each in ("Cores in use", "CPU time in MPI", "Memory on",
                                          "(1) shared-cpu", "next run"))


def test_a_released_recording_shows_its_growth_and_no_limit():
    found = document("summary", "-r", OUT_OF_MEMORY)
    assert (found["memory"]["limit"], found["jobs"][0]["shares"],
            found["request"]["needs_more_memory"]) == (None, None, True)
    assert "was 345 MiB, and still growing" in run("summary", "-r", OUT_OF_MEMORY).stdout


def whole_run(simulate, masks, seconds, mpi, start=UPTIME, after=3):
    ranks = job(masks, mpi=mpi, start=start, alive=range(seconds + 1))
    return simulate(Node("n1", REFERENCE, ranks, samples=True), intervals=seconds + after,
                    runtimes=True)


@pytest.mark.parametrize("part", [{"start": UPTIME - 6000}, {"after": 0}])
def test_a_part_of_a_run_is_not_called_faster(simulate, part):
    paths = whole_run(simulate, [0], 60, 0), whole_run(simulate, [0], 9, 0, **part)
    text = run("diff", *paths).stdout
    assert text.startswith("Which is faster is unknown") and "time watched" in text


def test_differences_come_first(simulate):
    scatter = whole_run(simulate, [0, 1, 2, 3], 100, 0.1)
    bunch = whole_run(simulate, [0, 4, 2, 6], 150, 0.4)
    found = document("diff", scatter, bunch)
    different = {row["what"]: row["values"] for row in found["different"]}
    assert list(different) == ["run time", "placement", "own code", "in MPI", "findings"]
    assert (different["run time"], different["in MPI"]) == ([100, 150], [10, 40])
    text = run("diff", scatter, bunch).stdout
    assert "33.3% less time" in text and text.index("bunch over") < text.index(
        "Alike:") < text.index("E5450")
    assert document("diff", scatter, scatter)["different"] == []
    assert "CPU" in [
        row["what"]
        for row in document("diff", scatter, recorded(simulate, [0], 5, 0, HASWELL))["different"]]


def test_what_a_released_recording_lacks_is_no_difference(simulate):
    found = document("diff", OUT_OF_MEMORY, recorded(simulate, [0, 1], 30, 0.1))
    assert {"in MPI", "memory limit", "settings"} <= {row["what"] for row in found["unknown"]}


def test_what_is_missing_is_named(tmp_path):
    assert "summary FILE" in run("summary", status=2).stderr
    assert "two recordings" in run("diff", OUT_OF_MEMORY, status=2).stderr
    assert "none.rt" in run("diff", OUT_OF_MEMORY, tmp_path / "none.rt", status=2).stderr
