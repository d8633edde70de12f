"""Each finding, and its twins, which must not raise it."""
import pytest

import harness
from harness import document, write_script
from sim.machines import HYBRID, REFERENCE, SMT, cpu_list, regular
from sim.nodes import FORKED, UPTIME, Node, Process, Thread, job, open_mpi

MIB = 1024
IN_JOB = {"variables": {"SLURM_JOB_ID": 7}}
SCHEDULED = {"scheduler": "slurm", "job": "7"}
STEP = "/slurm/uid_1000/job_7/step_0"


@pytest.fixture
def findings(simulate):
    return lambda *nodes, **more: harness.findings(simulate(*nodes, intervals=2, **more))


def on(machine, processes, **more):
    return Node("n1", machine, processes, **more)


def hog(mask, demand=1.0, **more):
    return Process(
        500, mask, name="gzip", uid=0, readable=False, threads=[Thread(demand=demand)], **more
    )


def pair(second, **more):
    """A job of one rank on each of two nodes. The second is given."""
    return [Node("n1", SMT, [open_mpi(0, 2, "0", **IN_JOB)]), Node("n2", SMT, second, **more)]


def throttled(microseconds, cgroup="/slurm", quota=0.4):
    return on(SMT, job([0], cgroup=STEP, quota=quota),
              metrics={("throttled_usec", f":{cgroup}"): microseconds})


