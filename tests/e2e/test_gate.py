"""Fixes that would harm, or that rest on too little, are withheld."""
import pytest

from harness import SOURCE, document, findings, run
from sim import launchers
from sim.devices import POLARIS
from sim.launchers import GOMP, identity
from sim.machines import HASWELL, HYBRID, REFERENCE, SMT, regular
from sim.nodes import UPTIME, Node, Process, Thread, job, open_mpi

RECORDINGS = SOURCE / "tests/cases/recordings"
IN_JOB = {"SLURM_JOB_ID": 7}


@pytest.fixture
def found(simulate):
    return lambda *nodes, **more: findings(simulate(*nodes, runtimes=True, **more),
                                           status=(0, 1, 3))


def withheld(finding):
    """The reason."""
    assert finding["remedy"] is None and finding["fix"].startswith("No advice, since ")
    return finding["fix"].split(". ")[0][len("No advice, since "):]


def test_a_fix_needs_the_whole_job(found):
    assert withheld(found(Node("n1", SMT, job([0, 0], size=4)))["shared-cpu"]) == (
        "only 2 of the 4 ranks are in sight")
    nodes = Node("n1", SMT, job([0, 0], size=4)), Node("n2", SMT, job([0, 1], 2, 4), lost_at=2)
    assert withheld(found(*nodes)["shared-cpu"]) == "n2 is out of sight"


@pytest.mark.parametrize("count, cpuset", [(1, "0,8"), (2, "0-1,8-9")])
def test_threads_that_work_on_sibling_hardware_threads_are_kept(found, count, cpuset):
    ranks = job([cpuset] * count, threads=[Thread()] * 2, libraries=[GOMP], cgroup="/job_7/step_0",
                cpusets=[cpuset] * 2, variables={"OMP_NUM_THREADS": 2})
    remedies = [each["remedy"] for each in found(Node("n", SMT, ranks)).values()]
    assert remedies == [{"flags": "--map-by core --bind-to core", "variables": {}}] * (count - 1)


def test_no_fix_leaves_working_cores_idle(found):
    ranks = job(["0-7"] * 3, threads=[Thread()] * 8, libraries=[GOMP])
    assert "leave 6 of the 8 CPUs" in withheld(found(Node("n", regular(1, 8), ranks))["shared-cpu"])
    bursts = job(["0-7"] * 2, threads=[Thread(demand=0.3)] * 4)
    assert "leave 2 of the 8" in withheld(found(Node("n", regular(1, 8), bursts))["unbound"])
    every_core = job([*range(0, 16, 2), *range(16, 24)])
    assert "leave 8 of the 16" in withheld(found(Node("n", HYBRID, every_core))["slow-cores"])


def step(mask, launcher="srun", variables=None):
    """A rank with four threads, whose step has `mask` of a job of four cores."""
    return Node("n", regular(1, 8), [Process(
        20, mask, threads=[Thread()] * 4, cgroup="/job_7/step_0/user/task_0",
        cpusets=[mask] * 3 + ["0-3"],
        variables={**identity(launcher, 0, 1, 7), **IN_JOB, **(variables or {})})], 4)


@pytest.mark.parametrize("variables, end", [({}, ""), ({"SLURM_MEM_PER_CPU": 100}, " --mem=0")])
def test_a_step_with_too_few_cpus_is_given_the_jobs(found, variables, end):
    batch = {"scheduler": "slurm", "job": "7"}
    assert found(step("0", variables=variables), **batch)["threads-confined"]["remedy"] == {
        "flags": f"-c 4 --cpu-bind=cores -m block:block{end}", "variables": {}}
    assert found(step("0-3"), **batch) == {}


def test_a_launcher_within_a_narrow_step_cannot_leave_it(found):
    finding = found(step("0", "openmpi4"))["threads-confined"]
    assert finding["remedy"] is None and "its Slurm step has only CPU 0" in finding["fix"]


