"""Listing, naming and picking batch jobs, with stand-ins for the schedulers' commands."""
import os

import pytest

from harness import RANKTOP, SOURCE, document, run, write_script
from sim.procroot import Root

CASES = SOURCE / "tests/cases/schedulers"
SLURM = {
    "squeue": r"printf '2 user 1-02:03:04 UNLIMITED v my solver\n"
              r"5_1 user 0:07 30:00 n[1-2] twin\n6 user 0:07 1:00 n3 twin\n'",
    "scontrol": f"[ $4 = 2 ] && exec cat {CASES}/slurm-cgroup-scontrol.txt; "
                "echo Invalid job id >&2; exit 1",
}
PBS = {
    "qselect": "echo 0.front",
    "qstat": f"case $1 in --version) echo pbs_version ;; "
             f"*) cat {CASES}/pbs-qstat-f-running.txt ;; esac"
}
GRID_ENGINE = {"qstat": f"[ $1 = -xml ] && cat {CASES}/sge-qstat-running-pending.xml"}
LSF = {
    "bjobs": "case $1 in -V) echo LSF ;; *) echo '14|3|ann|75 second(s)|60.0/h|2*a:b|x|y' ;; esac"}


@pytest.fixture
def site(tmp_path):
    """Returns the environment in which these commands are all that there is."""
    def install(commands):
        for name, text in commands.items():
            write_script(tmp_path / name,
                         f"PATH=/usr/bin:/bin\necho {name} >>{tmp_path}/asked\n{text}")
        return {"PATH": tmp_path}
    return install


@pytest.mark.parametrize("commands, first", [
    (SLURM, {
        "id": "2", "name": "my solver", "user": "user", "elapsed": 93784, "limit": None, "nodes": [
            "v"]}),
    (PBS, {"id": "0.front", "name": "solver", "user": "user", "nodes": ["a", "b"]}),
    (GRID_ENGINE, {"id": "1", "name": "job.sh", "user": "user", "nodes": ["a", "b"]}),
    (LSF, {
        "id": "14[3]", "name": "x|y", "user": "ann", "elapsed": 75, "limit": 3600, "nodes": [
            "a", "b"]}), ])
def test_running_jobs_are_listed(site, commands, first):
    found = document("jobs", env=site(commands))["batch_jobs"][0]
    assert {key: found[key] for key in first} == first
    assert run("jobs", env=site(commands)).stdout.splitlines()[1].startswith(first["id"])


def test_grid_engine_names_are_decoded(site):
    qstat = GRID_ENGINE["qstat"] + r" | sed 's/job.sh/a\&amp;lt;b\&gt;c/'"
    assert document("jobs", env=site({"qstat": qstat}))["batch_jobs"][0]["name"] == "a&lt;b>c"


@pytest.mark.parametrize("elapsed, limit, seconds", [
    ("00:01:15", "01:00:00", 3600), ("00:01:15", "100:00:30/h", 360030),
    ("75 second(s)", "90.5/h", 5430), ("75 second(s)", "-", None)])
def test_lsf_gives_times_in_either_format(site, elapsed, limit, seconds):
    env = site({"bjobs": f"[ $1 = -V ] && echo LSF || echo '14|0|ann|{elapsed}|{limit}|a|x'"})
    [found] = document("jobs", env=env)["batch_jobs"]
    assert (found["elapsed"], found["limit"]) == (75, seconds)


def test_no_answer_is_not_an_empty_list(site):
    assert "no scheduler" in run("jobs", env=site({}), status=2).stderr
    assert "squeue failed: down" in run("jobs", env=site({"squeue": "echo down >&2; exit 1"}),
                                        status=2).stderr
    assert run("jobs", env=site({"squeue": ""})).stdout == "no job is running\n"


def test_hidden_partitions_and_a_users_filters_hide_nothing(site):
    env = site({"squeue": 'case " $* " in *" --all "*) ;; *) exit ;; esac\n'
                          "env | grep -q ^SQUEUE_ || echo $SLURM_CONF ann 0:07 1:00 n1 x",
                "sinfo": "env | grep -q ^SINFO_ || echo n1 4"})
    env.update(SQUEUE_PARTITION="other", SQUEUE_QOS="other", SINFO_PARTITION="other", SLURM_CONF=8)
    assert [each["id"] for each in document("jobs", env=env)["batch_jobs"]] == ["8"]
    assert run("hosts", "-p", "big", env=env).stdout == "n1 4\n"


