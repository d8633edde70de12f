"""A remedy, followed once, leaves a clean job: part E of cases/faults.md, and random faults."""
import random

import pytest

from harness import SOURCE, document, run, screen
from sim import launchers
from sim.launchers import GOMP
from sim.machines import cpu_list, parse_list, regular
from sim.nodes import FORKED, MPI, Node, Process, Thread, job, open_mpi

RECORDINGS = SOURCE / "tests/cases/recordings"
STEP = "/job_7/step_0"
PINS = [{}, {}, {"OMP_PROC_BIND": "master"}, {"OMP_PROC_BIND": "close", "OMP_PLACES": "cores"},
        {"OMP_PROC_BIND": "true", "OMP_PLACES": "threads"}, {"GOMP_CPU_AFFINITY": None}]
FLAGS = ["-bind-to none", "-bind-to socket", "-bind-to core", "-map-by socket -bind-to core",
         "-map-by socket -bind-to core:2"]
OBSTACLES = ["that work", "CPUs of its own", "give the job more CPUs"]


def cores_by_socket(sockets, cores, smt):
    """As sim.machines.regular() numbers them."""
    return [[[s * cores + c + t * sockets * cores for t in range(smt)] for c in range(cores)]
            for s in range(sockets)]


class Job:
    def __init__(self, simulate, shape, launcher, ranks, first=0, end=None, neighbour=0):
        """It has the cores from `first` to `end`. Another launch is on the first few of them."""
        self.simulate, self.launcher, self.ranks = simulate, launcher, ranks
        self.machine = regular(shape[0], shape[1], smt=shape[2])
        own = sum(cores_by_socket(*shape), [])[first:end]
        self.sockets = [[core for core in socket if core in own]
                        for socket in cores_by_socket(*shape)]
        self.pus = sorted(sum(own, []))
        self.details = {"cgroup": STEP, "cpusets": [cpu_list(self.pus)] * 2}
        self.others = launchers.start("openmpi4", "", {"OMP_NUM_THREADS": 1}, self.sockets,
                                      neighbour, job=9, **self.details)
        for process in self.others:  # so that it is listed last
            process.variables["OMPI_MCA_ess_base_jobid"] = "z"

    def check(self, flags, variables, *options):
        processes = launchers.start(self.launcher, flags, variables, self.sockets, self.ranks,
                                    **self.details)
        node = Node("n", self.machine, self.others + processes, slots=len(self.pus))
        path = self.simulate(node, intervals=1, runtimes=True, level=1, job="7",
                             scheduler="slurm" if self.launcher == "srun" else None)
        return document("check", "-r", path, *options, status=(0, 1))

    def follow(self, flags, variables, remedy, *options):
        changed = {k: v for k, v in {**variables, **remedy["variables"]}.items() if v is not None}
        return self.check(remedy["flags"] or flags, changed, *options)


def warnings(found):
    """Those of the placement: many of these jobs are smaller than their allocation."""
    return [each for each in found["findings"]
            if each["severity"] == "warning" and each["id"] != "unused-cores"]


def working(found):
    """The cores' worth of time that the first job gets. Sibling hardware threads count once."""
    core_of = {pu["os"]: pu["core"] for pu in found["nodes"][0]["pus"]}
    threads = [each for rank in found["jobs"][0]["ranks"] for each in rank["busy_threads"]]
    cores = {core_of[pu] for each in threads for pu in parse_list(each["cpus"])}
    return min(len(cores), sum(each["cpu"] for each in threads) / 100)


