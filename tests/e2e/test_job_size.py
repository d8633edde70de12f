"""The size of a job, as findings and fixes use it."""
import pytest

from harness import document, findings
from sim.machines import regular
from sim.nodes import Node, job

MACHINE = regular(2, 4, smt=2)


@pytest.mark.parametrize("counts, cores, is_unused", [
    ([8, 8, 8], 8, True),  # --hint=nomultithread
    ([8, 4, 8], 4, False),
    ([8, 8, 16], 4, False),  # Slurm takes threads for cores
    ([16], 8, True),
    ([8], 8, False)])  # threads or cores
def test_the_cores_of_a_slurm_job(simulate, counts, cores, is_unused):
    node = Node("n", MACHINE, job(range(4), variables={"SLURM_JOB_ID": 7}))
    path = simulate(node, scheduler="slurm", job="7", more_header={"nodes": [["n", *counts]]})
    assert document("summary", "-r", path)["cores"]["allocated"] == cores
    assert ("unused-cores" in findings(path)) == is_unused


def test_a_fix_for_flux_has_the_jobs_size(simulate):
    def fix(size):
        ranks = job([0, 0])
        for number, rank in enumerate(ranks):
            rank.variables = {"FLUX_TASK_RANK": number, "FLUX_JOB_SIZE": size, "FLUX_JOB_ID": "f1"}
        found = findings(simulate(Node("n", MACHINE, ranks)))
        return " ".join(each["fix"] for each in found.values())
    assert "-N 1 -n 2 --cores-per-task=1 -o cpu-affinity=per-task in place of --tasks" in fix(2)
    assert "--cores-per-task" not in fix(4)
