"""A simulated node: a machine, its processes, and the messages that its probe would send."""
import json
import random
from dataclasses import dataclass, field

from . import devices as sim_devices, packing
from .machines import cpu_list, parse_list

MPI = "/opt/mpi/lib/libmpi.so.40"
UPTIME = 8_640_000
WAITS = ["file", "pipe-read", "pipe-write", "network", "lock", "gpu", "timer", "child", "other"]
FORKED = 0x40  # of a process's flags: it has not called exec since its fork


@dataclass
class Thread:
    mask: str = None  # the process's
    demand: object = 1.0  # the share of a PU that it wants, or a function of the interval's number
    cpu: object = None  # where it runs, likewise; None picks the emptiest PU of its mask
    wait: str = "other"  # what it waits for in the rest of its time: one of WAITS


@dataclass
class Stack:
    frames: str  # "main > solve"
    place: str = ""
    call: str = ""
    file: str = ""
    share: float = 1.0


@dataclass
class Process:
    pid: int
    mask: str = None  # None: only an ancestor
    name: str = "solver"
    program: str = None
    parent: int = 1
    variables: dict = field(default_factory=dict)
    options: list = field(default_factory=list)
    libraries: list = field(default_factory=list)
    threads: list = field(default_factory=lambda: [Thread()])
    cgroup: str = "/"
    cpusets: list = field(default_factory=list)
    memory: dict = None  # KiB by NUMA node
    rss: object = 1 << 20  # KiB, or a function of the interval's number
    gpu: int = None  # the index of the device that it uses
    uid: int = 1000
    gid: int = 1000
    readable: bool = True
    flags: int = 0
    tty: bool = False
    operands: int = 1
    stopped: bool = False
    quota: float = 1.0  # the most of a PU that each thread gets
    mpi: object = 0.0  # the share of its CPU time in MPI, or a function of the interval's number
    openmp: float = 0.0
    does_io: bool = False
    wakes: bool = False  # though it uses no CPU time to speak of
    party: object = None  # (wait, call, file, the other's pid, its name), or a function likewise
    signal: int = 0  # that ends it
    ending: dict = field(default_factory=dict)  # more of its `gone`: status, when, ago
    stacks: object = ()  # of Stack, or a function of the interval's number
    start: int = UPTIME - 60_000
    alive: range = range(10 ** 9)  # in these intervals


def open_mpi(number, size, mask, job="4714", pid=None, variables=None, **details):
    """A rank as Open MPI 4 starts it."""
    details.setdefault("libraries", [MPI])
    return Process(pid or 20000 + number % 10000, mask, variables={
        "OMPI_COMM_WORLD_RANK": number, "OMPI_COMM_WORLD_SIZE": size, "PMIX_NAMESPACE": job,
        "OMPI_MCA_ess_base_jobid": job, **(variables or {})}, **details)


def job(masks, first=0, size=None, **details):
    return [open_mpi(first + i, size or len(masks), str(mask), **details)
            for i, mask in enumerate(masks)]


def line(kind, /, **fields):
    return json.dumps({"t": kind, **fields}, separators=(",", ":"))


def rows(items, packs=False):
    items = list(items)
    if packs and len(items) >= packing.MIN_ROWS:
        return packing.packed(items)
    return "".join(" ".join(map(str, row)) + ";" for row in items)


def at(value, step):
    return value(step) if callable(value) else value


