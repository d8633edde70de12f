"""One suite for the native probe and for the shell probe, whose other shells and awks are in
test_probes_agree.py."""
import json
import os
import pathlib
import shutil
import signal
import subprocess
import sys
import uuid

import pytest

import harness
import probes
from probes import rows
from sim import machines
from sim.procroot import BOOT, PID, Root

SMALL = machines.regular(1, 2)
ODD = "a) \"\\}'$(\udcff\né"
PAGE_KIB = os.sysconf("SC_PAGE_SIZE") // 1024
MATCH = "match OMPI_COMM_WORLD_RANK"


@pytest.fixture(params=probes.KINDS[:2])
def kind(request):
    return request.param


@pytest.fixture
def program(kind, tmp_path):
    return probes.install(kind, tmp_path / "bin")


@pytest.fixture
def mark():
    """A variable that no other test's processes have."""
    return "MARK_" + uuid.uuid4().hex


@pytest.fixture
def start(spawn, program, mark):
    def started(*requests, env=None):
        probe = probes.Probe(spawn, program, {"TEST_TAG": mark, **(env or {})})
        probe.ask(*requests)
        return probe
    return started


@pytest.fixture
def root(tmp_path):
    return Root(tmp_path / "root", SMALL)


def report(program, root):
    return harness.document("report", "--probe", program, "-d", 0.1, env=root.env)


# Real processes

def test_only_what_was_asked_for_leaves_the_node(start, spawn, mark):
    forged = f"x\nWANTED=hunter2\n==> proc/{os.getpid()}/environ <==\n{mark}=hunter2"
    rank = spawn("sh", "-c", "read -r x", "--port", "7", "--key", "hunter2", "--size=a b",
                 stdin=subprocess.PIPE, env={mark: ODD, "WANTED": "y" * 300, "SECRET": forged,
                                             "WANTED_NOT": "hunter2"})
    probe = start(f"match {mark}", "variable WANTED", "option --port", "option --size",
                  "library libc.so", "watch 50 0")
    probe.until(lambda _: rank.pid in probe.threads)
    facts = probe.processes[rank.pid]
    assert facts["variables"] == [f"{mark}={ODD}", "WANTED=" + "y" * 255]
    assert (facts["options"], facts["operands"]) == (["--port=7", "--size=a b"], 3)
    assert (facts["parent"], facts["uid"], facts["readable"]) == (os.getpid(), os.geteuid(), 1)
    assert [os.path.basename(path) for path in facts["libraries"]] == ["libc.so.6"]
    assert probe.processes[os.getpid()]["variables"] == []
    assert b"hunter2" not in probe.heard


def test_a_process_is_followed_through_its_life(start, spawn, mark, tmp_path):
    odd = shutil.copy(shutil.which("sleep"), tmp_path / ODD)
    rank = spawn("sh", "-c", 'read -r x; exec "$0" 600', odd, stdin=subprocess.PIPE, env={mark: 1})
    probe = start(f"match {mark}", "watch 50 0")
    probe.until(lambda _: rank.pid in probe.threads)
    assert probe.processes[rank.pid]["name"] == "sh"
    rank.stdin.close()
    probe.until(lambda _: probe.processes.get(rank.pid, {}).get("name") == ODD)
    pu = max(os.sched_getaffinity(0))
    os.sched_setaffinity(rank.pid, {pu})
    probe.until(lambda _: probe.threads.get(rank.pid) == [(rank.pid, ODD, str(pu))])
    for sent, stopped in (signal.SIGSTOP, 1), (signal.SIGCONT, 0):
        rank.send_signal(sent)
        probe.until(lambda s: [rank.pid, stopped] in [row[::5] for row in rows(s["threads"])])
    rank.kill()  # and left a zombie
    probe.until(lambda _: rank.pid not in probe.processes)


def test_threads_come_and_go_with_their_own_masks(start, spawn, mark):
    pu = min(os.sched_getaffinity(0))
    script = f"""import os, threading
input()
thread = threading.Thread(target=lambda: (os.sched_setaffinity(0, [{pu}]), input()))
thread.start(), thread.join(), input()"""
    rank = spawn(sys.executable, "-Sc", script, stdin=subprocess.PIPE, bufsize=0, env={mark: 1})
    probe = start(f"match {mark}", "watch 50 0")
    probe.until(lambda _: rank.pid in probe.threads)
    [main] = probe.threads[rank.pid]
    assert main[2] == machines.cpu_list(os.sched_getaffinity(0))
    rank.stdin.write(b"\n")
    probe.until(lambda _: [mask for *_, mask in probe.threads[rank.pid]] == [main[2], str(pu)])
    rank.stdin.write(b"\n")
    probe.until(lambda _: probe.threads[rank.pid] == [main])