def test_a_job_is_found_by_its_name(site):
    env = site(SLURM)
    assert run("hosts", "-j", "my solver", env=env).stdout == "v 8\n"
    assert "give one of 5_1,6" in run("hosts", "-j", "twin", env=env, status=2).stderr
    assert "ranktop jobs" in run("hosts", "-j", "none", env=env, status=2).stderr


def test_a_bare_word_is_a_jobs_name_before_it_is_a_mistyped_command(site):
    env = site({**SLURM, "squeue": "echo 2 user 0:07 1:00 v run1"})
    assert "job 2" in run("run1", env=env, status=3).stdout
    assert "or job 'run2'; did you mean 'run'?" in run("run2", env=env, status=2).stderr


def test_reports_name_the_job(site):
    env = site({**SLURM, "ssh": "exit 255"})
    found = document("report", "-j", 2, "--transport", "openssh", env=env, status=3)
    assert found["batch_job"] == {
        "id": "2", "name": "no-shell", "user": "user", "elapsed": pytest.approx(0, abs=60),
        "limit": None}


@pytest.mark.parametrize("keys, shows", [(["Enter"], "Job 2 (no-shell) of user"),
                                         (["End", "Enter"], "Core 0"), (["q"], None)])
def test_a_bare_ranktop_offers_the_users_jobs(site, nodes, terminal, tmp_path, keys, shows):
    nodes.add("v")  # the job's node: neither a real host of that name nor a real srun may be tried
    commands = site({**SLURM, "srun": "exit 1"})["PATH"]
    view = terminal(f"PATH={commands}:$PATH exec {RANKTOP} -F {nodes.config}")
    view.expect("my solver", "n[1-2]", "this machine")
    view.keys(*keys)
    assert view.expect(shows) if shows else view.status() == 0
    assert (tmp_path / "asked").read_text().count("squeue") == 1


def test_with_local_no_scheduler_is_asked(site, tmp_path):
    env = {"PATH": f"{site(SLURM)['PATH']}:/usr/bin:/bin"}
    assert document("--local", "-d", 0.1, env=env)["batch_job"] is None
    assert not (tmp_path / "asked").exists()


def test_pbs_lists_all_of_many_jobs(site):
    jobs = (r'for id; do printf "Job Id: $id\n    job_state = R\n    exec_host = a/0\n"; done')
    env = site({"qselect": "seq 5000",
                "qstat": f"[ $1 = --version ] && exec echo pbs_version; shift 2; {jobs}"})
    assert len(document("jobs", env=env)["batch_jobs"]) == 5000


@pytest.mark.parametrize("error, status, said", [
    ("cannot connect to server", 2, "qstat failed: cannot connect"),
    ("qstat: Unknown Job Id 0.front", 0, "no job is running")])
def test_a_failed_qstat_is_no_empty_list_unless_the_job_has_ended(site, error, status, said):
    qstat = f"[ $1 = --version ] && exec echo pbs_version; echo {error} >&2; exit 1"
    done = run("jobs", env=site({**PBS, "qstat": qstat}), status=status)
    assert said in done.stdout + done.stderr


def test_names_with_accents_and_wide_characters_keep_the_columns(site):
    squeue = r"printf '1 ann 0:07 1:00 n1 étude\n2 ann 0:07 1:00 n2 計算\n'"
    assert [line.partition("ann")[0] for line in
            run("jobs", env=site({"squeue": squeue})).stdout.splitlines()[1:]] == [
        "1    étude  ", "2    計算   "]


def test_a_login_node_takes_the_only_running_job(site):
    env = site({**SLURM, "squeue": "echo '2 user 0:07 1:00 v solver'"})
    assert run("hosts", env=env).stdout.split()[0] == "v"
    assert run("hosts", "--local", env=env).stdout.split()[0] == os.uname().nodename


