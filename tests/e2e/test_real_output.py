"""What real schedulers and launchers printed and set: cases/schedulers."""
import gzip
import json
import re

import pytest

from harness import SOURCE, document, run, write_script
from sim.machines import SMT
from sim.nodes import Node, Process, Thread

CASES = SOURCE / "tests/cases/schedulers"


def variables(name):
    return dict(line.split("=", 1) for line in (CASES / f"{name}.env").read_text().splitlines())


def ancestry(name, pid):
    """The process of a .tree file with its ancestors, which come first."""
    table = {}
    for line in (CASES / f"{name}.tree").read_text().splitlines()[1:]:
        words = re.split(r"\\_ ", line)[-1].split() if "\\_" in line else line.split()[4:]
        table[int(line.split()[0])] = int(line.split()[1]), words
    chain = []
    while pid in table:
        parent, words = table[pid]
        options = [f"{a}={b}" for a, b in zip(words, words[1:]) if a.startswith("--")]
        chain.insert(0, Process(pid, None, words[0].split("/")[-1].rstrip(":"), parent=parent,
                                options=options))
        pid = parent
    return chain


def last_pid(name, program):
    return [int(line.split()[0]) for line in (CASES / f"{name}.tree").read_text().splitlines()
            if re.search(program, line)][-1]


@pytest.mark.parametrize("name, launcher, rank, size", [
    ("apptainer-hydra", "hydra", 0, 2), ("apptainer-mpiexec-inside", "hydra", 1, 2),
    ("apptainer-pid-ompi4", "openmpi", 0, 2), ("bwrap-hydra", "hydra", 0, 2),
    ("impi-1n", "intelmpi", 1, 2), ("mpich4-1n", "hydra", 1, 2), ("mpich4-2n", "hydra", 3, 4),
    ("mpich5-1n", "hydra", 1, 2), ("mpich5-2n", "hydra", 3, 4), ("mvapich-1n", "hydra", 1, 2),
    ("mvapich-2n", "hydra", 3, 4), ("ompi5-1n", "openmpi", 1, 2), ("ompi5-2n", "openmpi", 3, 4),
    ("pbs-impi", "intelmpi", 3, 4), ("pbs-mpich", "hydra", 3, 4),
    ("pbs-ompi4-ssh", "openmpi", 1, 2), ("sge-mpich", "hydra", 2, 3),
    ("slurm-cgroup", "srun", 3, 4), ("torchrun-2n", "torchrun", 1, 2),
    ("unshare-ompi4", "openmpi", 0, 2)])
def test_a_rank_is_found(simulate, name, launcher, rank, size):
    chain = ancestry(name, last_pid(name, r"hello|ranktop-burn|train\.py|sleep 200"))
    chain[-1].mask, chain[-1].variables = "0", variables(name)
    [job] = document("report", "-r", simulate(Node("n", SMT, chain)))["jobs"]
    assert (job["launcher"], job["size"]) == (launcher, size)
    assert [(each["rank"], each["pid"]) for each in job["ranks"]] == [(rank, chain[-1].pid)]


def test_a_container_that_drops_the_variables_keeps_its_rank(simulate):
    *above, starter, init, program = ancestry("apptainer-containall-hydra", 170)
    for process in starter, init:
        process.mask, process.threads = "0-15", [Thread(demand=0)]
    starter.variables = variables("apptainer-hydra")
    program.mask, program.variables = "3", variables("apptainer-containall-hydra")
    path = simulate(Node("n", SMT, [*above, starter, init, program]))
    [rank] = document("report", "-r", path)["jobs"][0]["ranks"]
    assert (rank["rank"], rank["pid"], rank["cpus"], rank["cpu"]) == (0, 170, "3", 100)


@pytest.fixture
def install(tmp_path):
    """Makes a command of a shell script's body, and returns the environment that has only it."""
    def installed(name, body):
        write_script(tmp_path / name, f"PATH=/usr/bin:/bin\ncd {CASES}\n{body}")
        return {"PATH": tmp_path}
    return installed


@pytest.fixture
def pbs(install):
    return install("qstat", """case $2 in
        "") cat pbs-version.txt ;;
        0 | 0.front) cat pbs-qstat-f-running.txt ;;
        1) cat pbs-qstat-f-queued.txt ;;
        2.front) cat pbs-qstat-f-hybrid.txt ;;
        3) cat pbs-qstat-f-waiting.txt ;;
        4) sed -n 2p pbs-qstat-f-finished.txt >&2; exit 35 ;;
        '5[]') cat pbs-qstat-f-array.txt ;;
        '5[1]') cat pbs-qstat-f-array-expired.txt ;;
        '5[2]') cat pbs-qstat-f-array-running.txt ;;
        '5[1-4]') cat pbs-qstat-f-array-expired.txt pbs-qstat-f-array-running.txt ;;
        *) sed -n 2p pbs-qstat-f-unknown.txt >&2; exit 153 ;;
    esac""")


