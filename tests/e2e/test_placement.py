"""The verdict on a job, on simulated nodes."""
import csv

import pytest

from harness import SOURCE, document, run
from sim.machines import HYBRID, REFERENCE, SMT, Core, Machine, regular
from sim.nodes import Node, Thread, job, open_mpi

SLURM = {"cgroup": "/slurm/uid_1000/job_7/step_0/task_0"}


def placement(path, *args):
    (only,) = document("report", "-r", path, *args)["jobs"]
    return only["placement"]


def spread_over(hosts, machine=REFERENCE):
    """`hosts` gives each node's (rank, mask) pairs."""
    size = sum(map(len, hosts))
    return [
        Node(f"n{i}", machine, [open_mpi(rank, size, str(mask)) for rank, mask in ranks])
        for i, ranks in enumerate(hosts, 1)
    ]


def test_every_recorded_launch_gets_its_verdict(simulate):
    text = (SOURCE / "tests/cases/placements.tsv").read_text().splitlines()
    cases = list(csv.DictReader((line for line in text if line[0] != "#"), delimiter="\t"))
    nodes = [
        Node(
            f"n{i}",
            {"A": REFERENCE, "B": SMT}[case["machine"]],
            job(case["masks"].split(), job=f"j{i}"),
        )
        for i, case in enumerate(cases)
    ]
    jobs = document("report", "-r", simulate(*nodes, intervals=1))["jobs"]
    assert len(cases) > 40
    assert [
        (
            case["launch"],
            found["placement"]["level"] or "-",
            ",".join(found["placement"]["policies"]),
        )
        for case, found in zip(cases, jobs, strict=True)
    ] == [(case["launch"], case["level"], case["policies"]) for case in cases]


@pytest.mark.parametrize(
    "machine, masks, binding",
    [
        (SMT, ["0", "1"], "hwthread"),
        (SMT, ["0,8", "1,9"], "core"),
        (REFERENCE, ["0", "1"], "core"),
        (SMT, ["0-1,8-9", "2-3,10-11"], "cores"),
        (REFERENCE, ["0,4", "2,6"], "l2"),
        (regular(1, 8, numa=2, l3=4), ["0-1", "2-3"], "l3"),
        (regular(1, 8, numa=2, l3=4), ["0-3", "4-7"], "numa"),
        (SMT, ["0-3,8-11", "4-7,12-15"], "socket"),
        (SMT, ["0-15", "0-15"], "none"),
        (SMT, ["0,8", "4-7,12-15"], "mixed"),
        (HYBRID, ["0", "16"], "hwthread"),
    ],
)
def test_binding_is_the_width_of_the_masks(simulate, machine, masks, binding):
    assert placement(simulate(Node("n", machine, job(masks))))["binding"] == binding


@pytest.mark.parametrize(
    "ranks, distribution",
    [
        ([[0, 1, 2], [3, 4]], "block"),
        ([[2, 3], [0, 1]], "block"),
        ([[0, 2, 4], [1, 3]], "cyclic"),
        ([[0, 2], [1, 3, 4, 5]], "cyclic"),
        ([[0, 1, 4, 5], [2, 3, 6, 7]], "block-cyclic:2"),
        ([[0, 3], [1, 2]], "irregular"),
    ],
)
def test_distribution_goes_by_the_order_of_ranks(simulate, ranks, distribution):
    nodes = spread_over([list(zip(numbers, range(8))) for numbers in ranks])
    assert placement(simulate(*nodes))["distribution"] == distribution


def test_a_node_that_differs_is_named_and_fails_the_expectation(simulate):
    scatter, bunch = [0, 1, 2, 3], [0, 4, 2, 6]
    path = simulate(
        *spread_over(
            [
                list(zip(range(4 * i, 4 * i + 4), masks))
                for i, masks in enumerate([scatter, bunch, scatter])
            ]
        )
    )
    assert (placement(path)["policies"], placement(path)["differing"]) == (["scatter"], ["n2"])
    said = run("check", "-r", path, "--expect", "scatter", status=1).stdout
    assert "differs on n2 (bunch over sockets)" in said and "it is not so on n2" in said


