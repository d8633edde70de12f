"""Memory, kills and the clock."""
import sys

import pytest

import probes
from harness import document, findings, run, until
from sim import machines
from sim.machines import HASWELL, REFERENCE
from sim.nodes import Node, job
from sim.procroot import Root

MIB = 1 << 20


def limited(mib, hierarchy="", kills=lambda step: 0, node_kills=lambda step: 0, ends=10 ** 9):
    """Rank 1 has so many MiB in a job of 1,000 MiB."""
    ranks = job([0, 1], cgroup="/job/step", rss=1024)
    ranks[1].rss = lambda step: mib(step) * 1024
    for rank in ranks:
        rank.alive = range(ends)
    cgroup = f"{hierarchy}:/job"
    return Node("n1", REFERENCE, ranks, metrics={
        ("memory_limit", cgroup): 1000 * MIB, ("memory_anon", cgroup): lambda step: mib(step) * MIB,
        ("oom_kills", cgroup): kills, ("oom_kills", ""): node_kills})


@pytest.mark.parametrize("hierarchy", ["", "memory"])
@pytest.mark.parametrize("mib, intervals, words", [
    (lambda step: 920, 3,
     "920 MiB of the job's 1000 MiB of memory are in use; rank 1 has the most"),
    (lambda step: 50 * step, 13, "It grows by 50 MiB/s, which reaches the limit in 7s."),
    (lambda step: 300 + step, 300, "It grows by 1 MiB/s, which reaches the limit in 6m40s."),
    (lambda step: 850, 60, None),
    (lambda step: 100 if step < 9 else 800, 12, None),
    (lambda step: min(100 * step, 500), 60, None),
    (lambda step: 700 + step // 100, 300, None),
])
def test_memory_near_its_limit_or_growing_to_it(simulate, hierarchy, mib, intervals, words):
    path = simulate(limited(mib, hierarchy), intervals=intervals, runtimes=True)
    said = [each["message"] for each in document("summary", "-r", path)["findings"]]
    assert words in findings(path)["memory-limit"]["message"] if words else said == []


def test_a_full_node_is_a_limit_too(simulate):
    found = findings(simulate(Node("n1", REFERENCE, job([0]), available=1 << 19)))
    assert "of the node's 16 GiB" in found["memory-limit"]["message"]


def at_20(step):
    return int(step == 20)


def gone_at_20(step):
    return 0 if step < 20 else -1


@pytest.mark.parametrize("mib, kills, node_kills, is_found", [
    (lambda step: 49 * step, at_20, at_20, True),
    (lambda step: 20, at_20, at_20, True),  # in one burst
    (lambda step: 49 * step, gone_at_20, at_20, True),  # the cgroup has gone with the job
    (lambda step: 20, gone_at_20, at_20, False),  # a neighbour's
    (lambda step: 49 * step, lambda step: 0, at_20, False),  # likewise
    (lambda step: 49 * step, gone_at_20, lambda step: 0, False),
])
def test_a_kill_names_the_rank_after_the_job_has_gone(simulate, mib, kills, node_kills, is_found):
    path = simulate(limited(mib, "", kills, node_kills, ends=20), intervals=30, runtimes=True)
    kill = findings(path).get("oom-kill")
    assert (kill and
            (kill["job"], kill["ranks"], kill["nodes"])) == (("4714", "1",
                                                              ["n1"]) if is_found else None)
    text = run("summary", "-r", path).stdout
    assert ("[oom-kill] at 20s" in text, "more than 1000 MiB of memory"
            in text) == (is_found, is_found)


def test_a_kill_for_memory_is_the_verdict_while_other_ranks_still_run(simulate):
    node = limited(lambda step: 49 * step, kills=at_20)
    node.processes[1].alive, node.processes[1].signal = range(20), 9
    found = document("summary", "-r", simulate(node, intervals=24, runtimes=True))
    assert found["verdict"]["message"] == "The job ran out of memory on n1."
    assert "rank-died" not in [each["id"] for each in found["findings"]]


@pytest.mark.parametrize("kind", probes.KINDS)
@pytest.mark.parametrize("cgroup, files", [
    ("0::/job/step", {
        "job/memory.max": 1000 * MIB, "job/step/memory.max": "max",
        "job/memory.stat": f"anon {100 * MIB}\nfile {890 * MIB}\nshmem {10 * MIB}"}),
    ("4:memory:/job/step", {
        "memory/job/memory.limit_in_bytes": 1000 * MIB,
        "memory/job/step/memory.limit_in_bytes": 2**63 - 4096,
        "memory/job/memory.stat": f"rss 0\ntotal_cache {890 * MIB}\n"
                                  f"total_rss {100 * MIB}\ntotal_shmem {10 * MIB}"
    }), ])
def test_page_cache_that_fills_the_limit_is_no_alarm(tmp_path, kind, cgroup, files):
    root = Root(tmp_path / "root", machines.SMT)
    root.rank(0, 1, cgroup=cgroup + "\n")
    for path, text in files.items():
        root.write(f"sys/fs/cgroup/{path}", f"{text}\n")
    found = document("report", "--probe", probes.install(kind, tmp_path / "bin"), "-d", 0.1,
                     env=root.env)
    assert (found["jobs"][0]["memory"]["used"], found["jobs"][0]["memory"]["limit"]) == (110 * MIB,
                                                                                         1000 * MIB)
    assert "memory-limit" not in [each["id"] for each in found["findings"]]


@pytest.mark.parametrize("kind", probes.KINDS[:2])
@pytest.mark.parametrize("high, most, limit", [(4000, 5000, 4000), (4000, "max", 4000),
                                               (5000, 4000, 4000), (4000, 4000, 4000)])
def test_the_limit_is_the_lower_of_high_and_max(tmp_path, kind, high, most, limit):
    root = Root(tmp_path / "root", machines.SMT)
    root.rank(0, 1, cgroup="0::/job/step\n")
    for name, text in {"high": high * MIB, "max": most if most == "max" else most * MIB,
                       "stat": f"anon {3990 * MIB}"}.items():
        root.write(f"sys/fs/cgroup/job/memory.{name}", f"{text}\n")
    found = document("report", "--probe", probes.install(kind, tmp_path / "bin"), "-d", 0.1,
                     env=root.env)
    assert found["jobs"][0]["memory"]["limit"] == limit * MIB
    (finding,) = [each for each in found["findings"] if each["id"] == "memory-limit"]
    assert ("memory.high" in finding["fix"]) == (high != most and high == limit)


@pytest.mark.parametrize("mib, throttles, is_found", [(800, 9, True), (800, 0, False),
                                                      (100, 9, False)])  # the last is page cache
def test_throttling_at_memory_high_is_proof(simulate, mib, throttles, is_found):
    node = Node("n1", REFERENCE, job([0], cgroup="/job"), metrics={
        ("memory_high", ":/job"): 1000 * MIB, ("memory_anon", ":/job"): mib * MIB,
        ("memory_throttles", ":/job"): throttles})
    fixes = [each["fix"] for each in findings(simulate(node, runtimes=True)).values()]
    assert ["is slowing the job down" in fix for fix in fixes] == [True] * is_found


def test_a_real_ranks_peak_and_writes_are_read(spawn):
    program = ("import os, time\nb = b'x' * 2 ** 27\ndel b\nfd = os.open('/dev/null', 1)\n"
               "while 1: os.write(fd, bytes(2 ** 20)), time.sleep(0.01)")
    pid = spawn(sys.executable, "-c", program,
                env={"OMPI_COMM_WORLD_RANK": 0, "OMPI_COMM_WORLD_SIZE": 1,
                     "PMIX_NAMESPACE": "io"}).pid

    def writing():
        ranks = [rank for each in document("report", "-d", 0.3)["jobs"] for rank in each["ranks"]]
        return [
            rank for rank in ranks
            if rank["pid"] == pid and (rank["written"] or 0) > MIB and not rank["read"]
            and rank["memory_peak"] > 2 ** 27]
    (rank,) = until(writing)
    assert rank["memory"] < 2 ** 27 and rank["memory_peak"] < 2 ** 28
    assert rank["written"] <= 110 * MIB


@pytest.mark.parametrize("last, slow", [
    ({"clock": 2400}, 20),
    ({"clock": 2700}, None),
    ({"clock": 2000, "machine": REFERENCE}, None),
    ({"clock": 2400, "cores": 2}, None),
    ({"clock": 3000, "metrics": {("hot_ms", "cpu0"): 400}}, "hot"), ])
def test_a_slow_node_among_equals(simulate, last, slow):
    def node(n, machine=HASWELL, cores=8, **more):
        return Node(f"n{n}", machine, job(range(cores), 8 * n), **more)

    found = findings(simulate(node(0, clock=3000), node(1, clock=3000),
                              node(2, **last))).get("slow-clock")
    assert (found and (found["nodes"], found["value"] or "hot")) == (slow and (["n2"], slow))
