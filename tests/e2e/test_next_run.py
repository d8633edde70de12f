"""What a summary advises for the next run: only what cannot harm it."""
import pytest

from harness import SOURCE, document, run
from sim.launchers import GOMP, identity
from sim.machines import SMT, regular
from sim.nodes import FORKED, MPI, UPTIME, Node, Process, Stack, Thread, job, open_mpi

MIB = 1 << 20
START, MARK = 1_790_000_000_000, "9.1790000000000"
MARKED = {"SLURM_JOB_ID": 7, "OMPI_MCA_ranktop_run": MARK}
STEP = "/slurm/job_7/step_batch"
MACHINE = regular(1, 8)
IDLE = [Thread(demand=0)]
NOTHING = {"cores": None, "memory": None, "seconds": None}


def process(pid, name="solver", mask="0-3", **more):
    """One of the command's, in a job of four cores. The command itself is pid 10."""
    return Process(pid, mask, name, **{
        "parent": 9 if pid == 10 else 10, "variables": MARKED, "cgroup": STEP, "start": UPTIME,
        "cpusets": ["0-3"] * 3, "rss": 100 << 10, **more})


def shell():
    return process(10, "sh", threads=IDLE, rss=0)


def ranks(masks, first=0, size=None, **more):
    return job(masks, first, size, **{"parent": 10, "variables": MARKED, "start": UPTIME,
                                      "rss": 100 << 10, **more})


def cgroup(peak, limit=4000, cache=0):
    return {("job_peak", ":/slurm/job_7"): lambda step: (peak if step > 2 else 10) * MIB,
            ("job_cache", ":/slurm/job_7"): cache * MIB,
            ("memory_limit", ":/slurm/job_7"): limit * MIB,
            ("memory_anon", ":/slurm/job_7"): 10 * MIB}