def test_of_several_jobs_a_command_lists_them(site):
    said = run("where", env=site(SLURM), status=2).stderr
    assert "my solver" in said and "you have 3 running jobs" in said


@pytest.mark.parametrize("options", [[], ["-u", "user"], ["-p", "batch"]])
def test_check_judges_each_job_and_says_why_one_cannot_be_read(site, nodes, tmp_path, options):
    root = Root(tmp_path / "root")
    for rank in range(2):
        root.rank(rank, 2)
    nodes.add("v", env=root.env)
    env = site({**SLURM, "squeue": r"printf '6 user 0:07 1:00 n3 gone\n2 user 0:07 1:00 v mine\n'"})
    options = [*options, *nodes.options, "--transport", "libssh", "-d", 0.1, "--duration", 0]
    found = document("check", *options, env=env, status=1)["batch_jobs"]
    assert [(each["id"], each["verdict"]["state"]) for each in found] == [
        ("2", "slow"), ("6", "unknown")]
    assert found[0]["account"] and "Slurm" in found[1]["verdict"]["message"]
    assert run("check", *options, env=env, status=1).stdout.startswith(
        "2 jobs: 1 slow, 1 unknown.\nSLOW: job 2 (mine) of user on 1 node")


def test_a_listed_job_is_not_looked_up_in_another_scheduler(site, tmp_path):
    env = site({**PBS, **SLURM, "squeue": "echo 6 user 0:07 1:00 n3 gone"})
    [found] = document("check", "-p", "batch", env=env, status=3)["batch_jobs"]
    assert "Slurm" in found["verdict"]["message"]
    assert "qstat" not in (tmp_path / "asked").read_text().split()


def test_many_jobs_share_a_topology_and_what_slurm_says_of_the_site(site, nodes, tmp_path):
    """63 jobs are slow to start, so the last has to wait until the first has its nodes."""
    root = Root(tmp_path / "root")
    for rank in range(2):
        root.rank(rank, 2)
    nodes.add("v", env=root.env)
    env = site({
        "squeue": "for job in 2 $(seq 100 162) 3; do echo $job user 0:07 1:00 v solver; done",
        "scontrol": f"""case $4 in
            3) touch {tmp_path}/last ;;
            1??) until [ -f {tmp_path}/last ]; do sleep 0.2; done; exit 1 ;;
            esac
            cat {CASES}/slurm-cgroup-scontrol.txt""",
        "srun": "echo slurm 21.08.8",
        "builder": f'exec {RANKTOP} "$@"'})
    env["RANKTOP_TEST_TOPOLOGY_BUILDER"] = tmp_path / "builder"
    found = document("check", "-p", "all", *nodes.options, "-d", 0.1, "--duration", 0,
                     "--timeout", 60, env=env, status=1)["batch_jobs"]
    assert {each["id"] for each in found if each["verdict"]["state"] == "slow"} == {"2", "3"}
    asked = (tmp_path / "asked").read_text().split()
    assert (len(found), asked.count("builder"), asked.count("srun")) == (65, 1, 1)


@pytest.mark.parametrize("typed", ["2", "my solver"])
def test_a_bare_job_is_taken(site, typed):
    assert run("hosts", typed, env=site(SLURM)).stdout.split()[0] == "v"


def test_bare_files_are_taken(tmp_path):
    path = SOURCE / "tests/cases/recordings/reconnect.rt"
    for command in [], ["check"], ["summary"], ["arch"], ["stat", "--csv"], ["hosts"]:
        bare, named = (run(*command, *source, status=(0, 1)) for source in ([path], ["-r", path]))
        assert bare.stdout == named.stdout != ""
    (tmp_path / "hosts").write_text("n1\n")
    assert run("hosts", tmp_path / "hosts").stdout == "n1 1\n"
    assert document("arch", path, "/bin/sh", status=(0, 1, 3))["binary"]["path"] == "/bin/sh"
    assert document("check", "demo", status=1)["verdict"]["state"] == "slow"
    assert "given twice" in run("check", path, "-r", "other.rt", status=2).stderr