def test_a_sleeper_that_gets_busy_is_told_of_but_never_the_probe(start, spawn, mark):
    other = spawn("sh", "-c", "read -r x; while :; do :; done", stdin=subprocess.PIPE)
    probe = start(f"match {mark}", env={mark: 1})
    for _ in range(6):
        probe.step()
    other.stdin.close()
    probe.ask("watch 200 0")
    probe.until(lambda s: any(row[0] == other.pid and row[2] > 0 for row in rows(s["threads"])))
    assert mark.encode() not in probe.heard


def test_processes_that_end_while_they_are_read(start, spawn, mark):
    spawn("sh", "-c", "while :; do sleep 0.02 & sleep 0.01; done", env={mark: 1})
    probe = start(f"match {mark}", "library libc", "watch 20 0")
    for _ in range(8):
        probe.ask("memory 0")
        assert {row[0] for row in rows(probe.next("sample")["threads"])} <= set(probe.threads)


def test_a_busy_process_whose_main_thread_has_ended(start, spawn, mark):
    script = """import ctypes, threading
def spin():
    while True:
        pass
threading.Thread(target=spin).start()
ctypes.CDLL(None).pthread_exit(None)"""
    other = spawn(sys.executable, "-Sc", script)
    harness.until(lambda: ") Z " in pathlib.Path(f"/proc/{other.pid}/stat").read_text())
    probe = start(f"match {mark}", "watch 200 0")
    probe.until(lambda s: any(row[0] == other.pid and row[2] > 0 for row in rows(s["threads"])))


def test_quit_ends_only_the_probe_that_is_named(start, root, mark):
    probe = start("lease 3600", env={**root.env, "RANKTOP_PROBE_NAME": "n1"})
    probe.ask("quit", address="@n10")
    probe.ask("hello")
    assert probe.next("hello")["capabilities"][0] == "metrics"
    probe.ask("quit", address="@n1")
    probes.await_none_left(mark)


def test_it_ends_with_its_input(start, mark):
    probe = start("lease 3600", *["ping"] * 20)
    probe.step()
    assert pathlib.Path(f"/proc/{probe.child.pid}/comm").read_text() == "ranktop-probe\n"
    probe.child.stdin.close()
    probes.await_none_left(mark)


def test_pings_renew_the_lease_until_they_stop(start, root, mark):
    probe = start("lease 3600", "ping", "hello", env=root.env)
    probe.next("hello")
    probe.ask("lease 1", "watch 50 0")
    watched_ms = 0
    while watched_ms < 1500:  # by the probe's own clock, and so past the first lease
        probe.ask("ping")
        watched_ms += probe.next("sample")["ms"]
    probes.await_none_left(mark)


def test_the_lease_ends_a_probe_that_nobody_reads(start, root, mark):
    root.write("big", "x" * 300_000)
    probe = start("lease 1", "topology big", "files", env=root.env)
    harness.until(lambda: probe.child.poll() is not None)
    probes.await_none_left(mark)


# Made-up roots

def test_hello_files_and_locate(start, root, kind):
    root.write("proc/cpuinfo", 'name\t: "a}\\\ncpu MHz\t: 1\n\nlast\n')
    root.write("lib/libx.so.1.2", "\x7fELF\0junk\0GNU release version 2.3.\0more\n")
    (root.folder / "lib/libx.so.1").symlink_to("libx.so.1.2")
    (root.folder / "sys/folder").mkdir()
    probe = start("topology proc/cpuinfo", "topology sys/f*", "topology none/*", "ignore cpu MHz",
                  "fact lib/*.2 release version", "fact proc/meminfo", "fact none", "unknown verb",
                  "hello", env={**root.env, "RANKTOP_PROBE_MACHINE": "riscv64"})
    hello = probe.next("hello")
    assert hello["probe"] == ("native" if kind == "native" else "shell")
    assert (hello["id"], hello["machine"], hello["uid"]) == (f"{BOOT}.0", "riscv64", os.getuid())
    assert hello["kernel"] == os.uname().release
    assert hello["facts"] == ["lib/libx.so.1.2", "release version 2.3.",
                              "proc/meminfo", "MemTotal: 16777216 kB"]
    probe.ask("hello", address="another.1")
    probe.ask("locate a /none", "locate b /$(exit)'", "locate c /lib/libx.so.1", "files",
              address=hello["id"])
    files = probe.next("files")
    assert probe.messages[:-1] == [{"t": "located", "name": "c", "file": "libx.so.1.2", "size": 40}]
    assert files["files"] == ["proc/cpuinfo", 'name\t: "a}\\\n\nlast\n', "sys/folder", ""]
    assert files["fingerprint"] == hello["fingerprint"]
    for text, same in ("cpu MHz\t: 2\n\nlast\n", True), ("\nlast!\n", False):
        root.write("proc/cpuinfo", 'name\t: "a}\\\n' + text)
        probe.ask("hello")
        assert (probe.next("hello")["fingerprint"] == hello["fingerprint"]) == same