# id: nodes that have the fault, words of its message, and healthy twins.
CASES = {
    "shared-cpu": (
        [on(REFERENCE, job([0, 0]))],
        "ranks 0 and 1 share CPU 0 while 7 cores are free",
        [
            [on(REFERENCE, job([0, 4]))],
            [on(REFERENCE, job(["0,4", "0,4"]))],
            [on(REFERENCE, job([0]) + [open_mpi(0, 1, "0", job="9", pid=30, stopped=True)])],
        ],
    ),
    "shared-core": (
        [on(SMT, job([0, 8]))],
        "hardware threads of core 0 while 7 cores are free",
        [
            [on(SMT, job([0, 1]))],
            [on(SMT, job(range(16)))],
            [on(SMT, job([0, 8], cgroup=STEP, cpusets=["0,8", "0,8"], **IN_JOB))],
            [on(SMT, job([0, 8], **IN_JOB))],  # a scheduler without cpusets
        ],
    ),
    "threads-confined": (
        [on(SMT, job([0], threads=[Thread()] * 4))],
        "4 busy threads, but may use only CPU 0",
        [
            [on(SMT, job(["0-3"], threads=[Thread()] * 4))],
            [on(SMT, job([0], threads=[Thread()] + [Thread(demand=0.02)] * 3))],
        ],
    ),
    "spans-domains": (
        [on(REFERENCE, job(["0,1", "2,3"]))],
        "ranks 0 and 1 straddle sockets",
        [
            [on(REFERENCE, job(["0,2", "1,3"]))],
            [on(regular(2, 6), job(["0-3", "4-7", "8-11"]))],  # three fours do not fit in two sixes
            [on(REFERENCE, job(["0-5"]))],
        ],
    ),
    "remote-memory": (
        [on(SMT, job([0], memory={0: 10 * MIB, 1: 90 * MIB}))],
        "90 MiB of its 100 MiB",
        [
            [on(SMT, job([0], memory={0: 90 * MIB, 1: 10 * MIB}))],
            [on(SMT, job([0], memory={1: 1 * MIB}))],
            [on(regular(2, 4, numa=2), job([0], memory={1: 90 * MIB}))],  # the same socket
        ],
    ),
    "foreign-load": (
        [on(SMT, job([0]) + [hog("0")])],
        "gzip (pid 500, uid 0) takes 50% of CPU 0",
        [
            [on(SMT, job([0]) + [hog("1")])],
            [on(SMT, job([0]) + [hog("0", demand=0.1)])],
            [on(SMT, job([0], threads=[Thread(demand=0.3)]) + [hog("0", demand=0.6)])],
        ],
    ),
    "slow-cores": (
        [on(HYBRID, job([0, 16]))],
        "rank 1 is on efficiency cores (CPU 16)",
        [[on(HYBRID, job([0, 2]))], [on(HYBRID, job([16, 17]))]],
    ),
    "software-mismatch": (
        pair([open_mpi(1, 2, "0", libraries=["/usr/lib/libmpi.so.12"])]),
        "/usr/lib/libmpi.so.12 on n2, but /opt/mpi/lib/libmpi.so.40 on n1",
        [
            pair([open_mpi(1, 2, "0")]),
            pair([open_mpi(1, 2, "0", libraries=[])]),
            pair(
                [
                    open_mpi(
                        1,
                        2,
                        "0",
                        libraries=["/opt/mpi/lib/libmpi.so.40 (deleted)", "/l/libucp.so.0"],
                    )
                ]
            ),
        ],
    ),
    "unbound": ([on(SMT, job(["0-15"] * 2))], "is not bound", [[on(SMT, job([0, 1]))]]),
    "idle-node": (
        pair([]),
        "No rank runs on n2",
        [
            [on(SMT, []), Node("n2", SMT)],
            pair([hog("0")]),  # it may be another user's rank
            pair([open_mpi(0, 2, "0")], identity="boot-n1.1"),
        ],
    ),
    "cpu-quota": (
        [throttled(600_000)],
        "the CPU quota of cgroup /slurm holds up rank 0, which gets 40% of a CPU",
        [
            [throttled(90_000, quota=0.85)],
            [throttled(600_000, cgroup="/slurm/uid_1000/job_70", quota=0.85)],
            [throttled(600_000, quota=1)],
        ],
    ),
    "waiting-for-cpu": (
        [throttled(0)],
        "rank 0 waits for a CPU 60% of the time, on CPU 0",
        [[throttled(0, quota=0.8)], [on(SMT, job(["0-3"], threads=[Thread()] * 4, quota=0.9))]],
    ),
    "unused-cores": (
        [on(SMT, job([0, 1], cgroup=STEP, cpusets=["0-3,8-11"] * 2))],
        "2 of the job's 4 cores are idle",
        [
            [on(SMT, job([0, 1, 2, 3], cgroup=STEP, cpusets=["0-3,8-11"] * 2))],
            [on(SMT, job([0, 1]))],  # nothing says that the other cores are its
            [on(SMT, job([0, 1], cgroup=STEP, cpusets=["0-3"] * 2, threads=[Thread(demand=0)]))],
        ],
    ),
    "idle-rank": (
        pair([open_mpi(1, 2, "0", threads=[Thread(demand=0)])]),
        "Rank 1 of job 7 (solver) is idle on n2",
        [[on(SMT, job([0, 1], threads=[Thread(demand=0)]))]],
    ),
}


# id: its job, ranks, cpus and value, and words of its fix.
FACTS = {
    "shared-cpu": ("4714", "0-1", "0", 2, "with Open MPI 4, use --map-by core --bind-to core"),
    "shared-core": ("4714", "0-1", "0,8", 2, "use --map-by core --bind-to core"),
    "threads-confined": ("4714", "0", "0", 4, "use --map-by slot:PE=4 --bind-to core"),
    "spans-domains": ("4714", "0-1", "0-3", None, "use --map-by slot:PE=2 --bind-to core"),
    "remote-memory": ("4714", "0", "0", 90 << 20, "Drop any numactl --membind"),
    "foreign-load": ("4714", "0", "0", 50, "Have pid 500 stopped or moved"),
    "slow-cores": ("4714", "1", "16", None, "Give each rank a core of its own"),
    "software-mismatch": ("4714", "1", None, None, "Load the same modules on all nodes"),
    "unbound": ("4714", "0-1", None, None, "use --map-by core --bind-to core"),
    "idle-node": (None, None, None, None, "that the launcher is given the hostfile"),
    "cpu-quota": ("4714", "0", None, 60, "Ask for more CPUs"),
    "waiting-for-cpu": ("4714", "0", "0", 60, "ranktop cannot tell why"),
    "unused-cores": ("4714", None, None, 2, "room for more ranks or threads"),
    "idle-rank": ("4714", "1", "0", 0, "'ranktop where' shows"),
}


