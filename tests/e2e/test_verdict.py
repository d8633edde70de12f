"""The verdict of simulated jobs, and the findings that explain lost time."""
import pytest

from harness import SOURCE, checked, document, findings, run, screen
from sim.devices import POLARIS
from sim.machines import HASWELL, REFERENCE, SMT
from sim.nodes import FORKED, Node, Process, Stack, Thread, job, open_mpi
from test_account import HELD, SCHEDULED, node

GOMP = "/usr/lib/libgomp.so.1"


def ranks(*details):
    return [open_mpi(n, len(details), str(n), **own) for n, own in enumerate(details)]


def waits(kind, demand=0.0, **more):
    return {"threads": [Thread(demand=demand, wait=kind)], **more}


def stage(pid, name, **more):
    return Process(pid, "0-3", name, parent=20000, libraries=[], variables={
        "OMPI_COMM_WORLD_RANK": 0, "OMPI_COMM_WORLD_SIZE": 1, "PMIX_NAMESPACE": "4714",
        "OMPI_MCA_ess_base_jobid": "4714"}, **more)


def pipeline(**gzip):
    shell = open_mpi(0, 1, "0-3", name="bash", libraries=[], **waits("child"))
    writer = stage(20001, "bwa", **waits("pipe-write", 0.2),
                   party=("pipe-write", "write", "", 20002, "gzip"))
    return [shell, writer, stage(20002, "gzip", **gzip)]


FSYNC = waits("file", 0.25, party=("file", "fsync", "/scratch/history", 0, ""))

# id: a node with the fault, the verdict's state, the cost, and words of the message.
LOSSES = {
    "io-bound": (node(ranks(FSYNC, *[{"mpi": 0.75}] * 3)), "slow", 75,
                 "rank 0 on n1 waits 75% of its time for fsync of /scratch/history"),
    "mpi-bound": (node(ranks(*[{"mpi": 0.6, "stacks": [Stack("main > MPI_Allreduce", "a.c:7")]}]
                             * 4)), "slow", 60, "main > MPI_Allreduce (a.c:7)"),
    "load-imbalance": (node(ranks({}, {"mpi": 0.8})), "slow", 40, "waits for rank 0"),
    "lock-bound": (node(job(["0-1"], name="train", program="/usr/bin/python3.11", libraries=[],
                            threads=[Thread(demand=0.5, wait="lock")] * 2)),
                   "slow", 50, "Python's global lock"),
    "thread-imbalance": (node(job(["0-3"], threads=[Thread()] * 4, openmp=0.4, libraries=[GOMP])),
                         "slow", 40, "wait 40% of their time"),
    "pipeline-bound": (node(pipeline()), "slow", 40, "as slow as its stage gzip (pid 20002)"),
    "time-lost": (node(job([0], libraries=[], **waits("network", 0.3),
                           party=("network", "recv", "10.0.0.9:5432", 0, ""))),
                  "slow", 70, "waits for the connection to 10.0.0.9:5432"),
    "rank-stopped": (node(ranks({"stopped": True}, {})), "slow", 50, "rank 0 (pid 20000 on n1)"),
    "rank-died": (node(ranks({}, {"alive": range(5), "signal": 11})), "failed", 0,
                  "rank 1 died of SIGSEGV on n1"),
    "separate-runs": (node(job([0, 1], libraries=["/usr/lib/libmpich.so.12", "mpich_shar"],
                               variables={"PMIX_RANK": 0})),
                      "slow", None, "2 separate runs of solver"),
}


@pytest.mark.parametrize("name", LOSSES)
def test_a_loss_is_charged_once_to_its_root(simulate, name):
    machine, state, cost, words = LOSSES[name]
    path = simulate(machine, intervals=25, runtimes=True)
    found = checked("-r", path)
    (finding,) = [each for each in found["findings"] if each["id"] != "unbound"]
    assert (found["verdict"]["state"], found["verdict"]["finding"]) == (state, name)
    assert finding["cost"] == pytest.approx(cost, abs=2) and words in finding["message"]
    assert document("summary", "-r", path)["verdict"]["finding"] == name


def test_time_in_mpi_on_all_ranks_alike_names_them_all(simulate):
    path = simulate(Node("n1", REFERENCE, job(range(8), mpi=0.15), jitter=0.03, samples=True),
                    intervals=3, runtimes=True)
    (finding,) = [each for each in checked("-r", path)["findings"] if each["id"] == "mpi-bound"]
    assert finding["ranks"] == "0-7"