def test_a_last_node_that_shows_the_start_of_the_pattern_agrees(simulate):
    path = simulate(*spread_over([list(enumerate([0, 4, 1, 5])), [(4, 0), (5, 4)]]))
    assert (placement(path)["policies"], placement(path)["differing"]) == (["spread"], [])
    run("check", "-r", path, "--expect", "spread:socket")


def test_an_expectation_may_ask_at_a_lower_level(simulate):
    path = simulate(Node("n", REFERENCE, job([0, 1, 2, 3])))
    run("check", "-r", path, "--expect", "scatter:l2")
    run("check", "-r", path, "--expect", "bunch:l2", status=1)
    assert "no L3 caches" in run("check", "-r", path, "--expect", "scatter:l3", status=1).stdout


def test_a_machine_with_one_domain_fits_all_bound_policies(simulate):
    found = placement(simulate(Node("n", regular(1, 4), job([0, 1]))))
    assert (found["level"], found["policies"]) == (None, ["scatter", "bunch", "spread"])


def test_finding_no_ranks_is_unknown_and_fails_an_expectation(simulate):
    path = simulate(Node("n", REFERENCE))
    assert run("check", "-r", path, status=3).stdout == "UNKNOWN: No ranks were found.\n"
    assert "no ranks were found" in run("check", "-r", path, "--expect", "bunch", status=1).stdout


def test_ranks_that_may_use_their_whole_cpuset_are_unbound_but_a_lone_one_is_not(simulate):
    confined = dict(SLURM, cpusets=["0-3"] * 3 + ["0-15"] * 2)
    assert placement(simulate(Node("n", SMT, job(["0-3"] * 2, **confined))))["policies"] == [
        "unbound"
    ]
    assert placement(simulate(Node("n", SMT, job(["0-3"], **confined))))["binding"] == "cores"


def test_a_cpuset_in_one_socket_is_named_as_the_cause(simulate):
    path = simulate(
        Node("n", SMT, job([0, 1], cpusets=["0", "0-1", "0-3", "0-15", "0-15"], **SLURM))
    )
    said = run("check", "-r", path, "--expect", "scatter", status=1).stdout
    assert "its cpuset holds only one socket" in said
    assert document("report", "-r", path)["jobs"][0]["ranks"][0]["cpuset"] == "0-3"


def test_a_domain_is_full_when_the_cpuset_has_no_more_of_it(simulate):
    ranks = job([0, 1, 4], cpusets=["0-1,4-7"] * 3, **SLURM)
    assert "bunch" in placement(simulate(Node("n", SMT, ranks)))["policies"]
    assert "bunch" not in placement(simulate(Node("n", SMT, job([0, 1, 4]))))["policies"]


def test_busy_threads_fill_a_shared_mask(simulate):
    masks = ["0-3,8-11", "0-3,8-11", "4-7,12-15"]
    assert placement(simulate(Node("n", SMT, job(masks))))["policies"] == ["spread"]
    threaded = job(masks, threads=[Thread(), Thread()])
    assert placement(simulate(Node("n", SMT, threaded)))["policies"] == ["bunch", "spread"]


def test_only_the_main_and_busy_threads_make_a_ranks_mask(simulate):
    threads = [Thread(), Thread("0-15", demand=0), Thread("1")]
    path = simulate(Node("n", SMT, job([0], threads=threads)))
    (rank,) = document("report", "-r", path)["jobs"][0]["ranks"]
    assert (rank["cpus"], rank["threads"], rank["cpu"]) == ("0-1", 3, 200)


def test_scenario_bunch_not_scatter(simulate):
    path = simulate(Node("n", regular(2, 24), job(["0-23"] * 8)))
    found = document("check", "-r", path, "--expect", "scatter", status=1)
    assert found["jobs"][0]["placement"]["policies"] == ["bunch"] and found["findings"] == []
    assert found["jobs"][0]["placement"]["level"] == "socket"
    assert "--map-by socket" in found["expect"]["failures"][0]