def test_a_fix_stays_within_a_quota(found):
    def fix(cpus):
        quota = {("cpu_quota", ":/box"): cpus * 50000, ("cpu_period", ":/box"): 50000}
        return found(Node("n", SMT, job([0] * 4, cgroup="/box"), metrics=quota))["shared-cpu"]
    assert withheld(fix(2)) == "a quota limits the job to the time of 2 CPUs" and fix(4)["remedy"]


@pytest.mark.parametrize("mask, variables, reason", [
    ("0", {}, "process 0 may use only CPU 0"),
    ("0-3", {"OMP_THREAD_LIMIT": 2}, "OMP_THREAD_LIMIT=2 is set")])
def test_more_threads_are_advised_only_where_they_can_run(found, mask, variables, reason):
    task = Process(20, mask, libraries=[GOMP], cgroup="/job_7/step_batch", cpusets=["0-3"] * 2,
                   variables={**IN_JOB, "OMP_NUM_THREADS": 1, **variables})
    node = Node("n", regular(1, 8), [task], 4)
    assert withheld(found(node, scheduler="slurm", job="7")["unused-cores"]) == reason


@pytest.mark.parametrize("variables, limit", [
    ({"CUDA_VISIBLE_DEVICES": 0}, "CUDA_VISIBLE_DEVICES=0 hides the job's other GPUs"),
    ({"SLURM_GPUS_ON_NODE": 1}, "its Slurm step has only 1 of the job's 2 GPUs"), ({}, None)])
def test_a_limit_on_gpus_is_named(found, variables, limit):
    node = Node("n", POLARIS[0], job([0, 8], gpu=0, variables={**IN_JOB, **variables}),
                devices=POLARIS[1])
    fix = found(node, scheduler="slurm", job="7", gpus=2)["shared-gpu"]["fix"]
    assert fix.startswith(f"Mind that {limit}" if limit else "Have each rank")


def driver(launcher, flags, count, variables=None):
    cores = [[[core] for core in range(8)]]
    return Node("n", regular(1, 8), [process for n in range(count) for process in launchers.start(
        launcher, flags, {"OMP_NUM_THREADS": 1, **IN_JOB, **(variables or {})}, cores, 2, job=n + 1,
        cgroup="/job_7/step_batch", cpusets=["0-7"] * 2)], 8)


@pytest.mark.parametrize("count", [2, 4])
@pytest.mark.parametrize("launcher, variables, remedy", [
    ("openmpi4", {}, (None, {"OMPI_MCA_hwloc_base_binding_policy": "none"})),
    ("openmpi4", {"OMPI_MCA_hwloc_base_binding_policy": "core"}, ("--bind-to none", {})),
    ("openmpi5", {}, (None, {"PRTE_MCA_hwloc_default_binding_policy": "none"})),
    ("hydra", {}, ("-bind-to none", {}))])
def test_the_launches_of_one_driver_get_one_change(found, launcher, variables, remedy, count):
    before = found(driver(launcher, "core", count, variables), scheduler="slurm", job="7")
    assert "shared-cpu" in before
    for finding in before.values():
        assert f"Leave all {count} launches unbound" in finding["fix"]
        assert tuple(finding["remedy"].values()) == remedy
    after = found(driver(launcher, "none", count), scheduler="slurm", job="7")
    assert list(after) == ["unused-cores"] * (count == 2)


def test_more_launches_than_fit_get_no_flags(found):
    for finding in found(driver("openmpi4", "core", 5), scheduler="slurm", job="7").values():
        assert finding["remedy"] is None and "one after the other" in finding["fix"]


def with_worker(simulate, **more):
    script = Process(10, "0", "tool", variables=IN_JOB)
    login = Process(40, None, "bash", tty=more.pop("tty", False), operands=0)
    worker = Process(50, "1", "tool", **{"parent": 40, "start": UPTIME, **more})
    return simulate(Node("a", SMT, [script]), Node("b", SMT, [login, worker]), scheduler="slurm",
                    job="7", more_header={"job_elapsed": 5})


def test_a_job_with_only_such_workers_says_why_it_has_no_ranks(simulate):
    login = Process(40, None, "bash", operands=0)
    worker = Process(50, "1", "tool", parent=40, start=UPTIME)
    path = simulate(Node("b", SMT, [login, worker]), scheduler="slurm", job="7",
                    more_header={"job_elapsed": 5})
    for command in "report", "where":
        assert "a busy process of yours names no job" in run(command, "-r", path).stdout