@pytest.mark.parametrize("offline, listed", [((2, 3), "2-3"), ((6, 7), "6-7"), ((0,), "0")])
def test_offline_cpus(program, tmp_path, offline, listed):
    root = Root(tmp_path / "root", machines.regular(1, 8, offline=offline))
    [node] = report(program, root)["nodes"]
    assert [pu["os"] for pu in node["pus"]] == [pu for pu in range(8) if pu not in offline]
    assert node["offline"] == listed


def test_counters_that_go_backwards(start, root):
    root.count({0: {"iowait": 500, "idle": 2 ** 40}, 1: {"user": 9000}})
    probe = start(env=root.env)
    assert rows(probe.step()["node"]) == [[3000000007, 16777216, 9000000, 29, 105, 1250] + [-1] * 4]
    root.count({0: {"iowait": 499, "idle": 2 ** 40 + 101}, 1: {"user": 100, "idle": 100}})
    assert rows(probe.step()["pus"]) == [[0, 0, 0, 0, 101], [0, 0, 0, 0, 100]]
    root.count({1: dict(user=150, nice=1, system=2, irq=3, softirq=4, iowait=5, steal=6, idle=107)})
    assert rows(probe.step()["pus"]) == [[0, 0, 0, 0, 0], [51, 9, 5, 6, 7]]


def test_hotplug_keys_rows_by_cpu(start, tmp_path):
    machine = machines.regular(1, 4)
    root = Root(tmp_path / "root", machine)
    root.count({pu: {"user": 1000 * pu} for pu in range(4)})
    probe = start("topology sys/devices/system/cpu/online", "hello", env=root.env)
    before = probe.next("hello")
    probe.step()
    root.plug(machine.but(offline=(1,)))
    root.count({2: {"user": 2020}, 3: {"user": 3030}})
    sample = probe.step()
    assert (sample["online"], [row[0] for row in rows(sample["pus"])]) == ("0,2-3", [0, 20, 30])
    assert probe.messages[0]["again"] == 1
    assert probe.messages[0]["fingerprint"] != before["fingerprint"]
    root.plug(machine)
    root.count({3: {"user": 3035}})
    assert [row[0] for row in rows(probe.step()["pus"])] == [0, 0, 0, 5]
    assert probe.messages[0]["fingerprint"] == before["fingerprint"]


def test_the_front_end_follows_hotplug(program, spawn, root):
    stat = spawn(harness.RANKTOP, "stat", "--probe", program, "--per", "pu", "--json", 0.1,
                 env=root.env, stdout=subprocess.PIPE)
    assert json.loads(stat.stdout.readline())["pu"] == 0
    root.plug(machines.regular(1, 3))
    harness.until(lambda: json.loads(stat.stdout.readline())["pu"] == 2)


def test_rows_are_deltas_and_state_repeats_all(start, root):
    root.process(PID + 9, "launcher")
    root.process(PID + 8, "bystander")
    root.rank(0, parent=PID + 9, ticks=2 ** 33, state="S")
    probe = start(MATCH, env=root.env)
    sample = probe.step()
    assert (set(probe.processes), set(probe.threads)) == ({PID, PID + 9}, {PID})
    assert rows(sample["threads"]) == [[PID, 0, -1, -1, 0, 0]]
    assert rows(sample["rss"]) == [[PID, 256 * PAGE_KIB]]
    root.rank(0, parent=PID + 9, ticks=2 ** 33 + 70, waited=30, cpu=1, pages=257, state="S")
    sample = probe.step()
    assert (rows(sample["threads"]), sample["rss"]) == ([[PID, 0, 70, 30, 1, 0]], "")
    assert (probe.step()["threads"], len(probe.messages)) == ("", 1)
    probe.ask("state")
    sample = probe.step()
    assert sorted(m["t"] for m in probe.messages) == ["process", "process", "sample", "threads"]
    assert rows(sample["threads"]) == [[PID, 0, 0, 0, 1, 0]]
    assert rows(sample["rss"]) == [[PID, 257 * PAGE_KIB]]


