"""ranktop stat."""
import csv
import io
import json
import os
import signal
import subprocess

import pytest

from harness import BURN, RANKTOP, run, until
from sim.machines import SMT
from sim.nodes import Node, Thread, job


@pytest.fixture
def path(simulate):
    """P#0 is busy throughout, and P#4 half busy in the second of two intervals."""
    late = job(
        [4], 1, 2, threads=[Thread(demand=lambda step: 0.5 * (step == 2))], name='=SUM(A1,"b")'
    )
    return simulate(Node("n1", SMT, job([0], 0, 2) + late), Node("n2", SMT), intervals=2)


def table(path, per):
    return list(csv.DictReader(io.StringIO(run("stat", "-r", path, "--per", per, "--csv").stdout)))


@pytest.mark.parametrize("per, unit, after_idle", [
    ("node", "", ",mpi,memory_used,clock,gpu"), ("socket", ",socket", ""), ("core", ",core", ""),
    ("pu", ",pu", ""),
    ("rank", ",rank", ",cpu,wait,pid,command,job,throttled,mpi,openmp,own,memory_peak,read,written,"
                      "gpu,gpu_busy")])
def test_csv_columns_keep_their_places(path, per, unit, after_idle):
    columns = f"time,node{unit},user,system,iowait,steal,idle{after_idle}".split(",")
    assert list(table(path, per)[0])[:len(columns)] == columns


def test_a_full_node_is_not_half_idle_under_smt(simulate):
    lines = run("stat", "-r", simulate(Node("n", SMT, job(range(8))))).stdout.splitlines()
    assert dict(zip(lines[0].split(), lines[1].split()))["%unused"] == "0.00"


def test_nodes_are_the_default_and_averages_end_the_table(path):
    lines = [line.split() for line in run("stat", "-r", path).stdout.splitlines() if line]
    assert lines[0] == "time node %user %system %iowait %steal %blocked %unused".split()
    assert [line[:3] for line in lines[1:]] == [
        ["14:13:21", "n1", "6.25"],
        ["14:13:21", "n2", "0.00"],
        ["14:13:22", "n1", "9.38"],
        ["14:13:22", "n2", "0.00"],
        ["Average:", "n1", "7.81"],
        ["Average:", "n2", "0.00"],
    ]


@pytest.mark.parametrize(
    "per, count, users",
    [
        ("socket", 2, {"0": "12.50", "1": "6.25"}),
        ("core", 8, {"0": "50.00", "4": "25.00"}),
        ("pu", 16, {"0": "100.00", "4": "50.00"}),
        ("rank", 2, {"0": "100.00", "1": "50.00"}),
    ],
)
def test_each_unit_has_its_share(path, per, count, users):
    rows = [row for row in table(path, per) if row["node"] == "n1"]
    assert list(rows[0])[:8] == f"time,node,{per},user,system,iowait,steal,idle".split(",")
    assert len(rows) == 2 * count and rows[0]["time"] == "2026-09-21T14:13:21.000Z"
    assert {row[per]: row["user"] for row in rows[count:] if row["user"] != "0.00"} == users


def test_a_command_stays_text_in_a_spreadsheet(path):
    assert table(path, "rank")[1]["command"] == '\'=SUM(A1,"b")'


def test_json_lines_and_count(path):
    lines = run("stat", "-r", path, "--json", "--per", "rank", 1, 1).stdout.splitlines()
    assert [(row["rank"], row["cpu"]) for row in map(json.loads, lines)] == [(0, 100), (1, 0)]


def test_a_node_that_is_lost_gets_no_more_lines_and_a_message(simulate):
    done = run(
        "stat",
        "--csv",
        "-r",
        simulate(Node("a", SMT), Node("b", SMT, lost_at=2), intervals=3),
        status=3,
    )
    assert [line.split(",")[1] for line in done.stdout.splitlines()[1:]] == ["a", "b", "a", "a"]
    assert done.stderr == "ranktop: b: connection lost\n"


def test_lines_are_flushed_and_an_interrupt_brings_the_averages(spawn):
    stat = spawn(RANKTOP, "stat", 0.1, stdout=subprocess.PIPE, text=True)
    assert "%user" in stat.stdout.readline()
    stat.send_signal(signal.SIGINT)
    assert "Average:" in stat.stdout.read() and stat.wait() == 0


def test_a_closed_pipe_ends_it_quietly(spawn):
    stat = spawn(RANKTOP, "stat", "--csv", 0.1, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    stat.stdout.readline()
    stat.stdout.close()
    assert (stat.stderr.read(), stat.wait()) == (b"", 0)


@pytest.mark.parametrize("errors", [subprocess.PIPE, subprocess.STDOUT], ids=["apart", "together"])
def test_a_signal_ends_it_though_its_reader_has_stopped(spawn, errors):
    stat = spawn(RANKTOP, "stat", "--json", 0.05, stdout=subprocess.PIPE, stderr=errors,
                 pipesize=4096)
    until(lambda: "pipe_w" in open(f"/proc/{stat.pid}/wchan").read())
    stat.terminate()
    until(lambda: stat.poll() is not None)
    assert stat.returncode == 2
    assert not stat.stderr or b"cannot write the output" in stat.stderr.read()


def ticks(cpu):
    (line,) = [line for line in open("/proc/stat") if line.startswith(f"cpu{cpu} ")]
    return [int(field) for field in line.split()[1:9]]


@pytest.mark.quiet
def test_a_pus_load_agrees_with_the_kernel_over_the_same_seconds(spawn):
    """The load is half the time on, half off. The counters are read as each line arrives."""
    cpu = max(os.sched_getaffinity(0))
    burner = spawn("taskset", "-c", cpu, BURN)
    stat = spawn(RANKTOP, "stat", "--per", "pu", "--json", 0.5, stdout=subprocess.PIPE, text=True)
    rows = (row for row in map(json.loads, stat.stdout) if row["pu"] == cpu)
    next(rows), next(rows)
    before, shares = ticks(cpu), []
    for step in range(6):
        burner.send_signal(signal.SIGCONT if step < 3 else signal.SIGSTOP)
        shares.append(next(rows)["idle"])
    moved = [after - earlier for earlier, after in zip(before, ticks(cpu))]
    burner.send_signal(signal.SIGCONT)
    assert sum(shares) / 6 == pytest.approx(100 * moved[3] / sum(moved), abs=5)


def test_an_unbound_rank_has_the_shares_of_the_pu_where_it_ran(simulate):
    assert table(simulate(Node("n", SMT, job(["0-15"]))), "rank")[0]["user"] == "100.00"


def test_a_replay_says_that_it_keeps_its_interval(path):
    assert "recording's interval of 1 s" in run("stat", "-r", path, 3).stderr


def test_a_count_waits_for_a_slow_node(nodes):
    nodes.add("fast")
    nodes.add("slow", settings='ForceCommand sleep 1; eval "$SSH_ORIGINAL_COMMAND"')
    lines = run("stat", *nodes.options, "-w", "fast,slow", "--csv", 0.1, 3).stdout.splitlines()
    assert {line.split(",")[1] for line in lines[1:]} == {"fast", "slow"}
