"""The front end's costs: over real sshd, and on the streams of simulated nodes."""
import contextlib
import pathlib
import statistics
import subprocess
import tempfile

import harness
from bench import probe, streams
from bench.costs import cost, medians
from bench.figures import Figure
from sim.nodes import Process, Thread, job

HOSTS, NAMES = 256, 1000
FULL_HISTORY, PARSED = 200, 60  # intervals
# Each login is a node of its own, which sees none of the others' processes.
DISTINCT = ("ForceCommand RANKTOP_PROBE_BOOT_ID=$$ exec unshare --map-root-user --pid --fork "
            '--mount-proc sh -c "$SSH_ORIGINAL_COMMAND"')


def ssh_child_megabytes(nodes):
    """The proportional share, since the children have their libraries in common."""
    children = [
        subprocess.Popen(
            ["ssh", *nodes.options, "n001", "echo; cat"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        for _ in range(64)
    ]
    for child in children:
        child.stdout.readline()
    kib = [
        int(line.split()[1])
        for child in children
        for line in open(f"/proc/{child.pid}/smaps_rollup")
        if line.startswith("Pss:")
    ]
    for child in children:
        child.communicate()
    return statistics.mean(kib) * 1024 / 1e6


def over_ssh(build, nodes):
    hosts = f"n[001-{HOSTS}]"
    states = harness.document("report", *nodes.options, "-w", hosts, "-d", 0.2, "--timeout", 60)
    assert not any(node["same_as"] for node in states["nodes"])
    ours, pdsh = medians(
        lambda: cost(
            [build / "ranktop", "report", *nodes.options, "-w", hosts, "-d", 0.2, "--timeout", 60]
        ),
        lambda: cost(
            ["pdsh", "-R", "ssh", "-w", hosts, "true"], PDSH_SSH_ARGS_APPEND=f"-F {nodes.config}"
        ),
    )
    yield Figure(f"Front-end CPU, report of {HOSTS} hosts / pdsh", ours[0], pdsh[0], "s", 1 / 4)
    yield Figure("Wall time of that report / pdsh", ours[1], pdsh[1], "s", 1)


def many_names(build, nodes):
    nodes.add("m????", settings="KexAlgorithms curve25519-sha256")
    with contextlib.ExitStack() as stack:
        stat = probe.start(stack, build / "ranktop", "stat", *nodes.options, "-w",
                           f"m[0001-{NAMES}]", "--timeout", 60, "--csv", 1, 10,
                           stdout=subprocess.PIPE)
        times = [stat.stdout.readline().split(b",")[0] for _ in range(1 + 5 * NAMES)][1:]
        running = sum(pathlib.Path(f"/proc/{pid}/comm").read_text() == "ranktop-probe\n"
                      for pid in probe.below(nodes.servers["m????"].pid))
    yield Figure(f"Probes for {NAMES:,} names of one node / 1", running, 1, "", 1)
    yield Figure("Its names / its rows in an interval", NAMES, times.count(times[2 * NAMES]), "", 1)


def by_node_count(tools, folder, ssh_megabytes):
    def stream(count, intervals, packs=True):
        return streams.write(folder / f"{count}-{intervals}-{packs}.rt",
                             streams.full_nodes(count, packs), intervals)

    def parse_plain(intervals):
        path = stream(1000, intervals, packs=False)
        return lambda: cost([tools / "parse_only", path])

    def view(path):
        return cost([tools / "drive", "show", "-r", path])

    def frame(path):
        return float(harness.run("132x43 time", "-r", path, program=tools / "drive").stdout) * 1e6

    short, long = stream(1000, 3), stream(1000, FULL_HISTORY)
    small, whole, few, more = medians(lambda: view(short), lambda: view(long), parse_plain(3),
                                      parse_plain(PARSED))
    yield Figure("Front-end CPU per sample / only parsing it",
                 1000 * (whole[0] - small[0]) / (FULL_HISTORY - 3),
                 1000 * (more[0] - few[0]) / (PARSED - 3), "us", 0.3)
    yield Figure("Front-end memory, 1,000 nodes / ssh children", whole[2], 1000 * ssh_megabytes,
                 "MB", 1 / 4)
    huge = stream(10000, 3)
    (large,) = medians(lambda: view(huge))
    yield Figure("CPU, 10,000 nodes / 1,000", large[0], small[0], "s", 11)
    yield Figure("Memory, 10,000 nodes / 1,000", large[2], small[2], "MB", 11)
    yield Figure("A frame after a key, 10,000 nodes / 100", frame(huge), frame(stream(100, 3)),
                 "us", 2)


def with_a_start_in_every_interval(processes):
    """1,000 nodes, of which the last has these processes too."""
    nodes = streams.full_nodes(999)
    size = 1000 * streams.RANKS
    last = streams.full_node("starts", size)
    last.processes = job(range(streams.RANKS), size - streams.RANKS, size, mpi=0.2)
    last.processes += processes
    return [*nodes, last]


def with_workers():
    """A third of the ranks, so as many processes. A rank's two workers take turns."""
    model = streams.full_node("model", streams.ANY_SIZE, ranks=streams.RANKS // 3, libraries=[])
    for rank in list(model.processes):
        for turn in 0, 1:
            model.processes.append(Process(
                rank.pid + 1000 * (turn + 1), str(int(rank.mask) + 64), parent=rank.pid,
                variables=rank.variables, flags=0x40,
                threads=[Thread(demand=lambda step, turn=turn: float(step % 2 == turn))]))
    return streams.Copies(model, 1000).nodes


def analysis(tools, folder):
    def timed(name, nodes):
        path = streams.write(folder / f"{name}.rt", nodes, 20)
        return lambda: [1000 * float(harness.run("analyses", "-r", path, "--at", 5,
                                                 program=tools / "drive").stdout)]

    steps = range(1, 21)
    cases = {
        "a process starts on one": [Process(100 + n, "200", "other", alive=range(n, n + 2))
                                    for n in steps],
        "a rank starts on one": [job([128 + n], 10 ** 6 + n, 1000 * streams.RANKS, pid=30000 + n,
                                     alive=range(n, 99), mpi=0.2)[0] for n in steps],
    }
    runs = {name: timed(name, with_a_start_in_every_interval(processes))
            for name, processes in cases.items()}
    runs["ranks have workers"] = timed("workers", with_workers())
    (steady,), *others = medians(timed("steady", streams.full_nodes(1000)), *runs.values())
    for name, (ms,) in zip(runs, others):
        yield Figure(f"Analysis of 1,000 nodes, {name} / steady", ms, steady, "ms", 1.5)


def one_rank_jobs(tools, folder):
    def view(name, apart):
        model = streams.full_node("model", streams.ANY_SIZE)
        path = streams.write(folder / name, streams.Copies(model, 400, apart).nodes, 30)
        return lambda: cost([tools / "drive", "show", "-r", path])

    apart, together = medians(view("apart.rt", True), view("together.rt", False))
    yield Figure("CPU, 51,200 one-rank jobs / one job", apart[0], together[0], "s", 2)


def figures(build):
    (sample,) = streams.Copies(streams.full_node("model", streams.ANY_SIZE), 1).said[-1]
    yield Figure("A sample of 128 ranks on the wire / 3 kB", len(sample), 3000, "B", 1)
    with tempfile.TemporaryDirectory() as name:
        folder, tools = pathlib.Path(name), build / "obj/tests/tools"
        with contextlib.closing(harness.Nodes(folder / "ssh")) as nodes:
            nodes.add("n???", settings=f"KexAlgorithms curve25519-sha256\n{DISTINCT}")
            yield from over_ssh(build, nodes)
            ssh_megabytes = ssh_child_megabytes(nodes)
            yield from many_names(build, nodes)
        yield from analysis(tools, folder)
        yield from one_rank_jobs(tools, folder)
        yield from by_node_count(tools, folder, ssh_megabytes)