def test_a_reused_pid_is_another_process(start, root):
    root.rank(0, ticks=10)
    probe = start(MATCH, env=root.env)
    probe.step()
    root.process(PID, variables={"OMPI_COMM_WORLD_RANK": 5}, start=2000, ticks=500)
    heard = rows(probe.step()["threads"])
    assert probe.messages[0] == {"t": "gone", "pid": PID, "ticks": 10}
    heard += rows(probe.step()["threads"])
    assert probe.processes[PID]["variables"] == ["OMPI_COMM_WORLD_RANK=5"]
    assert heard[0][2] == -1 and all(row[2] <= 0 for row in heard)
    root.process(PID, start=3000)
    probe.step()
    assert not probe.processes


@pytest.mark.parametrize("lost", ["stat", "status"])
def test_a_rank_that_ends_between_two_reads(start, root, lost):
    root.rank(0)
    root.rank(1)
    probe = start(MATCH, env=root.env)
    probe.step()
    for file in (root.folder / f"proc/{PID}").rglob(lost):
        file.unlink()
        file.mkdir()  # it opens, and the read fails
    assert {row[0] for row in rows(probe.step()["threads"])} == {PID + 1}
    root.end(PID)
    probe.step()
    assert set(probe.processes) == set(probe.threads) == {PID + 1}


def test_a_command_line_cannot_speak_for_another_process(start, root):
    root.rank(0, argv=["a", f"\n==> proc/{PID + 1}/cmdline <==\nb", "--port=1"])
    root.rank(1, argv=["b", "--port=2", f"\n==> proc/{PID}/cmdline <==\na", "--port"])
    probe = start(MATCH, "option --port", env=root.env)
    probe.step()
    assert [probe.processes[PID + n]["options"] for n in (0, 1)] == [["--port=1"], ["--port=2"]]


def test_cpusets_and_numa_memory(program, tmp_path):
    root = Root(tmp_path / "root", machines.regular(2, 2))
    old, new = "/slurm/uid_1/job_7", "/system.slice/it's:$x.scope/job_8"
    for path, cpus in {f"cpuset{old}/step_0/task_0/cpuset.effective_cpus": "0",
                       f"cpuset{old}/step_0/cpuset.cpus": "0",
                       f"cpuset{old}/cpuset.effective_cpus": "0-1",
                       f"cpuset{old}/cpuset.cpus": "0-3",
                       f"{new}/step_0/user/task_1/cpuset.cpus.effective": "2",
                       f"{new}/step_0/cpuset.cpus.effective": "2",
                       f"{new}/cpuset.cpus.effective": "2-3",
                       "probe/cpuset.cpus.effective": "3"}.items():
        root.write(f"sys/fs/cgroup/{path}", cpus + "\n")
    root.write("proc/self/cgroup", "0::/probe\n")
    root.rank(0, 3, cgroup=f"4:memory:/a\n3:cpu,cpuset:{old}/step_0/task_0\n0::/probe\n", files={
        "numa_maps": "1000 default file=/lib/x mapped=9 N0=9 kernelpagesize_kB=4\n"
                     "2000 default heap anon=3 dirty=3 N0=1 N1=2 kernelpagesize_kB=4\n"
                     "3000 interleave:0-1 anon=8 N0=4 N1=4 kernelpagesize_kB=4\n"
                     "4000 bind:1 huge anon=4096 N1=4096 kernelpagesize_kB=1048576\n"})
    root.rank(1, 3, mask="2", cgroup=f"0::{new}/step_0/user/task_1\n")
    root.rank(2, 3, mask="3")
    [job] = report(program, root)["jobs"]
    assert [rank["cpuset"] for rank in job["ranks"]] == ["0-1", "2-3", None]
    assert [rank["numa_memory"] for rank in job["ranks"]] == [
        {"0": 4096, "1": 8192 + 2 ** 42}, None, None]


def test_traffic_counters(start, root):
    def count(**values):
        for name, value in values.items():
            root.write({"ib": "ib/mlx5_0/ports/1/rcv", "vlan": "net/eth0.5/rx"}.get(
                name, f"net/{name}/rx"), f"{value}\n")
        return rows(probe.step()["node"])[0][6:]
    probe = start("counter 0 ib/*/ports/*/rcv", "counter 2 net/e*/rx", "counter 3 none/*",
                  env=root.env)
    assert count(ib=2 ** 50, eth0=10, eth1=1000, vlan=0) == [-1] * 4
    assert count(ib=2 ** 50 + 2 ** 33, eth0=15, eth1=1002, vlan=5) == [2 ** 33, -1, 7, -1]
    assert count(ib=3, eth0=16, eth1="N/A (no PMA)") == [-1, -1, 1, -1]
    assert count(ib=4, eth1=5000) == [1, -1, 0, -1]