@pytest.mark.parametrize("seed, mendable", [(0, 38), (1, 31), (2, 33), (3, 36)])
def test_the_placement_after_each_remedy_is_clean(simulate, seed, mendable):
    """A fault is left only where the job's CPUs are too few, or partly another launch's."""
    dice, mended = random.Random(seed), 0
    for _ in range(60):
        shape = dice.choice([1, 2, 2, 4]), dice.choice([2, 3, 4, 6, 8]), dice.choice([1, 2])
        cores = shape[0] * shape[1]
        first = dice.choice([0, 0, dice.randrange(cores - 1)])
        end = dice.choice([cores, dice.randint(first + 2, cores)])
        launcher = dice.choice(["openmpi4", "openmpi5", "hydra", "srun"])
        each = Job(simulate, shape, launcher, dice.randint(1, min(end - first, 6)), first, end,
                   0 if launcher == "srun" else dice.choice([0, 0, 0, 1]))
        variables = {name: value or cpu_list(each.pus[:2])
                     for name, value in dice.choice(PINS).items()}
        variables.update(dice.choice([{}, *({"OMP_NUM_THREADS": n} for n in (1, 2, 3, 4, 8))]))
        flags = dice.choice(FLAGS)
        try:
            before = each.check(flags, variables)
        except launchers.Refused:
            continue
        ours = before["jobs"][0]
        found = [finding for finding in warnings(before) if finding["job"] == ours["id"]]
        if not found or not found[0]["remedy"]:
            assert not found or any(words in found[0]["fix"] for words in OBSTACLES), found[0]
            continue
        mended += 1
        case = shape, first, end, launcher, each.ranks, flags, variables, found[0]["fix"]
        assert {finding["fix"] for finding in found} == {found[0]["fix"]}, case
        after = each.follow(flags, variables, found[0]["remedy"])
        assert [f["message"] for f in warnings(after) if f["job"] == ours["id"]] == [], case
        assert working(after) >= working(before) - 0.5, case
        policies = set(ours["placement"]["policies"])
        if each.ranks > 1 and found[0]["remedy"]["flags"] and policies != {"irregular"}:
            assert policies & set(after["jobs"][0]["placement"]["policies"]), case
    assert mended == mendable


@pytest.mark.parametrize("launcher, shape, ranks, flags, variables, words, remedy", [
    ("openmpi4", (2, 4, 1), 2, "socket:PE=2", {"OMP_NUM_THREADS": 2, "OMP_PROC_BIND": "master"},
     "OMP_PROC_BIND=master pins the threads",
     ("--map-by socket:PE=2 --bind-to core", {"OMP_PROC_BIND": "close", "OMP_PLACES": "cores"})),
    ("openmpi4", (2, 4, 1), 4, "socket", {"OMP_NUM_THREADS": 2}, "come from OMP_NUM_THREADS=2",
     ("--map-by socket:PE=2 --bind-to core", {})),
    ("openmpi4", (2, 4, 2), 2, "core", {}, "No OMP_NUM_THREADS limits the threads",
     ("--map-by slot:PE=2 --bind-to core", {"OMP_NUM_THREADS": "2"})),
    ("openmpi4", (2, 4, 1), 2, "core", {"OMP_NUM_THREADS": 3}, "3 busy threads",
     ("--map-by slot:PE=4 --bind-to core", {})),
    ("openmpi5", (2, 4, 1), 4, "bind-to socket", {}, "16 busy threads crowd",
     (None, {"OMP_NUM_THREADS": "2"})),
    ("hydra", (1, 8, 1), 3, "user:0,0,1", {"OMP_NUM_THREADS": 2}, "4 busy threads on CPU 0",
     ("-bind-to core:2", {}))])
def test_the_remedy_for_a_known_mistake(simulate, launcher, shape, ranks, flags, variables, words,
                                        remedy):
    each = Job(simulate, shape, launcher, ranks)
    finding = warnings(each.check(flags, variables))[0]
    assert words in finding["message"]
    assert (finding["remedy"]["flags"], finding["remedy"]["variables"]) == remedy
    assert warnings(each.follow(flags, variables, finding["remedy"])) == []


@pytest.mark.parametrize("masks, variables, is_own", [
    ([0, 1], {}, True), ([0, 1], {"OMP_NUM_THREADS": 2}, False), (["0-1", "0-1"], {}, False)])
def test_threads_that_the_program_chose_are_changed_in_its_option(simulate, masks, variables,
                                                                  is_own):
    ranks = job(masks, variables=variables, threads=[Thread()] * 2,
                libraries=[GOMP])
    fix = first_finding(simulate, Node("n", regular(1, 2), ranks))["fix"]
    assert "Run 1 thread per rank" in fix and ("program's own option" in fix) == is_own