def test_scenario_report_differs_from_reality(simulate):
    path = simulate(Node("n", regular(2, 64, smt=2), job(["0-255"] * 2)))
    assert placement(path)["policies"] == ["unbound"]


def test_scenario_sparse_numbering(simulate):
    labels = [base + i for base in (0, 32, 16, 48, 8, 40, 24, 56) for i in range(4)]
    machine = Machine(tuple(Core((c,), 0, 0, 0, c, label=label) for c, label in enumerate(labels)))
    (node,) = document("report", "-r", simulate(Node("n", machine)))["nodes"]
    assert sorted(pu["core"] for pu in node["pus"]) == list(range(32))


def test_scenario_sparse_numa_ids(simulate):
    cores = tuple(Core((c,), 0, 8 * (c // 64), 0, c) for c in range(128))
    path = simulate(
        Node("n", Machine(cores, memory_only=(252, 253, 254, 255)), job([0, 64, 1, 65]))
    )
    assert document("report", "-r", path)["nodes"][0]["counts"]["numa"] == 6
    assert (placement(path)["level"], placement(path)["policies"]) == ("numa", ["scatter"])


def test_rank_base_numbers_from_one(simulate):
    path = simulate(Node("n", REFERENCE, job([0, 0])), scheduler="pbs")
    found = document("check", "-r", path, "--rank-base", 1, status=1)
    assert [rank["rank"] for rank in found["jobs"][0]["ranks"]] == [1, 2]
    assert [f["id"] for f in found["findings"]] == ["shared-cpu"]
    assert "ranks 1 and 2" in found["findings"][0]["message"]


REFERENCE_TOPOLOGY = "pack:2 l2:2 l1:2 core:1 pu:1(indexes=0,4,2,6,1,5,3,7)"


@pytest.mark.parametrize(
    "policy, cpus", [("scatter", "0 1 2 3 4"), ("bunch", "0 4 2 6 1"), ("spread", "0 4 2 1 5")]
)
def test_plan_on_the_reference_machine(policy, cpus):
    args = ["plan", "--topology", REFERENCE_TOPOLOGY, "--policy", policy, "-n", 5]
    (planned,) = document(*args)["jobs"]
    assert [rank["cpus"] for rank in planned["ranks"]] == cpus.split()
    assert planned["placement"]["policies"] == [policy] and planned["ranks"][0]["pid"] is None
    said = run(*args).stdout
    assert f"CPUs by rank: {cpus}\n" in said and "Open MPI 4" in said and "?" not in said


def test_plan_takes_a_nodes_topology_but_not_its_ranks(simulate):
    path = simulate(Node("n", SMT, job([7])))
    (planned,) = document("plan", "-r", path, "--policy", "scatter", "-n", 2, "--threads", 2)[
        "jobs"
    ]
    assert [rank["cpus"] for rank in planned["ranks"]] == ["0-1,8-9", "4-5,12-13"]


@pytest.mark.parametrize(
    "topology, ranks, threads, why",
    [
        ("pack:2 core:4 pu:1", 9, 1, "do not fit on 8 cores"),
        ("pack:2 core:4 pu:1", 2, 3, "split a rank or leave cores out"),
        ("pack:999 core:999 pu:999", 1, 1, "limit of 8192"),
        ("nonsense", 1, 1, "neither an hwloc XML file nor"),
    ],
)
def test_plan_says_why_it_cannot(topology, ranks, threads, why):
    assert (
        why
        in run(
            "plan",
            "--topology",
            topology,
            "--policy",
            "bunch",
            "-n",
            ranks,
            "--threads",
            threads,
            status=2,
        ).stderr
    )


def test_what_a_lost_node_last_showed_fails_no_expectation(simulate):
    old = Node("lost", REFERENCE, job([0, 4], job="old"), lost_at=2)
    path = simulate(old, Node("n", REFERENCE, job([0, 1])))
    assert "as expected" in run("check", "-r", path, "--expect", "scatter", status=3).stdout