LOST_BY_TWIN = {("shared-cpu", 2): 100, ("foreign-load", 2): 70, ("cpu-quota", 0): 15,
                ("cpu-quota", 1): 15, ("waiting-for-cpu", 0): 20, ("waiting-for-cpu", 1): 10,
                ("unused-cores", 2): 100, ("idle-rank", 0): 100}


@pytest.mark.parametrize("name", CASES)
def test_a_fault_is_found_with_evidence_and_a_fix(findings, name):
    nodes, words, _ = CASES[name]
    found = findings(*nodes)
    assert list(found) == ["time-lost"] * (name == "idle-rank") + [name]
    *facts, fix = FACTS[name]
    assert words in found[name]["message"] and fix in found[name]["fix"]
    assert [found[name][key] for key in ("job", "ranks", "cpus", "value")] == facts


@pytest.mark.parametrize(
    "name, twin", [(name, i) for name in CASES for i in range(len(CASES[name][2]))]
)
def test_a_twin_without_the_fault_raises_nothing_but_the_time_that_it_loses(findings, name, twin):
    found = findings(*CASES[name][2][twin])
    lost = LOST_BY_TWIN.get((name, twin))
    assert {each["id"]: each["cost"] for each in found.values()} == (
        {"time-lost": lost} if lost else {})


def test_a_quota_of_cgroup_version_1_counts_in_nanoseconds(findings):
    node = on(SMT, job([0], quota=0.4), metrics={("throttled_time", "cpu:"): 600_000_000})
    assert findings(node)["cpu-quota"]["value"] == 60


def test_overlapping_masks_are_too_few_only_together(findings):
    assert "shared-cpu" in findings(on(SMT, job(["0-1", "1-2", "0,2", "0-1"])))
    assert findings(on(SMT, job(["0-1", "1-2", "0,2"]))) == {}


def test_ranks_that_wait_for_each_other_are_no_foreign_load(findings):
    assert set(findings(on(REFERENCE, job(["0-7"] * 12)))) == {"shared-cpu", "unbound"}


def test_nobody_is_told_to_have_ranktop_stopped(findings):
    fix = findings(on(SMT, [*job([0]), Process(7, "0", "ranktop")]))["foreign-load"]["fix"]
    assert "longer interval" in fix and "stopped" not in fix


def test_load_that_no_process_explains_is_foreign_too(findings):
    assert (
        "other work takes 50%"
        in findings(on(SMT, job([0]), unnamed={0: 1}))["foreign-load"]["message"]
    )


@pytest.mark.parametrize("load_after, ids", [({}, []), ({0: 1}, ["foreign-load"])])
def test_load_while_we_connect_is_measured_again(tmp_path, load_after, ids):
    node, probe = on(SMT, job([0]), unnamed={0: 1}), tmp_path / "probe"
    parts = [[node.hello(SMT.fingerprint()), *node.sample(0, 1000), *node.sample(1, 1000)]]
    node.unnamed = load_after
    parts += [[node.files()], node.sample(2, 1000)]
    for number, lines in enumerate(parts):
        (tmp_path / str(number)).write_text("\n".join(lines) + "\n")
    write_script(probe, f"""
        cd {tmp_path} && cat 0
        grep -q ' files$' && cat 1
        grep -q '^boot.* watch' && cat 2 -
    """)
    found = document("report", "--probe", probe)
    assert [finding["id"] for finding in found["findings"]] == ids