def test_the_expected_policy_goes_before_the_present_one(simulate):
    each, variables = Job(simulate, (2, 4, 1), "openmpi4", 4), {"OMP_NUM_THREADS": 2}
    found = each.check("core", variables, "--expect", "scatter")
    assert found["expect"]["remedy"] == warnings(found)[0]["remedy"]
    after = each.follow("core", variables, found["expect"]["remedy"], "--expect", "scatter")
    assert after["expect"]["holds"] and warnings(after) == []


@pytest.mark.parametrize("launcher, flags", [
    ("openmpi4", "--cpu-list 2-3 --bind-to cpu-list:ordered"),
    ("openmpi5", "--map-by pe-list=2,3:ordered"), ("hydra", "-bind-to user:10,11")])
def test_cores_are_numbered_as_the_launcher_does_in_a_cpuset(simulate, launcher, flags):
    each = Job(simulate, (2, 8, 1), launcher, 2, first=8, neighbour=2)
    assert warnings(each.check("core", {"OMP_NUM_THREADS": 1}))[0]["remedy"]["flags"] == flags


def first_finding(simulate, *nodes):
    return document("check", "-r", simulate(*nodes, runtimes=True), status=1)["findings"][0]


def test_the_threads_of_openblas_are_limited_by_its_own_variable(simulate):
    ranks = job(["0-1"] * 2, threads=[Thread()] * 2, libraries=[MPI, "/l/libopenblasp-r0.3.21.so"])
    assert first_finding(simulate, Node("n", regular(1, 2), ranks))["remedy"] == {
        "flags": None, "variables": {"OPENBLAS_NUM_THREADS": "1"}}


def test_threads_that_no_variable_limits_get_no_remedy(simulate):
    finding = first_finding(simulate, Node("n", regular(1, 2), job(["0-1"] * 2,
                                                                   threads=[Thread()] * 2)))
    assert finding["remedy"] is None and "at most 1 thread per rank" in finding["fix"]


def test_workers_that_inherit_a_pinned_mask_lose_the_variable(simulate):
    variables = {"RANK": 0, "WORLD_SIZE": 1, "MASTER_ADDR": "a", "MASTER_PORT": 1,
                 "TORCHELASTIC_RUN_ID": "none", "OMP_PROC_BIND": "true"}
    processes = [Process(10 + n, "0", parent=10 if n else 1, flags=FORKED if n else 0,
                         variables=variables, libraries=[GOMP]) for n in range(4)]
    finding = first_finding(simulate, Node("n", regular(1, 8), processes))
    assert "the workers inherit its mask" in finding["message"]
    assert finding["remedy"] == {"flags": None, "variables": {"OMP_PROC_BIND": None}}


def test_open_mpi_keeps_its_ranks_per_node_and_passes_the_variables_on(simulate):
    nodes = [Node(f"n{n}", regular(2, 4), job(["0-3", "4-7"] * 2, 4 * n, 8, libraries=[MPI, GOMP],
                                              threads=[Thread()] * 4)) for n in range(2)]
    assert first_finding(simulate, *nodes)["remedy"] == {
        "flags": "--map-by ppr:2:socket:PE=2 --rank-by socket --bind-to core -x OMP_NUM_THREADS",
        "variables": {"OMP_NUM_THREADS": "2"}}


def test_advice_in_variables_is_given_as_variables(simulate):
    ranks = [Process(10 + n, "0", variables={
        "PMI_RANK": n, "PMI_SIZE": 2, "I_MPI_HYDRA_UUID": "1", "I_MPI_PIN_PROCESSOR_LIST": "0,0"})
        for n in range(2)]
    assert first_finding(simulate, Node("n", regular(2, 4), ranks))["remedy"] == {
        "flags": None, "variables": {"I_MPI_PIN_DOMAIN": "core", "I_MPI_PIN_ORDER": "compact",
                                     "I_MPI_PIN_PROCESSOR_LIST": None}}


