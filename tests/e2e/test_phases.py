"""The phases and the profile of a whole run, and the race of several runs."""
import pytest

from harness import document, run
from sim.machines import REFERENCE
from sim.nodes import UPTIME, Node, Process, Stack, job
from test_next_run import on, process, ranks, recorded, shell  # noqa: F401
from test_summary import whole_run


def during(first, last):
    return {"alive": range(first, last + 1), "start": UPTIME + 100 * first}


@pytest.fixture
def script(recorded):  # noqa: F811
    """30 s of serial Python, and then 20 s of MPI."""
    return recorded(on(
        shell(), process(11, "python3", stacks=[Stack("<module> > mesh")], **during(0, 30)),
        *ranks(range(4), mpi=0.1, stacks=[Stack("main > solve", "solve.c:7")], **during(30, 50)),
        samples=True, waits=True), seconds=50)


def test_each_phase_has_its_program_and_the_loss_is_charged_to_one(script):
    found = document("summary", "-r", script)
    first, second = found["phases"]
    assert (first["command"], first["from"], second["command"], second["to"]) == (
        "python3", 0, "solver", 50)
    assert first["to"] == second["from"] == pytest.approx(30, abs=1)
    assert first["account"]["unused"] == pytest.approx(75, abs=3)
    assert second["account"]["work"] == pytest.approx(90, abs=5)
    assert (found["findings"][0]["id"], found["findings"][0]["phases"]) == ("unused-cores", [0])
    assert "lost in phase 1 (python3)" in found["verdict"]["message"]


def test_a_rank_that_fails_is_not_forgotten_when_the_script_goes_on(recorded):  # noqa: F811
    launch = ranks([0, 1], **during(0, 8))
    launch[0].signal, launch[1].ending = 15, {"status": 7}
    found = document("summary", "-r", recorded(on(shell(), *launch, process(12, **during(9, 20)))))
    assert (found["verdict"]["state"], found["ending"]["rank"]) == ("failed", 1)
    assert found["request"]["cores"] is None


def test_a_step_that_fails_casts_doubt_and_hides_no_crash(recorded):  # noqa: F811
    step = process(11, "python3", ending={"status": 1}, **during(0, 8))
    path = recorded(on(shell(), step, *ranks(range(4), **during(9, 90))), seconds=90)
    found = document("summary", "-r", path)
    assert found["verdict"]["state"] == "unknown" and found["request"]["cores"] is None
    assert "python3 exited with status 1 after 9s" in found["verdict"]["message"]
    assert "a step of it may have failed" in run("diff", path, path).stdout
    path = recorded(on(shell(), step, process(12, signal=11, **during(9, 15))))
    assert document("summary", "-r", path)["ending"]["signal"] == "SIGSEGV"


def test_the_stacks_of_a_moment_do_not_stand_for_a_run(recorded):  # noqa: F811
    path = recorded(on(process(10, stacks=lambda step: [Stack("main > last")] * (step == 20)),
                       samples=True))
    assert "main > last" not in run("summary", path).stdout
    assert "solver, in only 1 interval" in run("where", path).stdout


def test_a_thousand_short_commands_are_one_phase(recorded):  # noqa: F811
    short = [process(100 + i, ("awk", "sed", "gzip")[i % 3], **during(i - 1, i))
             for i in range(1, 1000)]
    path = recorded(on(shell(), *short, *ranks(range(4), **during(1000, 1200))), seconds=1200)
    many, solver = document("summary", "-r", path)["phases"]
    assert "and others" in many["command"] and solver["command"] == "solver"
    assert solver["from"] == pytest.approx(1000, abs=2)


def test_the_profile_has_every_program_of_the_run(script):
    assert {(each["command"], each["frames"][-1]) for each in document(
        "summary", "-r", script)["stacks"]} == {("python3", "mesh"), ("solver", "solve")}
    text = run("where", script).stdout
    assert "mesh" in text and "solve (solve.c:7)" in text
    assert "mesh" not in run("where", script, "--at", 49).stdout


def test_the_profile_is_bounded_and_keeps_what_matters(simulate):
    def stacks(step):
        return [Stack("main > solve", share=0.6), Stack(f"main > rare{step}", share=0.4)]
    path = simulate(Node("n", REFERENCE, job([0], stacks=stacks), samples=True), intervals=3000,
                    runtimes=True)
    lines = run("where", path, "--folded").stdout.splitlines()
    assert len(lines) < 300 and any(";solve " in line for line in lines)
    first = document("summary", "-r", path)["stacks"][0]
    assert first["frames"][-1] == "solve" and first["share"] == pytest.approx(60, abs=1)


SCATTER, BUNCH = [0, 1, 2, 3], [0, 4, 2, 6]


def race(simulate, scatter, bunch, *more):
    paths = [*(whole_run(simulate, BUNCH, seconds, 0.3) for seconds in bunch),
             *(whole_run(simulate, SCATTER, seconds, 0.1) for seconds in scatter), *more]
    return document("diff", *paths), run("diff", *paths).stdout


def test_the_fastest_layout_is_named_with_its_reason(simulate):
    found, text = race(simulate, [98, 100, 102], [126, 130, 131])
    assert [(len(group["files"]), group["seconds"]) for group in found["groups"]] == [
        (3, 100), (3, 129)]
    assert "scatter" in found["groups"][0]["layout"]
    assert found["groups"][0]["spread"] == pytest.approx(2, abs=0.05)
    assert (found["fastest"], found["because"]) == (0, "mpi")
    assert text.startswith("Layout 1 is the fastest: it takes 22% less time")


@pytest.mark.parametrize("scatter, bunch", [([96, 100, 104], [101, 105, 109]), ([90], [100])])
def test_within_the_noise_it_says_how_many_runs_would_tell(simulate, scatter, bunch):
    found, text = race(simulate, scatter, bunch)
    assert found["fastest"] is None and f"{found['more_runs']} more runs of each" in text


@pytest.mark.parametrize("details, more, reason", [
    ({"signal": 11}, [], "it failed"),
    ({}, [Process(500, "0", "other", uid=2000)], "other work took its CPUs")])
def test_a_run_that_failed_or_was_disturbed_never_wins(simulate, details, more, reason):
    quick = [simulate(Node("n1", REFERENCE, job(BUNCH, start=UPTIME, alive=range(21), **details)
                           + more), intervals=24, runtimes=True) for _ in range(3)]
    found, _ = race(simulate, [98, 100, 102], [], *quick)
    assert found["fastest"] is None and found["groups"][1]["seconds"] is None
    assert [each["reason"] for each in found["groups"][1]["left_out"]] == [reason] * 3
