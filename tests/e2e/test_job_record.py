"""check of a job that does not run."""
import pytest

from harness import checked, run
from test_real_output import install  # noqa: F401

NO_ACCOUNTING = "echo 'Slurm accounting storage is disabled' >&2; exit 1"
FORGOTTEN = "echo 'slurm_load_jobs error: Invalid job id specified' >&2; exit 1"


def controller(state, reason="None", code="0:0"):
    return (f"sed 's/RUNNING Reason=None/{state} Reason={reason}/"
            f"; s/ ExitCode=0:0/ ExitCode={code}/"
            "; s/RunTime=00:00:00 TimeLimit=UNLIMITED/RunTime=00:10:07 TimeLimit=00:10:00/"
            "; s/ NodeList=v/ NodeList=(null)/' slurm-cgroup-scontrol.txt")


@pytest.fixture
def slurm(install):  # noqa: F811
    def started(scontrol, sacct=NO_ACCOUNTING):
        install("squeue", 'case "$*" in *--states=all*--name\\ no-shell*) echo 1; echo 2 ;; esac')
        install("sacct", sacct)
        return install("scontrol", scontrol)
    return started


@pytest.mark.parametrize("record, state, name, words", [
    (("PENDING", "Resources"), "unknown", "pending", "has no nodes yet (Resources)"),
    (("PENDING", "JobHeldUser"), "unknown", "held", "will not start until it is released"),
    (("COMPLETED",), "unknown", "completed", "How it spent its time was not seen"),
    (("FAILED", "NonZeroExitCode", "139:0"), "failed", "failed", "139 stands for SIGSEGV"),
    (("TIMEOUT", "TimeLimit", "0:15"), "failed", "time-limit", "reached its time limit after 10m"),
    (("CANCELLED", "None", "0:15"), "failed", "cancelled", "was cancelled"),
    (("OUT_OF_MEMORY", "OutOfMemory", "0:125"), "failed", "out-of-memory", "ran out of memory")])
def test_slurm_without_accounting(slurm, record, state, name, words):
    env = slurm(controller(*record))
    found = checked("2", env=env)
    assert (found["verdict"]["state"], found["batch_job"]["state"]) == (state, name)
    assert words in found["verdict"]["message"] and found["batch_job"]["memory_peak"] is None
    assert checked("no-shell", env=env) == found
    assert "Job 2 (no-shell)" in run("report", "2", env=env, status=2).stderr


def test_accounting_knows_a_forgotten_job_and_its_memory(slurm):
    env = slurm(FORGOTTEN, """cat <<'END'
2|FAILED|1:0|01:00:03|02:00:00||4G|user|a|b
2.batch|FAILED|1:0|01:00:03||3000K|||batch
2.0|OUT_OF_MEMORY|0:125|00:59:00||4100000K|||solver
END""")
    job = checked("2", env=env)["batch_job"]
    assert (job["state"], job["name"], job["elapsed"], job["limit"], job["exit_code"]) == (
        "out-of-memory", "a|b", 3603, 7200, 1)
    assert (job["memory_peak"], job["memory_limit"]) == (4100000 << 10, 4 << 30)


def test_an_array_is_as_bad_as_its_worst_job(slurm):
    def task(number, *record):
        return controller(*record) + f" | sed '1s/ / ArrayJobId=2 ArrayTaskId={number} /'"
    known = slurm(f"{task(1, 'COMPLETED')}; {task(7, 'FAILED', 'None', '2:0')}")
    assert checked("2", env=known)["verdict"]["message"].startswith(
        "Job 2_7 (no-shell), the worst of 2, failed")
    forgotten = slurm(FORGOTTEN, """cat <<'END'
2_1|COMPLETED|0:0|00:00:05|UNLIMITED||1024K|user|a
2_1.batch|COMPLETED|0:0|00:00:05||9000K|||batch
2_7|FAILED|2:0|00:00:01|UNLIMITED||1024K|user|a
2_7.batch|FAILED|2:0|00:00:01||3000K|||batch
END""")
    job = checked("2", env=forgotten)["batch_job"]
    assert (job["id"], job["exit_code"], job["memory_peak"], job["memory_limit"]) == (
        "2_7", 2, 3000 << 10, None)


def test_a_job_that_nobody_knows_is_a_usage_error(slurm):
    assert "2" in run("check", "2", env=slurm(FORGOTTEN), status=2).stderr


@pytest.mark.parametrize("ending, name, signal", [
    ("Exit_status = -29", "time-limit", None), ("Exit_status = -27", "out-of-memory", None),
    ("Exit_status = 267", "failed", "SIGSEGV"), ("Exit_status = 0", "completed", None)])
def test_the_history_of_pbs(install, ending, name, signal):  # noqa: F811
    env = install("qstat", f"""case $1 in
        --version) cat pbs-version.txt ;;
        -x) sed 's/job_state = X/job_state = F/; s/Exit_status = 271/{ending}/; /substate/d' \\
            pbs-qstat-f-array-expired.txt ;;
        *) sed -n 2p pbs-qstat-f-finished.txt >&2; exit 35 ;;
    esac""")
    job = checked("4", env=env)["batch_job"]
    assert (job["state"], job["signal"], job["elapsed"]) == (name, signal, 10)


def test_a_pbs_array_with_a_failed_job_has_failed(install):  # noqa: F811
    env = install("qstat", """case $1 in
        --version) cat pbs-version.txt ;;
        -x) printf 'Job Id: 7[].front\\n'
            printf '    %s\\n' 'job_state = F' 'substate = 93' 'Exit_status = 0' 'array = True' ;;
        *) sed -n 2p pbs-qstat-f-finished.txt >&2; exit 35 ;;
    esac""")
    job = checked("7[]", env=env)["batch_job"]
    assert (job["state"], job["exit_code"]) == ("failed", None)