@pytest.mark.parametrize("share, is_named", [(0.03, False), (0.8, True)])
def test_a_place_is_not_named_if_most_of_the_time_is_at_none(simulate, share, is_named):
    stacks = [Stack("[gzip]", share=1 - share), Stack("[gzip] > read", share=share)]
    path = simulate(node(pipeline(stacks=stacks)), intervals=25, runtimes=True)
    found = {each["id"]: each["message"] for each in checked("-r", path)["findings"]}
    assert ("read" in found["pipeline-bound"].partition(":")[0]) == is_named


def state_of(path, *options):
    return checked("-r", path, *options)["verdict"]["state"]


@pytest.mark.parametrize("nodes, state", [
    ([node(ranks({}, {}))], "ok"),
    ([node(ranks({"mpi": 0.2}, {"mpi": 0.2}))], "ok"),
    ([node(ranks({"mpi": 1}, {}, {}))], "ok"),  # a manager
    ([node(ranks({}, {}), unsampled="denied")], "partial"),
    ([node(job([0], libraries=[]), unsampled="denied")], "ok"),  # nothing in it can spin
    ([node([])], "unknown"),
    ([node(job([0], size=2))], "unknown"),
    ([node(job([0])), Node("n2", SMT, down="no route")], "unknown"),
    ([node(job([0], size=2), HASWELL),
      Node("n2", REFERENCE, job([0], 1, 2), samples=True, waits=True)], "at-risk"),
    ([node(job([0, 0]))], "slow")])
def test_every_command_and_the_views_give_one_verdict(simulate, nodes, state):
    path = simulate(*nodes, intervals=20)
    verdict = checked("-r", path)["verdict"]
    assert verdict["state"] == state
    for command in "report", "where":
        assert document(command, "-r", path, status=(0, 3))["verdict"] == verdict
    first = run("check", "-r", path, status=(0, 1, 3)).stdout.splitlines()[0]
    assert first.endswith(verdict["message"])
    assert " ".join(first.replace(":", "", 1).split()) in " ".join(screen(path, "").split())


def test_not_checked_has_what_did_not_run(simulate):
    def ids(**more):
        verdict = checked("-r", simulate(node(ranks({}, {}), clock=3000, **more)))["verdict"]
        return {each["id"] for each in verdict["not_checked"]}
    assert ids(unsampled="denied") - ids() == {"thread-imbalance", "load-imbalance", "mpi-bound"}
    assert ids(waits=False) - ids() == {"io-bound", "lock-bound", "pipeline-bound", "separate-runs"}


@pytest.mark.parametrize("kind, state", [("lock", "hung"), ("pipe-read", "hung"), ("file", "hung"),
                                         ("network", "hung"), ("timer", "slow")])
def test_a_job_without_mpi_or_samples_hangs_unless_a_timer_runs(simulate, kind, state):
    path = simulate(node(job([0], libraries=[], **waits(kind)), unsampled="denied"), intervals=40)
    assert state_of(path) == state
    assert state_of(path, "--at", 20) == ("unknown" if state == "hung" else "slow")


def test_a_busy_gpu_is_no_hang(simulate):
    machine, devices = POLARIS
    pair = ranks(waits("gpu", gpu=0), {"mpi": 1})
    pair[0].mask, pair[1].mask = "24", "25"
    found = checked("-r", simulate(node(pair, machine, devices=devices), intervals=40))
    assert found["verdict"]["state"] == "ok" and found["account"]["gpu"] == 50
    assert not {"no-progress", "idle-rank"} & {each["id"] for each in found["findings"]}


def test_a_rank_that_ends_long_before_those_that_wait_for_it_has_died(simulate):
    path = simulate(node(ranks({"mpi": lambda step: step > 4}, {"alive": range(5)})), intervals=20)
    assert "rank 1 ended while the others still wait" in findings(path)["rank-died"]["message"]
    assert state_of(simulate(node(ranks({}, {"alive": range(5)})), intervals=20)) == "ok"


def test_idle_cores_do_not_hide_that_the_rest_waits(simulate):
    rank = job([0], libraries=[], cpusets=["0-7"] * 2, **HELD, **FSYNC)
    found = findings(simulate(node(rank, slots=8), **SCHEDULED))
    assert (found["io-bound"]["severity"], round(found["io-bound"]["cost"])) == ("warning", 9)


