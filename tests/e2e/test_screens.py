"""The views as text. RANKTOP_UPDATE_SCREENS=1 rewrites tests/screens, to approve a change."""
import gzip
import os
import re

import pytest

from harness import SOURCE, screen
from sim import cluster as mixed, recording
from sim.machines import EPYC, REFERENCE, SKYLAKE, SMT, regular
from sim.nodes import Node, Process, Thread, job, open_mpi


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    nodes = mixed.nodes() + [
        Node("gone", REFERENCE, job([0], job="9"), lost_at=3),
        Node("dead", REFERENCE, down="cannot connect to port 22: Connection refused"),
    ]
    return recording.write(
        tmp_path_factory.mktemp("screens") / "cluster.rt", nodes, 22, front_end=SKYLAKE
    )


SCREENS = {
    "overview": "",
    "overview-sockets": "+",
    "overview-wide": "132x43",
    "overview-narrow": "48x14",
    "boxes": "/old01 Enter Enter Right",
    "grid": "/epyc03 Enter Enter Right Left",
    "dense": "/epyc03 Enter Enter -",
    "strip": "/epyc03 Enter Enter --",
    "scrolled": "/300 Enter Enter +",
    "hybrid": "/sky01 Enter Enter",
    "unbound": "/has01 Enter Enter",
    "ranks": "/old01 Enter 3 m Down +",
    "hardware": "6",
    "hardware-details": "6 d",
    "history": "5",
    "history-wide": "132x43 /epyc01 Enter 5",
    "finding": "n",
    "help": "?",
}


@pytest.mark.parametrize("name", [*SCREENS, "boxes-ascii"])
def test_a_screen_is_as_it_was_approved(cluster, name):
    drawn = screen(
        cluster, SCREENS[name.removesuffix("-ascii")], *(["--ascii"] if "ascii" in name else [])
    )
    path = SOURCE / f"tests/screens/{name}.txt"
    if os.environ.get("RANKTOP_UPDATE_SCREENS"):
        path.write_text(drawn)
    assert drawn == path.read_text()


def test_no_view_fails_at_any_size(cluster):
    script = " sizes ".join(["1", "+", "++", "2", "/epyc01 Enter", "+", *"3456dn?", "1x1"])
    assert screen(cluster, script) == "…\n"


def test_random_keys_do_no_harm_while_ranks_come_and_go(simulate):
    ranks = [
        open_mpi(n, 8, str(n % 6), alive=range(n, n + 5), threads=[Thread()] * (1 + n % 3))
        for n in range(8)
    ]
    path = simulate(
        Node("a", REFERENCE, ranks),
        Node("b", SMT, job(["0-15"] * 3, job="2"), lost_at=6),
        Node("c", SMT, down="no"),
        *(Node(f"i{n}", SMT) for n in range(20)),
        intervals=14,
    )
    assert "23 nodes" in screen(path, "monkey 80x24 Esc Esc 1")


@pytest.mark.parametrize(
    "machine, first",
    [(EPYC, 0), (EPYC, 9872), (regular(8, 8, smt=4), 0), (regular(2, 128, smt=2, l3=16), 0)],
)
def test_every_core_of_a_large_node_shows_its_rank_and_load_at_80x24(simulate, machine, first):
    cores = len(machine.cores)
    drawn = screen(simulate(Node("n", machine, job(range(cores), first, 10**5))), "2 Home")
    assert [int(n) for n in re.findall(r"(\d+) ?▇", drawn.split("> Core")[0])] == list(
        range(first, first + cores)
    )


def test_without_utf8_the_screen_is_ascii(cluster):
    assert all(screen(cluster, key, env={"LC_ALL": "C"}).isascii() for key in "123456?")


def test_a_finding_appears_once_it_has_held_for_three_samples(simulate):
    path = simulate(Node("n", REFERENCE, job([0, 0])))
    assert ["share CPU 0" in screen(path, "", "--at", at)
            for at in (1, 2, 3)] == [False, False, True]


@pytest.mark.parametrize(
    "other, shared",
    [
        (1, "a core"),
        (2, "an L2 cache"),
        (3, "an L3 cache"),
        (4, "a socket"),
        (5, "only the node"),
        (6, "only the network"),
    ],
)
def test_a_marked_rank_says_what_it_shares(simulate, other, shared):
    machine = regular(2, 8, smt=2, l3=2, l2_cores=2)
    path = simulate(
        Node("a", machine, job([0, 16, 1, 2, 4, 8], size=7)), Node("b", machine, job([0], 6, 7))
    )
    assert f"shares {shared} with rank 0" in screen(path, "3 m" + " Down" * other)