def answer(job, env):
    done = run("hosts", "-j", job, env=env, status=(0, 2))
    return " ".join(done.stdout.split()) or done.stderr.strip()


@pytest.mark.parametrize("job, expected", [
    ("0", "a 2 b 2"), ("0.front", "a 2 b 2"), ("0.fro*", "a 2 b 2"), ("5[2]", "a 1"),
    ("1", "is pending, and has no nodes yet (Not Running: Not enough free nodes available)"),
    ("3", "Job 3.front (s.sh) is pending"), ("4", "job 4 has finished"),
    ("5[1]", "Job 5[1].front (arr.sh) was cancelled after 10s"), ("99", "job 99 is unknown"),
    *((array, "is an array: name one of its jobs, like 5[INDEX]")
      for array in ("5", "5[]", "5[1-4]"))])
def test_pbs(pbs, install, job, expected):
    install("scontrol", "echo 'scontrol: fatal: Could not establish a configuration' >&2; exit 1")
    assert expected in answer(job, pbs) and "scontrol" not in answer(job, pbs)


@pytest.mark.parametrize("has_server", [True, False])
def test_pbs_holds_cores_though_its_node_file_counts_processes(pbs, tmp_path, has_server):
    ssh = write_script(tmp_path / "stand-in/ssh", "exit 255")
    env = {**variables("pbs-jobscript"), "PBS_NODEFILE": CASES / "pbs-hybrid.nodefile",
           "PBS_JOBID": "2.front", "NCPUS": 7 if has_server else 2,
           "PATH": f"{ssh.parent}:{pbs['PATH']}" if has_server else ssh.parent}
    path = tmp_path / "job.rt"
    path.touch()  # a new file would be removed, since no node is read
    run("record", "-o", path, "--force", "--duration", 0.1, "-d", 0.1, "--transport", "openssh",
        env=env, status=3)
    with gzip.open(path) as recording:
        assert [node[1:3] for node in json.loads(recording.readline())["nodes"]] == [[1, 2]] * 2


@pytest.mark.parametrize("listing, job, expected", [
    ("array", "4.1", "a 1"), ("array", "4.3", "b 1"), ("array", "4.6", "is pending"),
    ("array", "4", "is an array: name one of its tasks"),
    ("running-pending", "1", "a 2 b 1"), ("running-pending", "2", "is pending"),
    ("running-pending", "77", "is unknown")])
def test_grid_engine(install, listing, job, expected):
    env = install("qstat", f'[ "$1" != --version ] && cat sge-qstat-{listing}.xml')
    assert expected in answer(job, env)


@pytest.mark.parametrize("job", ["2", "2.0", "2.batch", "2.extern"])
def test_slurm(install, job):
    env = install("scontrol", '[ "$4" = 2 ] && cat slurm-cgroup-scontrol.txt')
    assert answer(job, env) == "v 8"


@pytest.mark.parametrize("state, expected", [
    ("SIGNALING", "v 8"), ("EXPEDITING", "is pending"), ("SPECIAL_EXIT", "is held")])
def test_rare_states_of_slurm_are_no_end(install, state, expected):
    env = install("scontrol", f"sed s/=RUNNING/={state}/ slurm-cgroup-scontrol.txt")
    assert expected in answer("2", env)


def test_the_name_of_a_jobs_cgroup_comes_from_slurm(install, tmp_path):
    env = install("scontrol", "sed '1s/$/\\n   SLUID=sEKNKTV3WPV500/' slurm-cgroup-scontrol.txt")
    install("ssh", "exit 255")
    path = tmp_path / "job.rt"
    path.touch()
    run("record", "-j", 2, "-o", path, "--force", "--duration", 0.1, "-d", 0.1, "--transport",
        "openssh", env=env, status=3)
    with gzip.open(path) as recording:
        assert json.loads(recording.readline())["job_cgroup"] == "sEKNKTV3WPV500"


def test_the_id_of_a_launch_gets_the_true_cause(pbs):
    assert "give -j that of its batch job" in answer("1595539457", pbs)
    assert "launch" not in answer("99", pbs)