def test_half_filled_nodes_are_a_note(simulate):
    spread = job([0, 2, 4, 6], cpusets=["0-15"] * 2, **HELD)
    found = checked("-r", simulate(node(spread, slots=16), **SCHEDULED))
    assert found["verdict"]["state"] == "ok"
    assert [(each["id"], each["cost"]) for each in found["findings"]] == [("unused-cores", 50)]


def test_a_checkpoint_now_and_then_is_fine(simulate):
    writer = waits("file", lambda step: 0.2 if step % 30 in (20, 21) else 1)
    path = simulate(node(ranks(writer, writer)), intervals=90)
    assert document("summary", "-r", path)["verdict"]["state"] == "ok"


def test_workers_that_take_turns_at_a_file_name_its_holder(simulate):
    worker = waits("lock", 0.3, libraries=[], party=("lock", "flock", "/data/db", 77, "loader"))
    forked = open_mpi(0, 1, "1", pid=20001, parent=20000, flags=FORKED, **worker)
    message = findings(simulate(node(job([0], **worker) + [forked])))["lock-bound"]["message"]
    assert "the lock on /data/db that loader (pid 77) holds" in message


def test_with_expect_only_the_placement_counts(simulate):
    path = simulate(node(ranks(FSYNC, FSYNC)))
    assert state_of(path) == "slow"
    verdict = document("check", "-r", path, "--expect", "bunch")["verdict"]
    assert verdict["state"] == "partial"
    assert "io-bound" in [each["id"] for each in verdict["not_checked"]]


def test_memory_on_one_of_a_ranks_numa_nodes_is_said():
    recordings = SOURCE / "tests/cases/recordings"
    assert "3 NUMA nodes" in findings(recordings / "snc.rt")["remote-memory"]["message"]
    assert findings(recordings / "snc-healthy.rt") == {}


def test_stages_behind_one_that_waits_for_its_disk_are_charged_to_the_disk(simulate):
    shell, writer, last = pipeline()
    vars(last).update(FSYNC)
    writer.threads = [Thread(demand=0.01, wait="pipe-write")]
    for each in shell, writer, last:
        each.mask = "0"
    found = findings(simulate(node([shell, writer, last])))
    assert [each["id"] for each in found.values() if each["cost"]] == ["io-bound"]


def test_threads_behind_one_that_sleeps_are_charged_to_its_timer(simulate):
    threads = [Thread(demand=0.1, wait="timer")] + [Thread(demand=0.05, wait="lock")] * 4
    found = findings(simulate(node(job(["0-1"], libraries=[GOMP], threads=threads)), runtimes=True))
    assert list(found) == ["time-lost"] and "waits for a timer" in found["time-lost"]["message"]


def test_ranks_that_share_cpus_are_not_also_blamed_for_their_mpi(simulate):
    path = simulate(node(job([0, 0, 1, 1], mpi=0.9)), intervals=20)
    assert list(findings(path)) == ["shared-cpu"]


@pytest.mark.parametrize("demand, severity", [(0.7, "info"), (1, "warning")])
def test_more_threads_than_cpus_are_a_note_if_they_give_way(simulate, demand, severity):
    threads = [Thread(demand=demand, wait="lock")] * 4
    path = simulate(node(job(["0-1"], libraries=[], threads=threads, cpusets=["0-1"] * 2, **HELD)))
    assert findings(path)["threads-confined"]["severity"] == severity


@pytest.mark.parametrize("count, words", [(2, "fsync of /scratch/run/f"),
                                          (9, "fsync of many files in /scratch/run.")])
def test_a_folder_is_named_only_for_many_files(simulate, count, words):
    rank = job([0], **waits("file", 0.25))
    rank[0].party = lambda step: ("file", "fsync", f"/scratch/run/f{step % count}", 0, "")
    assert words in findings(simulate(node(rank), intervals=20))["io-bound"]["message"]


def test_a_rank_whose_io_also_takes_cpu_time_is_not_told_to_share_its_work(simulate):
    path = simulate(node(ranks(waits("file", 0.6), *[{"mpi": 0.8}] * 3)), intervals=25)
    assert {name: each["cost"] for name, each in findings(path).items()} == {"io-bound": 70}


def test_a_lone_rank_with_uneven_threads_is_not_told_to_drop_one(simulate):
    rank = job(["0-1"], threads=[Thread(), Thread(demand=0.3, wait="lock")], libraries=[GOMP],
               cpusets=["0-1"] * 2, **HELD)
    assert list(findings(simulate(node(rank), runtimes=True))) == ["thread-imbalance"]