def test_a_missing_rank_needs_certainty(simulate, findings):
    three = [open_mpi(0, 3, "0", **IN_JOB), open_mpi(2, 3, "1", **IN_JOB)]
    assert "has rank 1." in findings(on(SMT, three), **SCHEDULED)["missing-rank"]["message"]
    assert findings(on(SMT, three)) == {}
    assert (
        "2 of 3 ranks seen"
        in document("report", "-r", simulate(on(SMT, three)))["jobs"][0]["placement"]["summary"]
    )
    assert findings(on(SMT, three), scheduler="slurm", job="8") == {}
    assert findings(on(SMT, [open_mpi(0, 3, "0", start=UPTIME, **IN_JOB)]), **SCHEDULED) == {}
    down = simulate(on(SMT, three), Node("n2", SMT, down="no route"), **SCHEDULED)
    assert document("check", "-r", down, status=3)["findings"] == []


def test_a_duplicate_rank_is_not_an_alias(findings):
    found = findings(*pair([open_mpi(0, 2, "0", **IN_JOB)]), **SCHEDULED)
    assert "pid 20000 on n1 and pid 20000 on n2" in found["duplicate-rank"]["message"]
    whole = job([0, 1], **IN_JOB)
    assert (
        findings(on(SMT, whole), Node("n1-ib", SMT, whole, identity="boot-n1.1"), **SCHEDULED) == {}
    )


def test_a_thousand_nodes_with_one_fault_make_one_finding(findings):
    nodes = [Node(f"n{i:04}", REFERENCE, job([0, 0], 2 * i, 2000)) for i in range(1000)]
    (finding,) = findings(*nodes).values()
    assert len(finding["nodes"]) == 1000
    assert (
        finding["message"].startswith("On n0000, ")
        and "Likewise on n[0001-0999]." in finding["message"]
    )


def test_scenario_jobs_collide(simulate):
    ranks = job(range(64), job="A") + [
        open_mpi(i, 64, str(i), job="B", pid=30000 + i) for i in range(64)
    ]
    found = document("check", "-r", simulate(on(regular(2, 128), ranks), intervals=1), status=1)
    assert [(j["id"], j["ranks"][0]["rank"], len(j["ranks"])) for j in found["jobs"]] == [
        ("A", 0, 64),
        ("B", 0, 64),
    ]
    (finding,) = found["findings"]
    assert (
        "2 launches of job solver have 128 ranks on CPUs 0-63 while 192 cores are free"
        in finding["message"]
    )
    assert "CPUs of its own" in finding["fix"] and "--cpu-list 64-127" in finding["fix"]


def test_scenario_ranks_on_one_core(findings):
    nodes = [
        Node(
            f"h{i:02}",
            REFERENCE,
            [open_mpi(r, 94, "0") for r in {18: (18, 66), 66: ()}.get(i, (i,))],
        )
        for i in range(94)
    ]
    found = findings(*nodes)
    assert "On h18, ranks 18 and 66 share CPU 0" in found["shared-cpu"]["message"]
    assert found["idle-node"]["nodes"] == ["h66"]


def test_scenario_hyperthread_siblings(findings):
    (finding,) = findings(on(regular(2, 14, smt=2), job([0, 28, 14, 42]))).values()
    assert finding["id"] == "shared-core"
    assert "26 cores are free. In all, 4 ranks share 2 cores" in finding["message"]


def test_scenario_openmp_confined(findings):
    rank = job([0], threads=[Thread()] * 128, cgroup=STEP, cpusets=["0-127"] * 2, **IN_JOB)
    found = findings(Node("n1", regular(2, 64), rank, slots=128), **SCHEDULED)
    finding = found["threads-confined"]
    assert list(found) == ["threads-confined"] and finding["cost"] >= 99
    assert "128 busy threads, but may use only CPU 0" in finding["message"]
    assert finding["remedy"] == {"flags": "--bind-to none", "variables": {"OMP_NUM_THREADS": "128"}}