def test_workers_that_came_by_ssh_are_probably_the_jobs(simulate):
    path = with_worker(simulate)
    (finding,) = findings(path).values()
    assert "on b: tool (pid 50, uid 1000) is busy and probably the job's" in finding["message"]
    assert "probably the job's" in run("report", "-r", path).stdout.split("other work on")[1]
    assert [len(each["ranks"]) for each in
            document("check", "-r", path, "--process", "tool")["jobs"]] == [2]


@pytest.mark.parametrize("more", [{"tty": True}, {"start": UPTIME - 6000},
                                  {"variables": {"SLURM_JOB_ID": 8}}])
def test_my_other_work_is_not_the_jobs(simulate, more):
    (finding,) = findings(with_worker(simulate, **more)).values()
    assert finding["id"] == "idle-node" and "sk for" not in finding["fix"]


def test_a_slow_clock_is_not_blamed_on_the_code():
    path = RECORDINGS / "slow-clock.rt"
    for command in "check", "summary":
        found = findings(path, command=command)
        assert list(found) == ["slow-clock"] and found["slow-clock"]["cost"] > 25


def imbalance(found, slow, machine=HASWELL, demand=1.0, **more):
    return found(*(Node(f"n{n}", machine if n else HASWELL, [
        open_mpi(rank, 4, str(rank), mpi=0 if rank in slow else 0.7,
                 threads=[Thread(demand=demand)])
        for rank in (2 * n, 2 * n + 1)], samples=True, **more) for n in (0, 1)),
        intervals=30)["load-imbalance"]


def test_uneven_work_is_blamed_only_with_grounds(found):
    assert imbalance(found, [0])["fix"].startswith("Share the work")
    assert imbalance(found, [0, 1], clock=3000)["fix"].startswith("Share the work")
    assert "its clock speed is unknown" in withheld(imbalance(found, [0, 1]))
    assert "another kind of CPU" in withheld(imbalance(found, [0], REFERENCE))
    assert "even the busiest rank" in withheld(imbalance(found, [0], demand=0.4))


def test_of_two_unlike_nodes_neither_is_odd():
    finding = findings(RECORDINGS / "smt-tie.rt")["topology-mismatch"]
    assert finding["nodes"] == ["cu39", "cu40"] and "odd" not in finding["fix"]


@pytest.mark.parametrize("name", ["self-pinned", "forked-workers"])
def test_no_cause_is_stated_that_the_recording_lacks(name):
    for finding in findings(RECORDINGS / f"{name}.rt").values():
        assert withheld(finding) == "the recording lacks the threads' settings"
        assert "No flag" not in finding["fix"] and "narrowed" not in finding["message"]


@pytest.mark.parametrize("more, reason", [
    ({"samples": True}, None), ({}, "sampling is off"),
    ({"samples": True, "unsampled": "denied"}, "seccomp")])
def test_what_could_not_be_checked_is_listed(simulate, more, reason):
    (node,) = document("check", "-r", simulate(Node("n", SMT, job([0, 1]), **more)))["nodes"]
    for name in "no-progress", "load-imbalance":
        assert (name in node["not_checked"]) == bool(reason)
        assert node["not_checked_reasons"].get(name, "").startswith(reason or "")


@pytest.mark.parametrize("smt, threads", [(2, [6, 2]), (2, [4, 1, 1, 1]), (1, [6, 2])])
def test_no_fix_takes_cores_from_the_busiest_rank(found, smt, threads):
    ranks = [open_mpi(n, len(threads), f"0-{8 * smt - 1}", mpi=0.3, threads=[Thread()] * count,
                      variables={"OMP_NUM_THREADS": count}) for n, count in enumerate(threads)]
    finding = found(Node("n", regular(1, 8, smt=smt), ranks, samples=True))["unbound"]
    assert withheld(finding).endswith("take cores that work from rank 0")
