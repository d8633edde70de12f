"""The cluster of `ranktop demo`: python3 -m sim.demo FILE."""
import sys

from . import recording
from .machines import EPYC, HASWELL, REFERENCE, SKYLAKE, cpu_list, regular
from .nodes import Node, Process, Thread, job, open_mpi

INTERVALS = 60


def phases(step):
    """A solver that writes a checkpoint every 20 seconds."""
    return 0.25 if step % 20 in (17, 18, 19) else 1.0


def fabric(step):
    words = 6 * 10**8 if phases(step) == 1 else 10**6
    return words, words, 10**5, 10**5 if phases(step) == 1 else 9 * 10**7


def epyc(index):
    masks = list(range(128))
    if index == 2:
        masks[43] = 42
    ranks = job(masks, 128 * index, 512, job="4711", threads=[Thread(demand=phases)])
    if index == 3:
        for rank in ranks[80:88]:
            rank.threads = [Thread(demand=0.45)]
    return Node(f"epyc{index + 1:02}", EPYC, ranks, 128, jitter=0.03, traffic=fabric)


def skylake(index):
    """Two of them run a hybrid job. The third has SMT on by mistake."""
    if index == 2:
        return Node("sky03", SKYLAKE.but(cores=regular(2, 20, smt=2).cores), slots=40)
    threads = [Thread()] + [Thread(demand=lambda step: 0.8 if step % 10 else 0.1)] * 4
    masks = [cpu_list(range(first, first + 5)) for first in range(0, 40, 5)]
    return Node(
        f"sky{index + 1:02}",
        SKYLAKE,
        job(masks, 8 * index, 16, job="4712", name="climate", threads=threads),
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
        Node(name, REFERENCE, job(masks, job=number, name="daxpy"), 8, jitter=0.06)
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


if __name__ == "__main__":
    recording.write(sys.argv[1], nodes(), INTERVALS, front_end=SKYLAKE, label="DEMO", level=9)