def test_scenario_cpuset_oversubscribed(findings):
    rank = job(
        ["0-3"], threads=[Thread()] * 16, cgroup="/pbs_jobs.service/jobid/7.pbs", cpusets=["0-3"]
    )
    (finding,) = findings(on(regular(2, 8), rank)).values()
    assert ("16 busy threads, but may use only CPUs 0-3" in finding["message"]
            and "OMP_NUM_THREADS=4" in finding["fix"])


def test_scenario_cpuset_against_affinity(simulate):
    machine = regular(2, 64, smt=2)
    masks = [cpu_list([0, 1, 128, 129]), cpu_list([2, 3, 130, 131])]
    nodes = [
        Node(name, machine, job(masks, first, 4, cgroup=STEP, cpusets=[cpuset] * 2,
                                threads=[Thread()] * 2))
        for name, first, cpuset in [("whole", 0, "0-255"), ("part", 2, "0-3,128-131")]
    ]
    found = document("check", "-r", simulate(*nodes, intervals=1))
    assert found["findings"] == [] and [node["counts"]["pus"] for node in found["nodes"]] == [
        256,
        256,
    ]
    last = found["jobs"][0]["ranks"][3]
    assert (last["cpus"], last["cpuset"]) == ("2-3,130-131", "0-3,128-131")


def test_scenario_hybrid_cores(simulate):
    found = document(
        "check", "-r", simulate(on(HYBRID, job([*range(0, 16, 2), *range(16, 24)]))), status=1
    )
    assert (found["nodes"][0]["counts"]["cores"], found["nodes"][0]["counts"]["pus"]) == (16, 24)
    assert "ranks 8-15 are on efficiency cores" in found["findings"][0]["message"]


def test_a_rank_may_straddle_sockets_if_the_scheduler_gave_it_those_cpus(findings):
    ranks = job(["8-15"], **IN_JOB)
    assert findings(on(regular(2, 12), ranks), **SCHEDULED) == {}


def test_forked_workers_count_as_processes(findings):
    workers = [open_mpi(0, 1, "0", pid=30 + n, parent=20000, flags=FORKED) for n in range(3)]
    finding = findings(on(SMT, job([0]) + workers))["threads-confined"]
    assert "4 busy processes" in finding["message"] and finding["remedy"]["variables"] == {}


def test_another_batch_jobs_fault_is_ours_only_if_it_collides(findings):
    def other(mask):
        theirs = {"variables": {"SLURM_JOB_ID": 8}, "threads": [Thread()] * 2}
        return on(SMT, job([0], **IN_JOB) + job([mask], job="9", pid=30, **theirs))

    assert findings(other(1), **SCHEDULED) == {}
    assert list(findings(other(0), **SCHEDULED)) == ["shared-cpu"]
    assert "in job 8 (solver), rank 0" in findings(other(1))["threads-confined"]["message"]


@pytest.mark.parametrize(
    "odd, usual, differs",
    [
        (["/l/libmpich.so.12", "/l/libucp.so.0"], ["/l/libmpi.so.40", "/l/libucp.so.0"], True),
        (["/l/libmpi.so.40", "/l/libfabric.so.1"], ["/l/libmpi.so.40", "/l/libucp.so.0"], True),
        (["/tmp/spindle.11/libmpi.so.40"], ["/tmp/spindle.52/libmpi.so.40"], False),
    ],
)
def test_the_node_with_other_libraries_than_most_is_named(findings, odd, usual, differs):
    nodes = [Node(f"n{n}", SMT, job([0], n, 3, libraries=usual if n else odd)) for n in range(3)]
    assert [f["nodes"] for f in findings(*nodes).values()] == [["n0"]] * differs


def test_a_stopped_rank_is_not_called_idle(findings):
    assert findings(*pair([open_mpi(1, 2, "0", stopped=True)])).keys() == {"rank-stopped"}