@pytest.fixture
def recorded(simulate):
    def write(*nodes, seconds=20, largest=100, header=None, interval=1, **more):
        command = {"node": "boot-n1.1", "pid": 10, "start": START, "wrapper": 9, "shared": 0}
        header = {"command": command, "job_elapsed": 0, "job_memory": 4000 * MIB, **(header or {})}
        more.setdefault("command_end", (int(seconds * 1000), largest * MIB))
        return simulate(*nodes, intervals=int(seconds // interval), interval_ms=interval * 1000,
                        scheduler="slurm", job="7", runtimes=True, more_header=header, **more)
    return write


def on(*processes, machine=MACHINE, **more):
    return Node("n1", machine, processes, **{"slots": 4, **more})


def request(path, status=0):
    found = document("summary", "-r", path, status=status)
    assert [key for key in NOTHING if not found["request"][key]] == list(found["withheld"])
    return {key: found["request"][key] for key in NOTHING}


def text(path, status=0):
    return run("summary", "-r", path, status=status).stdout


def test_a_serial_run_gives_its_spare_cores_up(recorded):
    path = recorded(on(process(10)))
    assert text(path).split("\n  watched")[0].splitlines()[-1] == (
        "  next time, request 1 core, 200 MiB of memory and 5 minutes (--mem=200M --time=5) for "
        "this command only; add what the rest of the job script needs")
    assert text(path).count("1 core") == 1


@pytest.mark.parametrize("processes, cores", [
    ([process(10, threads=[Thread()] + [Thread(demand=lambda step: step == 9)] * 2)], 3),
    ([shell(), *(process(11 + n, alive=range(18, 21)) for n in range(3)),
      process(20, alive=range(18))], 3),
    ([process(10, threads=[Thread()] + [Thread(demand=0.1)] * 3)], 4),
    ([process(10, "time", threads=IDLE), process(11)], 1),
    ([shell(), process(11, "bwa", threads=[Thread(demand=0.2)]), process(12, "gzip")], None),
    ([shell(), process(11, "cat", threads=IDLE), process(12, "gzip")], None),
    ([process(10, "python3", threads=[Thread(demand=0.02)]), process(11, flags=FORKED)], None),
    ([process(10, threads=IDLE)], None),
], ids=["brief phase", "serial phase", "bursts", "wrapper", "pipeline", "idle stage", "loader",
        "asleep"])
def test_no_core_is_given_up_that_might_be_missed(recorded, processes, cores):
    path = recorded(on(*processes))
    assert request(path)["cores"] == cores
    assert "sk for" not in text(path)


def test_a_short_run_shows_too_little(recorded):
    assert request(recorded(on(process(10)), seconds=3))["cores"] is None


def test_the_cores_that_a_step_asks_for_are_kept(recorded):
    tasks = [process(20 + n, mask=mask, parent=1, variables={**identity("srun", n, 2, 7), **MARKED})
             for n, mask in enumerate(["0-1", "2-3"])]
    assert request(recorded(on(process(10, "srun", threads=IDLE), *tasks)))["cores"] == 4


def test_ranks_that_are_spread_out_keep_their_node(recorded):
    path = recorded(on(shell(), *ranks([0, 4]), machine=regular(2, 4), slots=8))
    assert request(path)["cores"] is None and "for the sake of memory" in text(path)


def test_hardware_threads_are_named_beside_the_cores(recorded):
    node = on(process(10, mask="0-1,8-9", cpusets=["0-1,8-9"] * 3, threads=[Thread()] * 4),
              machine=SMT)
    assert "request the same 2 cores (4 hardware threads)" in text(recorded(node))


def test_a_pool_that_is_too_large_asks_for_no_more_than_the_job_has(recorded):
    pool = [process(11 + n, flags=FORKED) for n in range(8)]
    assert request(recorded(on(shell(), *pool)))["cores"] == 4


def test_a_failed_run_is_no_guide(recorded):
    path = recorded(on(process(10)), fails=True)
    assert request(path) == NOTHING
    assert "no advice for the next run, since the command failed\n" in text(path)
    assert run("diff", recorded(on(process(10))), path).stdout.startswith(
        f"Which is faster is unknown. {path} does not count, since it failed.")


def test_a_hung_run_is_no_guide(recorded):
    hung = ranks(["0-7"] * 2, mpi=1.0, stacks=[Stack("main > MPI_Recv")])
    path = recorded(on(shell(), *hung, samples=True, slots=8), seconds=50)
    assert request(path) == NOTHING
    (unbound,) = [each for each in document("summary", "-r", path)["findings"]
                  if each["id"] == "unbound"]
    assert unbound["remedy"] is None and "since the job hangs" in unbound["fix"]


def test_a_recording_that_is_cut_is_no_guide(recorded):
    path = recorded(on(process(10)))
    path.write_bytes(path.read_bytes()[:-20])
    assert request(path) == NOTHING and "not watched from start to end" in text(path)
    assert run("diff", recorded(on(process(10))), path).stdout.startswith(
        f"Which is faster is unknown. {path} does not count, since it was not watched")


def test_a_job_that_was_watched_from_outside_may_have_been_cancelled(simulate):
    path = simulate(on(*job([0, 1], start=UPTIME)), intervals=20, scheduler="slurm", job="7",
                    job_ends=True)
    assert request(path) == NOTHING and "only 'ranktop run' sees" in text(path)


def two_nodes(**second):
    return (on(shell(), *ranks(range(4), size=8), metrics=cgroup(500)),
            Node("n2", MACHINE, ranks(range(4), 4, 8, parent=1), 4, metrics=cgroup(900), **second))


def test_a_request_for_several_nodes_names_them(recorded):
    said = text(recorded(*two_nodes()))
    assert "the same 8 cores on 2 nodes, 1.17 GiB of memory per node" in said


@pytest.mark.parametrize("second, gap, status", [
    ({"away": (5, 15)}, "n2 was out of sight for 11s", 0),
    ({"away": (0, 10)}, "n2 was out of sight for 10s", 0),
    ({"lost_at": 10}, "n2 was out of sight for 11s", 3),
    ({"down": "no route", "lost_at": 0}, "n2 was out of sight for 20s", 3)])
def test_a_gap_is_named_and_nothing_rests_on_it(recorded, second, gap, status):
    path = recorded(*two_nodes(**second))
    assert request(path, status) == NOTHING
    assert f"not all was seen: {gap}" in text(path, status)
    compared = document("diff", recorded(*two_nodes()), path, status=status)
    assert "cores used" in [row["what"] for row in compared["unknown"]]
    assert compared["different"] == []
    assert compared["runs"][1]["cores"]["allocated"] == (None if "down" in second else 8)
    assert gap in run("diff", path, path, status=status).stdout


def test_a_reconnection_at_once_is_no_gap(recorded):
    assert request(recorded(*two_nodes(away=(5, 5))))["cores"] == 8


def test_the_helper_of_a_lone_mpi_program_is_no_gap(recorded):
    path = recorded(on(process(10, libraries=[MPI]), process(11, "orted", threads=IDLE)))
    assert document("summary", "-r", path)["not_seen"] == []


@pytest.mark.parametrize("nodes, gap", [
    ([on(shell(), *ranks([0], size=2))], "only 1 of the 2 ranks of job 7 (solver) were seen"),
    ([on(shell(), process(11), process(12, "ssh", threads=IDLE))],
     "a launcher whose work was not seen"),
    ([on(shell(), process(11)), Node("n2", MACHINE, [Process(50, "0", "tool", start=UPTIME)])],
     "tool on n2 is probably the job's")])
def test_work_that_was_not_seen_is_a_gap(recorded, nodes, gap):
    path = recorded(*nodes)
    assert request(path) == NOTHING and gap in document("summary", "-r", path)["not_seen"][0]


def test_the_time_is_the_commands_own(recorded):
    path = recorded(on(process(10)), seconds=900, interval=10, header={"job_elapsed": 3000})
    assert request(path)["seconds"] == 1200
    assert "--time" not in text(path) and "which took 50m00s before it\n" in text(path)


def test_diff_goes_by_the_commands_own_time(recorded):
    paths = [recorded(on(process(10)), seconds=seconds) for seconds in (7.39, 8.77)]
    assert "took 19% longer" in run("diff", *paths).stdout


def test_no_request_exceeds_the_limits_in_force(recorded):
    path = recorded(on(process(10), metrics=cgroup(950, 1000)), seconds=3500, interval=100,
                    header={"job_limit": 3600, "job_memory": 1000 * MIB})
    assert request(path) == {"cores": 1, "memory": 1000 * MIB, "seconds": 3600}


def test_a_node_has_no_more_memory_to_give(recorded):
    kib = 0.8 * (MACHINE.gib << 20)
    path = recorded(on(process(10, rss=int(kib))), header={"job_memory": 0})
    assert request(path)["memory"] is None and "nearly all of a node's memory" in text(path)


def test_slurm_is_not_asked_for_memory_that_it_does_not_give_out(recorded):
    said = text(recorded(on(process(10)), header={"job_memory": 0}))
    assert "200 MiB of memory" in said and "--mem" not in said


def launches(alive):
    return [open_mpi(0, 1, str(n), job=f"j{n}", pid=20 + n, parent=10, variables=MARKED,
                     start=UPTIME, rss=300 << 10, alive=alive(n)) for n in range(3)]


@pytest.mark.parametrize("node, largest, peak, asked", [
    (on(shell(), *launches(lambda n: range(99))), 300, 900, 1200),
    (on(shell(), *launches(lambda n: range(5 * n, 5 * n + 5))), 300, 300, 400),
    (on(process(10)), 600, 600, None),
    (on(shell(), process(11), process(12)), 600, 600, None),
    (on(shell(), process(11), process(12)), 110, 220, 300),
    (on(process(10), metrics={("shared_kib", ""): 500 << 10}), 100, 600, 800),
    (on(process(10), metrics={("shared_kib", ""): lambda step: (step == 9) * 500 << 10}), 100, 600,
     None),
    (on(shell(), process(11, parent=1)), 0, 100, None),
    (on(shell(), process(11, parent=1), metrics=cgroup(900)), 0, 900, 1200),
    (on(shell(), process(11, parent=1), metrics=cgroup(2000, cache=1500)), 0, 500, 2500),
], ids=["at once", "in turn", "last peak", "unseen peaks", "last growth", "shared", "brief shared",
        "no descendant", "cgroup", "cached files"])
def test_memory_is_the_peak_of_all_that_ran_at_once(recorded, node, largest, peak, asked):
    found = document("summary", "-r", recorded(node, largest=largest))
    assert (found["memory"]["peak"], found["request"]["memory"]) == (peak * MIB,
                                                                     asked and asked * MIB)
    assert asked or found["request"]["cores"] in (None, 4)


def foreign(**more):
    return job([5, 5], **{"job": "other", "start": UPTIME + 300, "alive": range(3, 99), **more})


@pytest.mark.parametrize("others", [
    foreign(), foreign(variables={"SLURM_JOB_ID": 7}),
    foreign(variables={**MARKED, "OMPI_MCA_ranktop_run": "8.1"}),
    [Process(30, "1", "detached", variables={"SLURM_JOB_ID": 7})],
    [Process(8, "0-3", "bash", variables={"SLURM_JOB_ID": 7}, threads=IDLE),
     Process(9, "0-3", "ranktop", parent=8, variables={"SLURM_JOB_ID": 7}, threads=IDLE),
     Process(30, "1", "beside", parent=8, variables={"SLURM_JOB_ID": 7})]])
def test_only_the_commands_own_work_counts(recorded, others):
    path = recorded(on(process(10), *others))
    found = document("summary", "-r", path)
    assert [[rank["cpu"] for rank in each["ranks"]] for each in found["jobs"]] == [[100]]
    assert [each["id"] for each in found["findings"]] == ["unused-cores"]
    assert request(path) == {"cores": 1, "memory": 200 * MIB, "seconds": 300}


def test_a_launch_that_has_lost_the_mark_is_known_by_its_launcher(recorded):
    tasks = [process(20, mask="0", parent=1, variables=identity("srun", 0, 1, 7))]
    found = document("summary", "-r", recorded(on(process(10, "srun", threads=IDLE), *tasks)))
    assert ([each["id"] for each in found["jobs"]], found["not_seen"]) == (["7.0"], [])


def test_a_fix_from_a_serial_phase_does_not_confine_the_later_threads(simulate):
    late = [Thread()] + [Thread(demand=lambda step: step > 10)] * 3
    node = Node("n1", regular(2, 4), job(["0-7"] * 2, threads=late))
    (finding,) = document("summary", "-r", simulate(node, intervals=20, runtimes=True))["findings"]
    assert "PE=4" in finding["remedy"]["flags"]


@pytest.mark.parametrize("variables", [{}, {"OMP_NUM_THREADS": 4}])
def test_a_fix_leaves_room_for_threads_that_have_not_started(simulate, variables):
    node = Node("n1", regular(2, 4), job(["0-7"] * 2, libraries=[GOMP], variables=variables))
    (finding,) = document("check", "-r", simulate(node, runtimes=True))["findings"]
    assert "PE=4" in finding["remedy"]["flags"]
    assert {**variables, **finding["remedy"]["variables"]}["OMP_NUM_THREADS"] in (4, "4")


def test_a_summary_has_a_findings_worst_state():
    hang = document("summary", "-r", SOURCE / "tests/cases/recordings/worsening.rt")["findings"][0]
    assert (hang["severity"], hang["from"], hang["to"]) == ("warning", 30, 130)
    assert "rank 1 in main > MPI_Recv" in hang["message"]


def test_a_summary_has_all_nodes_of_a_finding(simulate):
    (load,) = document("summary", "-r", SOURCE / "tests/cases/recordings/moving.rt")["findings"]
    assert load["nodes"] == ["n1", "n2", "n3", "n4"] and "n[2-4]" in load["message"]
    nodes = [Node(f"n{n}", SMT, job([0], n, 2) + [
        Process(77, "0", uid=7, readable=False, alive=range(10 * n, 10 * n + 8))]) for n in (0, 1)]
    (load,) = document("summary", "-r", simulate(*nodes, intervals=20))["findings"]
    assert load["nodes"] == ["n0", "n1"] and load["message"].endswith("At other times on n1.")


@pytest.mark.parametrize("late, expected", [(4, [1, 1200 * MIB, 300]),
                                            (25, [None, 1200 * MIB, 300])])
def test_a_slow_start_leaves_what_the_kernel_has_counted(recorded, late, expected):
    command = {"node": "boot-n1.1", "pid": 10, "start": START - 1000 * late, "wrapper": 9}
    path = recorded(on(process(10, variables={"SLURM_JOB_ID": 7}), metrics=cgroup(900)),
                    seconds=60, header={"command": command})
    assert list(request(path).values()) == expected


def test_a_node_with_less_memory_does_not_cap_the_others(recorded):
    nodes = two_nodes()
    nodes[0].metrics, nodes[1].metrics = cgroup(800, 1000), cgroup(2800)
    path = recorded(*nodes, header={"job_memory": 1000 * MIB})
    assert request(path)["memory"] is None and "different amounts" in text(path)


def test_the_users_earlier_shared_files_may_have_been_replaced(recorded):
    command = {"node": "boot-n1.1", "pid": 10, "start": START, "wrapper": 9,
               "own_shared": 200 * MIB}
    assert request(recorded(on(process(10)), header={"command": command}))["memory"] == 400 * MIB


@pytest.mark.parametrize("limit, asked", [(":/slurm/job_7", 4000 * MIB), (f":{STEP}", None)])
def test_more_memory_is_asked_for_where_that_helps(recorded, limit, asked):
    metrics = {("memory_limit", limit): 500 * MIB, ("memory_anon", limit): 490 * MIB,
               ("oom_kills", limit): lambda step: int(step == 15), **cgroup(500)}
    path = recorded(on(shell(), process(11, alive=range(15)), metrics=metrics))
    assert request(path) == {**NOTHING, "memory": asked}
    assert ("the limit was that of a step" in text(path)) == (not asked)


def test_a_kill_in_the_last_sample_counts_though_the_command_succeeded(recorded):
    group = ":/slurm/job_7"
    metrics = {("oom_kills", group): lambda step: int(step == 20), **cgroup(500, limit=500),
               ("memory_anon", group): 490 * MIB}
    path = recorded(on(shell(), process(11, alive=range(20)), metrics=metrics))
    assert request(path) == {**NOTHING, "memory": 500 * MIB}
    assert "more than 500 MiB" in text(path)


@pytest.mark.parametrize("alive", [(range(4, 99), range(4, 99)), (range(17), range(17)),
                                   (range(99), range(4, 99))],
                         ids=["prolog", "teardown", "staggered"])
def test_a_launch_that_is_slow_to_start_or_end_is_no_gap(recorded, alive):
    tasks = [process(20 + n, mask=str(n), parent=1, alive=alive[n],
                     variables={**identity("srun", n, 2, 7), **MARKED}) for n in range(2)]
    path = recorded(on(process(10, "srun", threads=IDLE), *tasks))
    assert document("summary", "-r", path)["not_seen"] == [] and request(path)["seconds"] == 300


def test_a_launch_that_was_too_brief_to_see_may_need_the_cores(recorded):
    srun = process(11, "srun", threads=IDLE, alive=range(2))
    path = recorded(on(shell(), srun, process(12, alive=range(2, 99))))
    assert request(path)["cores"] is None and "a brief launch" in text(path)


def test_only_a_lone_program_gives_a_node_up(recorded):
    idle = Node("n2", MACHINE, slots=4)
    assert "request 1 core on 1 node" in text(recorded(on(process(10)), idle))
    assert request(recorded(on(shell(), process(11)), idle))["cores"] is None