def test_an_unbound_rank_shows_where_it_has_been(simulate):
    path = simulate(
        Node("n", SMT, job(["0-15"], threads=[Thread(cpu=lambda step: [0, 0, 5, 5, 2][step])]))
    )
    assert "seen on CPUs 0,2,5, 2 moves in 5 samples" in screen(path, "3")


def test_ranks_sort_filter_and_open(cluster):
    most_waiting = screen(cluster, "3 \\epyc Enter ss Home").splitlines()[2:4]
    assert {line[1:].split()[0] for line in most_waiting} == {"298", "299"}
    filtered = screen(cluster, "3 \\climate Enter")
    assert "sky01" in filtered and "old01" not in filtered
    assert "> Core 1  P#4" in screen(cluster, "/old01 Enter 3 Down Down Down Down Enter")


def test_clicks_choose_a_node_a_core_and_a_view(cluster):
    (row,) = [n for n, text in enumerate(screen(cluster, "132x43").splitlines())
              if " old02 " in text]
    assert ">old02 " in screen(cluster, f"132x43 @{row},3")
    assert "> Core 7 " in screen(cluster, "/old01 Enter Enter @13,65")
    assert "[4 Code]" in screen(cluster, "@0,33")


def test_idle_nodes_fold_and_unfold(simulate):
    path = simulate(Node("n00", SMT, job([0])), *(Node(f"n{n:02}", SMT) for n in range(1, 40)))
    assert re.search(r" n\[01-39\] .* 39 alike", screen(path, ""))
    assert " n07 " in screen(path, "Down Enter") and ">n30 " in screen(path, "/n30 Enter")


def test_other_batch_jobs_are_dimmed(simulate):
    ranks = [
        open_mpi(0, 1, str(n), job=str(n), pid=50 + n, variables={"PBS_JOBID": f"{n}.pbs"})
        for n in (0, 1)
    ]
    path = simulate(Node("n", REFERENCE, ranks), scheduler="pbs", job="0.pbs")
    drawn = screen(path, "2", "--color", "always", env={"TERM": "xterm-256color"})
    assert "48;5;32m rank 0" in drawn and "38;5;244m rank 0" in drawn


@pytest.mark.parametrize(
    "processes, down, advice",
    [
        ([], None, "No ranks found. Start a job"),
        ([], "no route", "No node can be read"),
        ([Process(9, "0", uid=1001, readable=False)], None, "Other users' processes"),
    ],
)
def test_an_empty_view_says_what_to_do(simulate, processes, down, advice):
    path = simulate(Node("n", REFERENCE, processes, down=down))
    assert all(advice in screen(path, key) for key in "123")


def test_the_history_of_a_rank_that_only_waits_is_hollow(simulate):
    path = simulate(Node("n", SMT, [open_mpi(0, 2, "0"), open_mpi(1, 2, "1", mpi=1)], samples=True),
                    intervals=12)
    working, waiting = re.findall(r"(?m)^. +[01] +n .*", screen(path, "160x24 3"))
    assert working.endswith("▇▇▇▇") and waiting.endswith("░░░░")


def test_history_shows_traffic_and_unknown_apart_from_idle(simulate):
    path = simulate(Node("ib", SMT, traffic=(2**27, 2**27, 0, 0)), Node("none", SMT))
    rows = [row for row in screen(path, "5t").splitlines() if row.startswith((">ib", " none"))]
    assert re.search("▇+ +1 GiB/s$", rows[0]) and re.search(r"\?+ +-$", rows[1])


def test_pinned_threads_that_take_turns_do_not_move(simulate):
    threads = [Thread("0", demand=lambda step: step % 2), Thread("1")]
    assert "0 moves" in screen(simulate(Node("n", SMT, job(["0-1"], threads=threads))), "3")


def test_ranks_that_were_seen_and_have_ended_are_not_missing(simulate):
    ranks = [open_mpi(0, 2, "0"), open_mpi(1, 2, "1", alive=range(2))]
    assert "There are no findings." in screen(
        simulate(Node("n", SMT, ranks), intervals=8, scheduler="pbs"), "n"
    )


def test_a_node_may_come_back_with_fewer_pus(simulate):
    path = simulate(Node("n", SMT, job([14, 15], threads=[Thread()] * 2)))
    smaller = Node("n", REFERENCE)
    with gzip.open(path, "at") as out:
        for text in (smaller.hello(REFERENCE.fingerprint()), smaller.files()):
            print("5000 0 <", text, file=out)
        print("5000 0 t ", file=out)
    assert "The job has the whole node" in screen(path, "3 m Down")


def test_history_shows_the_traffic_of_other_fabrics(simulate):
    path = simulate(Node("n", SMT, metrics={("slingshot_in", ""): 2 ** 20,
                                            ("efa_out", ""): 2 ** 30}))
    assert "Fabric in 1 MiB/s, out 1 GiB/s" in screen(path, "120x30 =3000 5")
