"""Recordings of many simulated nodes. Simulating each is too slow, so they copy a model node."""
import re

from sim import recording
from sim.machines import EPYC
from sim.nodes import Node, job

RANKS, VARIANTS = 128, 16
ANY_SIZE = 999999999
CGROUP = "/slurm/job_4714"


def full_node(name, size, machine=EPYC, ranks=RANKS, packs=True, **details):
    """Its ranks are sampled, and its cgroup has a limit on memory."""
    memory = {("memory_limit", f":{CGROUP}"): machine.gib << 29,
              ("memory_anon", f":{CGROUP}"): lambda step: (1 << 30) + step % 7 * 4096}
    return Node(name, machine, job(range(ranks), 0, size, mpi=0.2, cgroup=CGROUP, **details),
                jitter=0.03, samples=True, metrics=memory, packs=packs)


class Copies:
    """Nodes that say what the model said, each with rank numbers of its own."""

    def __init__(self, model, count, one_rank_jobs=False):
        self.model, self.count, self.one_rank_jobs = model, count, one_rank_jobs
        self.ranks = len({p.variables.get("OMPI_COMM_WORLD_RANK") for p in model.processes})
        self.said = [list(model.sample(step, 1000)) for step in range(2 + VARIANTS)]
        self.nodes = [Copy(self, index) for index in range(count)]

    def start(self, index):
        def renumber(match):
            number = index * self.ranks + int(match[1])
            if self.one_rank_jobs:
                return f'RANK=0",{match[2]}'.replace("=4714", f"={number + 1}")
            return f'RANK={number}",{match[2]}'

        size = str(1 if self.one_rank_jobs else self.count * self.ranks)
        return [re.sub(r'RANK=(\d+)",([^]]*)', renumber, text).replace(str(ANY_SIZE), size)
                for text in self.said[0]]


class Copy(Node):
    def __init__(self, copies, index):
        super().__init__(f"n{index:05}", copies.model.machine, samples=True)
        self.copies, self.index = copies, index

    def sample(self, step, interval_ms, whole=False):
        if step < 2:
            return self.copies.said[1] if step else self.copies.start(self.index)
        return self.copies.said[2 + (step + self.index) % VARIANTS]


def write(path, nodes, intervals):
    return recording.write(path, nodes, intervals, level=1, runtimes=True)


def full_nodes(count, packs=True):
    return Copies(full_node("model", ANY_SIZE, packs=packs), count).nodes
