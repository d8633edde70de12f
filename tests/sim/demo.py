"""The job of `ranktop demo`: python3 -m sim.demo FILE."""
import sys

from . import recording
from .machines import EPYC
from .nodes import Node, Stack, job

INTERVALS, NODES, RANKS = 60, 4, 128


def stacks(mpi):
    both = [Stack("main > step > smooth", "smooth.c:112", share=1 - mpi),
            Stack("main > step > MPI_Allreduce", "step.c:58", share=mpi)]
    return lambda step: both if step % 10 == 1 else []


def node(index):
    """Two ranks of the third node are on one core, so all others wait half of the time."""
    masks = list(range(RANKS))
    if index == 2:
        masks[43] = 42
    ranks = job(masks, RANKS * index, RANKS * NODES, mpi=0.47, stacks=stacks(0.47),
                variables={"SLURM_JOB_ID": "4711"}, cpusets=["0-255"])
    if index == 2:
        for rank in ranks[42:44]:
            rank.mpi, rank.stacks = 0.02, stacks(0.02)
    return Node(f"epyc{index + 1:02}", EPYC, ranks, 2 * RANKS, jitter=0.01, samples=True,
                waits=True, traffic=(3 * 10**8, 3 * 10**8, 10**5, 10**5))


if __name__ == "__main__":
    recording.write(sys.argv[1], [node(index) for index in range(NODES)], INTERVALS,
                    front_end=EPYC, label="DEMO", scheduler="slurm", job="4711", level=9,
                    runtimes=True,
                    more_header={"job_name": "relax", "job_elapsed": 7800, "job_limit": 43200})