@pytest.mark.parametrize("masks, is_own", [("0x000F,0x00F0", True), ("0x0001,0x0001", False)])
def test_srun_tells_what_it_gave(simulate, masks, is_own):
    ranks = [Process(10 + n, "0", variables={
        **launchers.identity("srun", n, 2, 7), "SLURM_LOCALID": n, "SLURM_CPU_BIND_LIST": masks,
        "SLURM_CPU_BIND_TYPE": "mask_cpu:"}, cgroup=STEP, cpusets=["0-7"] * 2) for n in range(2)]
    finding = first_finding(simulate, Node("n", regular(2, 8), ranks))
    assert ("the program's own pinning" in finding["fix"], not finding["remedy"]) == (is_own,) * 2


@pytest.mark.parametrize("name, first, words", [
    ("default-hybrid", "shared-cpu", "Run 2 threads per rank: export OMP_NUM_THREADS=2"),
    ("same-cores", "shared-cpu", "32 busy threads crowd onto 8 CPUs"),
    ("self-pinned", "threads-confined", "turn off the program's own pinning"),
    ("forked-workers", "shared-cpu", "have each worker process widen its mask")])
def test_a_recorded_fault(name, first, words):
    at = ["--at", 41] if name == "default-hybrid" else []
    found = warnings(document("check", "-r", RECORDINGS / f"{name}.rt", *at, status=1))
    assert found[0]["id"] == first and words in found[0]["message"] + found[0]["fix"]
    if not at:
        assert warnings(document("check", "-r", RECORDINGS / f"{name}-healthy.rt")) == []


@pytest.mark.parametrize("ranks, threads, flags, pins", [(4, 2, "PE=2", PINS[3]),
                                                         (2, 2, "socket:PE=2", {}),
                                                         (4, 4, "PE=2", {}),
                                                         (8, 2, "core", PINS[4])])
def test_a_healthy_hybrid_job_raises_no_warning(simulate, ranks, threads, flags, pins):
    each = Job(simulate, (2, 4, 2), "openmpi4", ranks)
    assert warnings(each.check(flags, {"OMP_NUM_THREADS": threads, **pins})) == []


def test_a_peer_that_waits_for_its_cpu_is_busy(simulate):
    ranks = [open_mpi(0, 2, "0", quota=0.47), open_mpi(1, 2, "1", threads=[Thread(demand=0)])]
    found = document("check", "-r", simulate(Node("n", regular(1, 2), ranks)), status=1)
    assert [each["id"] for each in found["findings"]] == [
        "time-lost", "waiting-for-cpu", "idle-rank"]


def test_pinned_workers_are_drawn_as_their_ranks(simulate):
    ranks = [open_mpi(n, 2, str(n), threads=[Thread(), Thread("3")],
                      variables={"OMP_PLACES": "{0},{3}"}) for n in range(2)]
    path = simulate(Node("n", regular(1, 4), ranks))
    report = run("report", "-r", path).stdout
    assert "0 1 2 thr!" in " ".join(report.split())
    assert "+ thread 120001: mask 3, seen on 3, CPU 50%, queued 50%" in report
    assert "+ from this rank on: OMP_PLACES={0},{3}" in report
    assert "rank 0 thread 120000: 50%, mask 3   rank 1 thread" in screen(path, "2 End")
    rank = document("report", "-r", path)["jobs"][0]["ranks"][1]
    assert [(each["cpus"], each["cpu"]) for each in rank["busy_threads"]] == [("1", 100), ("3", 50)]
    assert rank["settings"] == {"OMP_PLACES": "{0},{3}"}


def test_a_plan_keeps_to_the_jobs_cpuset(simulate):
    script = Process(10, "2-9", "bash", variables={"SLURM_JOB_ID": 7}, cgroup=STEP,
                     cpusets=["2-9"] * 2, threads=[Thread(demand=0)])
    plan = ["plan", "-r", simulate(Node("n", regular(2, 8), [script]), scheduler="slurm", job="7")]
    found = document(*plan, "--policy", "bunch", "-n", 4, "--threads", 2)
    assert [rank["cpus"] for rank in found["jobs"][0]["ranks"]] == ["2-3", "4-5", "6-7", "8-9"]
    assert "rank 3     t1" in run(*plan, "--policy", "bunch", "-n", 4, "--threads", 2).stdout
    assert "on 8 cores, which is all" in run(*plan, "--policy", "bunch", "-n", 9, status=2).stderr
