"""What the pictures must make plain: order, trouble, and what to do."""
import re
import subprocess

import pytest

from harness import SOURCE, run, screen
from sim.machines import EPYC, HASWELL, REFERENCE, SKYLAKE, regular
from sim.nodes import Node, Stack, Thread, job

CLUSTER = SOURCE / "tests/recordings/cluster.rt"
TROUBLE = re.compile(r";5;(160|166)m")


def coloured(path, keys, *options):
    return screen(path, keys, "--color", "always", *options, env={"TERM": "xterm-256color"})


def badges(drawn):
    """The colour of each rank's bar, in the order of the cores."""
    tree = drawn.split("> Core")[0]
    return {int(rank): int(colour)
            for rank, colour in re.findall(r"(\d+)\x1b\[0;38;5;(\d+)m▇", tree)}


def runs(colours):
    return sum(a != b for a, b in zip(colours, colours[1:])) + 1


def test_colour_follows_the_order_of_many_ranks(simulate):
    scatter = [n // 2 + n % 2 * 64 for n in range(128)]
    found = [badges(coloured(simulate(Node("n", EPYC, job(masks))), "2 - End"))
             for masks in (range(128), scatter)]
    for colours in found:
        assert runs([colours[rank] for rank in sorted(colours)]) == len(set(colours.values())) == 12
    assert [runs(list(colours.values())) for colours in found] == [12, 24]


@pytest.mark.parametrize("command", ["report", "plan"])
def test_a_picture_has_the_ramp_and_its_legend(simulate, command):
    options = ["--policy", "bunch", "-n", 128] if command == "plan" else []
    path = simulate(Node("n", EPYC, job(range(128))))
    svg = run(command, "-r", path, "--svg", *options).stdout
    assert len(set(re.findall(r'height="18" fill="(#\w+)"', svg))) == 12 and ">first<" in svg
    assert "first rank" not in run(command, "-r", path, *options).stdout


def test_a_key_chooses_what_colour_shows(simulate):
    ranks = job(range(8), job="A") + job(range(8, 16), job="B", mpi=0.9)
    for n, rank in enumerate(ranks):
        rank.pid, rank.rss = 100 + n, 2 ** 20 * (8 if n == 15 else 1)
    for rank in ranks[:4]:
        rank.threads = [Thread(demand=0.3)]
    path = simulate(Node("n", regular(2, 16), ranks, samples=True), intervals=12)
    for presses, legend, colours in [(1, "each job", 2), (2, "load 0", 2), (3, "time in MPI 0", 3),
                                     (4, "8 GiB", 2)]:
        drawn = coloured(path, "2 End " + "c" * presses + " Right")
        found = re.findall(r"48;5;(\d+)m *\d+\x1b", drawn.split("> Core")[0])
        assert legend in drawn and 2 <= len(set(found)) <= colours and len(found) >= 12, legend


@pytest.mark.parametrize("keys", ["1", "2", "3", "5"])
def test_only_a_fault_brings_orange_or_red(simulate, keys):
    def cluster(last):
        return simulate(*(Node(f"n{n}", EPYC,
                               job([*range(127), last if n == 0 else 127], 128 * n, 512))
                          for n in range(4)),
                        front_end=EPYC)
    assert not TROUBLE.search(coloured(cluster(127), keys))
    assert TROUBLE.search(coloured(cluster(126), keys))


def test_findings_come_worst_first_and_lead_to_the_place():
    drawn = screen(CLUSTER, "200x60")
    ids = re.findall(r"[!i] ([a-z-]+)", re.search("^ More.*", drawn, re.M)[0])
    assert "[no-progress, seen for 30s]" in drawn and ids[0] == "load-imbalance"
    assert ids.index("far-device") < ids.index("isa-mismatch")
    assert re.search(r"^ +--map-by ppr:128:node --bind-to core$", screen(CLUSTER, "n n"), re.M)
    assert re.search(r"> Core 3 .* rank 3 ", screen(CLUSTER, "Enter"))
    assert "> Core 42 " in screen(CLUSTER, "Down Down Enter")


@pytest.mark.parametrize("size", ["40x40", "80x40", "200x40"])
def test_a_script_that_is_copied_from_the_screen_works(size):
    drawn = screen(CLUSTER, f"{size} n n n")
    script = drawn.split("script:\n")[1].split("\n More")[0]
    done = subprocess.run(["bash", "-c", script, "-", "printenv", "CUDA_VISIBLE_DEVICES"],
                          text=True,
                          env={"OMPI_COMM_WORLD_LOCAL_RANK": "1"},
                          capture_output=True)
    assert (done.stdout, done.stderr) == ("2\n", "")


def test_a_stuck_rank_has_the_last_line_before_a_note_on_the_machines(simulate):
    ranks = job(range(4), mpi=1, stacks=lambda step: [Stack("main > MPI_Barrier", "a.c:1")])
    ranks[3].threads = [Thread(demand=0)]
    ranks[3].stacks = lambda step: [Stack("main > write", "a.c:2", "write", "/out")]
    path = simulate(Node("old", REFERENCE), Node("n", HASWELL, ranks, samples=True),
                    front_end=SKYLAKE, intervals=40)
    for keys in "1", "2", "3", "5":
        drawn = screen(path, keys)
        assert re.search("has stood still|Nothing has moved", drawn), keys
        assert "Code built" not in drawn, keys


def test_history_marks_a_finding_from_its_start_to_its_end(simulate):
    ranks = job([0, 1]) + job([0], job="2", pid=77, alive=range(10, 40))
    drawn = screen(simulate(Node("n", REFERENCE, ranks), intervals=55), "132x43 5")
    (axis, marks), = re.findall(r"^(.*-20s.*now)\n(.*shared-cpu.*)$", drawn, re.M)
    now = axis.index("now") + 2
    assert now - marks.index("!") in range(43, 47)
    assert now - re.search("─+", marks).end() in range(13, 17)


def test_a_socket_that_waits_is_not_just_called_busy(simulate):
    path = simulate(Node("n", HASWELL, job(range(24), mpi=0.7), samples=True), intervals=30)
    titles = re.findall(r"12 ranks, (\d+)% work, (\d+)% waits", screen(path, ""))
    assert [int(n) for pair in titles for n in pair] == pytest.approx([30, 70, 30, 70], abs=2)


def test_history_has_the_jobs_own_work_and_waiting(simulate):
    path = simulate(Node("n", HASWELL, job(range(6), mpi=0.5), samples=True), intervals=30)
    figures = re.findall(r"(\d+)% work, (\d+)% ░ waits", screen(path, "132x43 5"))
    assert [int(n) for pair in figures for n in pair] == pytest.approx([50, 50, 12.5, 12.5], abs=2)


@pytest.mark.parametrize("size", ["80x24", "132x43", "200x60"])
@pytest.mark.parametrize("machine", [regular(2, 24, smt=2), regular(2, 48), regular(2, 48, l3=12)])
def test_96_cpus_leave_no_third_of_the_screen_empty(simulate, machine, size):
    drawn = screen(simulate(Node("n", machine, job(range(len(machine.cores))))), f"{size} 2")
    lines = drawn.splitlines()
    assert "[2 Node]" in lines[0] and "L1" not in drawn
    assert sum(not line.strip() for line in lines) < len(lines) / 4


def test_wide_characters_take_two_columns(simulate):
    path = simulate(
        Node("n", REFERENCE,
             job([0], name="流体") + job([1], job="2", pid=9, name="abcd")))
    lines = screen(path, "3").splitlines()
    wide, narrow = (next(line for line in lines if name in line) for name in ("流体", "abcd"))
    assert wide.index("100%") + 2 == narrow.index("100%")
    assert "????" in screen(path, "3", "--ascii")
    assert "流体" in screen(path, "3 sizes 2 sizes 3")


@pytest.mark.parametrize("masks, words", [
    ([0, 1], "one rank per socket, bound"), ([0], "one rank per node, bound"),
    ([0, 4, 2, 6, 1, 5, 3, 7], "bunch over sockets, bound")])
def test_a_verdict_says_what_it_looks_like(simulate, masks, words):
    assert words in run("check", "-r", simulate(Node("n", REFERENCE, job(masks)))).stdout


def test_ranks_on_one_cpu_are_not_called_side_by_side(simulate):
    shown = run("check", "-r", simulate(Node("n", regular(1, 4), job([0, 0]))), status=1).stdout
    assert "all on one socket" in shown