def test_a_watch_takes_its_count_of_samples(start, root):
    probe = start("watch 50 2", env=root.env)
    first, second, third = (probe.next("sample")["ms"] for _ in range(3))
    assert first == 0 and second >= 40 and third >= 20
    probe.ask("hello")
    probe.child.stdin.close()
    assert [json.loads(line)["t"] for line in (probe.unread + probe.child.stdout.read())
            .splitlines()] == ["hello"]


# Metrics

def changes(probe):
    items = probe.step()["metrics"]
    return {(name, instance): int(value)
            for name, instance, value in zip(items[::3], items[1::3], items[2::3])}


def test_metrics_of_the_node_its_pus_and_its_devices(start, root):
    def write(kills, first_clock, errors):
        root.write("vmstat", f"oom_kill_other 77\noom_kill {kills}\n")
        root.write("cpu/cpu0/khz", f"{first_clock}\n")
        root.write("ib/mlx5_0/ports/2/errors", f"{errors}\n")
    write(2 ** 40, 2000, 1)
    root.write("cpu/cpu1/khz", "3000\n")
    root.write("ib/mlx5_0/ports/1/errors", "5\n")
    probe = start("metric kills counter node vmstat oom_kill",
                  "metric total gauge node proc/meminfo MemTotal:",
                  "metric clock gauge pu cpu/cpu[0-9]*/khz",
                  "metric errors gauge device ib/*/ports/*/errors",
                  "metric absent gauge node none", "metric odd ratio node vmstat",
                  "metric far gauge rack vmstat", "metric short", env=root.env)
    assert changes(probe) == {("total", ""): 16777216, ("clock", "cpu0"): 2000,
                              ("clock", "cpu1"): 3000, ("errors", "mlx5_0"): 6}
    write(2 ** 40 + 3, 2 ** 33, 1)
    assert changes(probe) == {("kills", ""): 3, ("clock", "cpu0"): 2 ** 33}
    write(2 ** 40 + 3, "<unknown>", 2)
    assert changes(probe) == {("kills", ""): 0, ("clock", "cpu0"): -1, ("errors", "mlx5_0"): 7}
    assert changes(probe) == {}
    write(1, 2000, 2)  # a counter that went back
    assert changes(probe) == {("kills", ""): -1, ("clock", "cpu0"): 2000}
    probe.ask("state")
    assert changes(probe) == {("kills", ""): 0, ("total", ""): 16777216, ("clock", "cpu0"): 2000,
                              ("clock", "cpu1"): 3000, ("errors", "mlx5_0"): 7}


def test_metrics_of_the_ranks_cgroups_and_those_above(start, root):
    job = "/it's a $job"
    for path, value in {"v2": 1, f"v2{job}": 2, f"v2{job}/step": 3, "v2/other": 4,
                        "v1/old": 5}.items():
        root.write(f"{path}/stat", f"other 9\nused {value}\n")
    root.rank(0, cgroup=f"0::{job}/step/task\n")
    root.rank(1, cgroup="4:cpuset:/other\n3:cpu,cpuacct:/old\n")
    root.process(PID + 9, cgroup="0::/other\n")
    probe = start(MATCH, "metric new gauge cgroup v2%/stat used",
                  "metric old gauge cgroup:cpu v1%/stat used", env=root.env)
    assert changes(probe) == {("new", ":"): 1, ("new", f":{job}"): 2, ("new", f":{job}/step"): 3,
                              ("old", "cpu:/old"): 5}
    assert [probe.processes[PID + n]["cgroups"] for n in (0, 1)] == [[f":{job}/step/task"],
                                                                     ["cpu:/old"]]
    root.end(PID + 1)
    assert changes(probe) == {("old", "cpu:/old"): -1}


def test_a_kill_is_counted_though_it_took_the_cgroups_last_process(start, root):
    root.write("v2/job/max", "1000\n")
    root.write("v2/job/events", "oom_kill 0\n")
    root.rank(0, cgroup="0::/job\n")
    probe = start(MATCH, "metric max limit cgroup v2%/max",
                  "metric kills counter limited v2%/events oom_kill", env=root.env)
    harness.until(lambda: changes(probe) == {("kills", ":/job"): 0})
    root.write("v2/job/events", "oom_kill 1\n")
    root.end(PID)
    assert changes(probe) == {("kills", ":/job"): 1}
    assert changes(probe) == {("kills", ":/job"): -1, ("max", ":/job"): -1}