class Node:
    def __init__(self, name, machine, processes=(), slots=1, down=None, lost_at=None,
                 identity=None, jitter=0, traffic=(-1, -1, -1, -1), unnamed=None, metrics=None,
                 facts=None, samples=False, unsampled=None, available=None, clock=None, devices=(),
                 away=None, hello_at=None, waits=False, packs=False):
        """`down` is why it is never reached; `unnamed` is load by PU that no process explains;
        `metrics` has the readings by name and instance. `unsampled` is why sampling fails.
        The connection is lost in the first interval of the pair `away`, and made again in the
        second. The probe says hello again at the end of the interval `hello_at`. Without
        `waits` it is the probe of a release that did not tell what threads wait for."""
        self.waits, self.packs = waits, packs
        self.away, self.hello_at = away, hello_at
        self.samples, self.unsampled = samples, unsampled
        self.devices = devices
        self.available, self.clock = available, clock  # KiB and MHz
        self.name, self.machine, self.processes = name, machine, list(processes)
        self.slots, self.down, self.lost_at = slots, down, lost_at
        self.identity, self.jitter = identity or f"boot-{name}.1", jitter
        self.traffic, self.unnamed, self.metrics = traffic, unnamed or {}, metrics or {}
        self.random, self.sent = random.Random(name), set()
        self.pus, self.facts = machine.pus, facts or {}

    def _device_facts(self):
        pairs = sim_devices.facts(self.machine, self.devices)
        return {"devices": [text for pair in pairs for text in pair]} if pairs else {}

    def hello(self, fingerprint, again=0):
        facts = [text for pair in {**self.machine.facts(), **self.facts}.items() for text in pair]
        return line("hello", version=1, probe="native", again=again, id=self.identity, uid=1000,
                    gid=1000,
                    fingerprint=fingerprint, machine="x86_64", kernel="5.14.0", facts=facts,
                    **self._device_facts(),
                    capabilities=["metrics"] + ["sampling"] * self.samples
                    + ["clock"] * bool(self.clock) + ["waits"] * self.waits)

    def files(self):
        return line("files", files=[text for pair in self.machine.files().items() for text in pair],
                    fingerprint=self.machine.fingerprint(), machine="x86_64")

    def _describe(self, p):
        yield line(
            "process", pid=p.pid, parent=p.parent, start=p.start, flags=p.flags, tty=int(p.tty),
            uid=p.uid, name=p.name[:15], program=p.program or p.name, readable=int(p.readable),
            variables=[f"{k}={v}" for k, v in p.variables.items()], options=p.options,
            operands=p.operands, cgroup=p.cgroup, cpusets=p.cpusets, gid=p.gid,
            cgroups=[f"{hierarchy}:{p.cgroup.rstrip('/')}"
                     for hierarchy in ("", "cpu", "memory")], libraries=p.libraries)
        if p.mask is not None:
            yield line("threads", pid=p.pid, threads=[
                text for i, t in enumerate(p.threads)
                for text in (str(p.pid + i * 100000), p.name[:15], t.mask or p.mask)])
        if p.memory:
            yield line("memory", pid=p.pid, numa=rows(p.memory.items()))

    def _schedule(self, processes, step):
        """Put each thread on a PU. Those that share one get equal parts, and wait for the rest."""
        wanted = {pu: self.unnamed.get(pu, 0) for pu in self.pus}
        placed = []
        for p in processes:
            for i, thread in enumerate(p.threads):
                demand = 0 if p.stopped else at(thread.demand, step)
                demand *= 1 - self.jitter * self.random.random()
                pu = at(thread.cpu, step)
                if pu is None:
                    pu = min((pu for pu in parse_list(thread.mask or p.mask) if pu in wanted),
                             key=wanted.get)
                wanted[pu] += min(demand, p.quota)
                placed.append((p, i, pu, demand))
        return wanted, placed

    def _sampled(self, processes, threads):
        """What sampling adds. Ten samples a second are drawn, or with no jitter dealt."""
        found = []
        for p, mpi in processes:
            ticks = 0 if self.unsampled else sum(max(t[2], 0) for t in threads if t[0] == p.pid)
            shares = (1 - mpi - p.openmp, mpi, p.openmp)
            counts = [round(share * ticks / 10) for share in shares]
            if self.jitter:
                drawn = self.random.choices(range(3), shares, k=round(ticks / 10))
                counts = [drawn.count(kind) for kind in range(3)]
            found.append((p.pid, *counts, 0, 0, 0, ticks, 0, int(p.does_io),
                          int(p.wakes or ticks > 0)))
        return {"samples": rows(found, self.packs),
                **({"unsampled": self.unsampled} if self.unsampled else {})}

    def sample(self, step, interval_ms, whole=False):
        """The messages of one interval. A probe's first has no figures."""
        is_first = not step or bool(self.away) and step == self.away[1]
        if is_first:
            self.sent = set()
        alive = [p for p in self.processes if step in p.alive]
        for pid in sorted(self.sent - {p.pid for p in alive}):
            p = next(p for p in self.processes if p.pid == pid)
            yield line("gone", pid=pid, **({"signal": p.signal} if p.signal else {}), **p.ending)
        new = {p.pid for p in alive} - self.sent
        for p in alive:
            if whole or p.pid in new:
                yield from self._describe(p)
        self.sent = {p.pid for p in alive}
        ticks = 0 if is_first else interval_ms // 10
        watched = [p for p in alive if p.mask is not None]
        wanted, placed = self._schedule(watched, step)
        threads = []
        for p, i, pu, demand in placed:
            ran = round(ticks * min(demand, p.quota) / max(wanted[pu], 1))
            figures = (-1, -1) if p.pid in new else (ran, round(ticks * demand) - ran)
            if demand or whole or p.pid in new or step - 1 not in p.alive or step == 1:
                threads.append((p.pid, i * 100000, *figures, pu, int(p.stopped)))
        pus = []
        for pu in self.pus:
            busy = round(ticks * min(wanted[pu], 1))
            system = min(busy, self.random.randrange(3)) if self.jitter else 0
            pus.append((busy - system, system, 0, 0, ticks - busy))
        for p in watched:
            if p.party and (callable(p.party) or whole or p.pid in new):
                wait, call, file, other, name = at(p.party, step)
                yield line("wait", pid=p.pid, kind=WAITS.index(wait), has_lasted=0, call=call,
                           file=file, other=other, other_name=name)
            for stack in () if is_first else at(p.stacks, step):
                yield line("frames", pid=p.pid, ms=round(interval_ms * stack.share),
                           frames=stack.frames.split(" > "), place=stack.place, call=stack.call,
                           file=stack.file)
        with_mpi = [(p, at(p.mpi, step)) for p in watched if MPI in p.libraries or p.openmp]
        optional = self._sampled(with_mpi, threads) if self.samples else {}
        if self.waits:
            optional["waits"] = rows(
                [(p.pid, i * 100000, int(demand > 0 or p.wakes), 0,
                  *(int(wait == p.threads[i].wait) for wait in WAITS))
                 for p, i, _, demand in placed], self.packs)
        of_gpus, gpu_metrics = sim_devices.sample_fields(self.devices, watched, step)
        if self.devices:
            optional.update(of_gpus, **(self._device_facts() if step % 30 == 1 else {}))
        if self.clock and not is_first:
            optional["clock"] = rows([[self.clock * 1000]] * 8)
        metrics = [text for key, value in self.metrics.items()
                   for text in (*key, str(at(value, step)))]
        kib = self.machine.gib << 20
        available = at(self.available, step) or max(kib - (len(watched) << 20), kib // 2)
        load = round(100 * sum(wanted.values()))
        node = (UPTIME + step * interval_ms // 10, kib, available, load, load, load,
                *at(self.traffic, step))
        rss = [(p.pid, at(p.rss, step)) for p in watched
               if whole or p.pid in new or callable(p.rss)]
        yield line("sample", ms=0 if is_first else interval_ms, cost=-1, online=cpu_list(self.pus),
                   pus=rows(pus, self.packs), threads=rows(threads, self.packs), **optional,
                   metrics=metrics + gpu_metrics, node=rows([node]), rss=rows(rss, self.packs))
