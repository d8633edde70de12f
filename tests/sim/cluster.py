"""A cluster with many jobs and faults: python3 -m sim.cluster FILE."""
import sys

from . import devices, recording
from .machines import EPYC, HASWELL, REFERENCE, SKYLAKE, cpu_list, regular
from .nodes import Node, Process, Stack, Thread, job, open_mpi

INTERVALS = 60


def phases(step):
    """A solver that writes a checkpoint every 20 seconds."""
    return 0.25 if step % 20 in (17, 18, 19) else 1.0


def fabric(step):
    words = 6 * 10**8 if phases(step) == 1 else 10**6
    return words, words, 10**5, 10**5 if phases(step) == 1 else 9 * 10**7


def once(mpi, frames, place):
    """A rank's stacks, as if somebody had looked at the start."""
    outer = frames.rpartition(" > ")[0]
    stacks = [Stack(frames, place, share=1 - mpi),
              Stack(f"{outer} > MPI_Allreduce", "step.c:58", share=mpi)]
    return lambda step: [stack for stack in stacks if stack.share and step == 1]


def uneven():
    """All ranks wait for one."""
    ranks = job(range(128), job="4716", name="particles", mpi=0.7,
                stacks=once(0.7, "main > advance > push", "push.c:40"))
    ranks[77].mpi, ranks[77].stacks = 0, once(0, "main > advance > push", "push.c:40")
    return Node("epyc05", EPYC, ranks, 128, jitter=0.01)


def hung():
    """One rank is blocked on a file."""
    waits = Stack("main > solve > MPI_Allreduce", "solve.f90:214")
    writes = Stack("main > write_output > write", "output.f90:88", "write", "/scratch/out.h5")
    ranks = job(range(24), job="4717", name="ocean", mpi=1, stacks=lambda step: [waits] *
                (step > 10))
    ranks[3].threads = [Thread(demand=0, wait="file")]
    ranks[3].stacks = lambda step: [writes] * (step > 10)
    ranks[3].party = "file", "write", "/scratch/out.h5", 0, ""
    return Node("has03", HASWELL, ranks, 24)


def gpu_node():
    """Each rank has the GPU of its own number, which is the farthest."""
    machine, attached = devices.POLARIS
    ranks = job([cpu_list(range(8 * n, 8 * n + 8)) for n in range(4)], job="4718", name="train",
                stacks=once(0, "main > step > cuStreamSynchronize", "train.cu:64"))
    for number, rank in enumerate(ranks):
        rank.gpu = number
    return Node("gpu01", machine, ranks, 32, jitter=0.02, devices=attached)


def epyc(index):
    masks = list(range(128))
    if index == 2:
        masks[43] = 42
    ranks = job(masks, 128 * index, 512, job="4711", mpi=0.05,
                threads=[Thread(demand=phases, wait="file")],
                party=("file", "write", "/scratch/checkpoint.h5", 0, ""),
                stacks=once(0.05, "main > step > smooth", "smooth.c:112"))
    if index == 3:
        for rank in ranks[80:88]:
            rank.threads = [Thread(demand=0.45, wait="file")]
    return Node(f"epyc{index + 1:02}", EPYC, ranks, 128, jitter=0.03, traffic=fabric)


def skylake(index):
    """Two of them run a hybrid job. The third has SMT on by mistake."""
    if index == 2:
        return Node("sky03", SKYLAKE.but(cores=regular(2, 20, smt=2).cores), slots=40)
    worker = Thread(demand=lambda step: 0.95 if step % 10 else 0.6, wait="lock")
    threads = [Thread()] + [worker] * 4
    masks = [cpu_list(range(first, first + 5)) for first in range(0, 40, 5)]
    return Node(
        f"sky{index + 1:02}",
        SKYLAKE,
        job(masks, 8 * index, 16, job="4712", name="climate", threads=threads, mpi=0.1,
            openmp=0.15, stacks=once(0.1, "MAIN > dynamics::advect", "advect.f90:73")),
        40,
        jitter=0.1,
        traffic=fabric,
    )


def roaming():
    ranks = [
        open_mpi(
            n,
            6,
            "0-23",
            job="4713",
            name="montecarlo",
            stacks=once(0, "main > walk", "walk.c:31"),
            threads=[
                Thread(
                    cpu=lambda step, n=n: (4 * n + step // (5 + 3 * n) % 3 + step // 11 * 12) % 24
                )
            ],
        )
        for n in range(6)
    ]
    backup = Process(
        911, "0-23", name="gzip", uid=0, readable=False, threads=[Thread(demand=0.7, cpu=23)]
    )
    return Node(
        "has01", HASWELL, ranks + [backup], 24, jitter=0.05, traffic=(0, 0, 10**5, 10**5)
    )


def nodes():
    small = [
        Node(name, REFERENCE, job(masks, job=number, name="daxpy",
                                  stacks=once(0, "main > daxpy", "daxpy.c:9")), 8, jitter=0.06)
        for name, number, masks in [
            ("old01", "4714", [0, 1, 2, 3, 4]),
            ("old02", "4715", [0, 4, 2, 6, 1]),
        ]
    ]
    return (
        small
        + [epyc(i) for i in range(4)]
        + [skylake(i) for i in range(3)]
        + [roaming()]
        + [Node("has02", HASWELL, slots=24)]
    )


def sampled_nodes():
    found = sorted(nodes() + [uneven(), hung(), gpu_node()],
                   key=lambda node: "oeshg".index(node.name[0]))
    for node in found:
        node.samples = node.waits = True
    return found


if __name__ == "__main__":
    recording.write(sys.argv[1], sampled_nodes(), INTERVALS, front_end=SKYLAKE, label="DEMO",
                    level=9)
