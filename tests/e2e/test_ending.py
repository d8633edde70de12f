"""How a run has ended."""
import json
import os
import re
import signal
import subprocess
import sys

import pytest

from harness import RANKTOP, SOURCE, checked, document, run, until
from sim.machines import REFERENCE
from sim.nodes import UPTIME, Node, open_mpi
from test_arch import compile_c, need_binary_check
from test_jobs import LAUNCHERS, build

KILLED = 5  # the interval in which the ranks go


def rank(number, signal=0, alive=KILLED, **ending):
    return open_mpi(number, 3, str(number), start=UPTIME, alive=range(alive), signal=signal,
                    ending=ending)


def ended(simulate, on_a, on_b, status=1):
    path = simulate(Node("a", REFERENCE, on_a), Node("b", REFERENCE, on_b), intervals=8,
                    runtimes=True, fails=True, command_end=(8000, 0, status << 8))
    found = document("summary", "-r", path)
    assert found["verdict"] == checked("-r", path)["verdict"]
    assert found["verdict"]["state"] == "failed"
    return found["verdict"]["message"], found["ending"]


def test_the_first_to_die_is_told_from_those_that_the_launcher_killed(simulate):
    message, ending = ended(simulate, [rank(0, 15, when=4_300_000, ago=700),
                                       rank(1, 9, when=4_400_000, ago=600)],
                            [rank(2, 11, when=4_200_000, ago=800)], status=139)
    assert message == ("Rank 2 on b died of SIGSEGV (Segmentation fault) after 4s. "
                       "Then 2 other ranks were killed.")
    assert ending == {"status": 139, "signal": "SIGSEGV", "rank": 2, "node": "b", "at": 4.2,
                      "cause": None, "instruction": None}


def test_a_rank_that_aborts_for_its_lost_peer_is_not_the_first(simulate):
    _, ending = ended(simulate, [rank(0, 6, when=4_300_000, ago=700), rank(1, 15)],
                      [rank(2, 9, when=4_200_000, ago=800)])
    assert (ending["rank"], ending["signal"]) == (2, "SIGKILL")


def test_a_killed_rank_that_ends_just_before_the_crashed_one_is_not_blamed(simulate):
    _, ending = ended(simulate, [rank(0, 9, when=4_200_000, ago=800),
                                 rank(1, 6, when=4_202_000, ago=798)], [rank(2, 9, when=4_300_000)])
    assert (ending["rank"], ending["signal"]) == (1, "SIGABRT")
    _, ending = ended(simulate, [rank(0, when=4_200_000), rank(1, when=4_200_001)],
                      [rank(2, when=4_300_000)])
    assert ending["rank"] is None


def test_a_rank_that_fails_with_a_status_is_named(simulate):
    message, ending = ended(simulate, [rank(0, 15, when=4_300_000, ago=700),
                                       rank(1, status=3, when=4_100_000, ago=900)],
                            [rank(2, 15, when=4_300_000, ago=700)], status=3)
    assert message.startswith("Rank 1 on a was the first to fail, with status 3")
    assert (ending["status"], ending["signal"], ending["rank"]) == (3, None, 1)


def test_of_ranks_that_end_at_once_none_is_blamed(simulate):
    message, ending = ended(simulate, [rank(0), rank(1)], [rank(2)])
    assert message == "The command failed after 8s with status 1. Why was not seen."
    assert (ending["rank"], ending["node"], ending["signal"]) == (None, None, None)


def test_of_ranks_that_were_all_told_to_end_none_is_blamed(simulate):
    message, ending = ended(simulate, [rank(0, 15, when=4_200_000), rank(1, 15, when=4_201_000)],
                            [rank(2, 15, when=4_220_000)], status=15)
    assert message.startswith("Several ranks were killed at once, by SIGTERM.")
    assert ending["rank"] is None


def test_ranks_that_all_fail_at_once_are_told_of_though_the_script_goes_on(simulate):
    path = simulate(Node("a", REFERENCE, [rank(n, status=2) for n in range(3)]), intervals=8,
                    runtimes=True, command_end=(8000, 0, 0))
    verdict = document("summary", "-r", path)["verdict"]
    assert (verdict["state"], verdict["message"]) == (
        "failed", "Several ranks failed at once, one with status 2.")


def test_an_end_that_was_not_seen_is_not_guessed(simulate):
    message, ending = ended(simulate, [rank(0, 15, alive=6), rank(1, 15, alive=6)], [rank(2)])
    assert "Rank 2 on b was the first to end" in message and "How was not seen" in message
    assert ending["signal"] is None


@pytest.mark.parametrize("victim, stage_ends", [(0, 1), (1, 1), (1, KILLED - 1)])
def test_an_earlier_program_of_a_ranks_script_is_not_the_first_to_die(simulate, victim, stage_ends):
    stages = [rank(1, alive=stage_ends),
              rank(1, 9 if victim else 15, when=4_500_000 - victim * 10**5)]
    stages[1].pid, stages[1].alive = 30001, range(stage_ends, KILLED)
    message, _ = ended(simulate, [rank(0, 15 if victim else 9, when=4_400_000 + victim * 10**5)],
                       [*stages, rank(2, 15, when=4_500_000)])
    assert re.match(f"Rank {victim} on . was killed by SIGKILL after .s. Then 2 other", message)


def test_a_rank_that_has_just_vanished_is_no_all_clear():
    path = SOURCE / "tests/cases/recordings/out-of-memory.rt"
    for verdict in checked("-r", path)["verdict"], document("summary", "-r", path)["verdict"]:
        assert verdict["state"] == "unknown" and "has just ended" in verdict["message"]


def has_seen(path, name, times):
    return run("stat", "-r", path, "--per", "rank", status=(0, 2, 3)).stdout.count(name) >= times


def kernel_keeps_exit_statuses():
    return tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) >= (6, 15)


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_a_real_crash_and_its_recording(spawn, tmp_path, launcher):
    command, compiler = LAUNCHERS[launcher]
    path, summary, trigger = tmp_path / "job.rt", tmp_path / "job.json", tmp_path / "now"
    line = [*command, "-n", 2, build(compiler, tmp_path, "dies"), int(signal.SIGSEGV), trigger]
    job = spawn(RANKTOP, "run", "-d", 0.2, "-o", path, "--summary", summary, "--", *line,
                stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, cwd=tmp_path)
    until(lambda: has_seen(path, "dies", 8))
    trigger.touch()
    said = job.communicate()[1]
    found = json.loads(summary.read_text())
    assert found == document("summary", "-r", path)
    assert found["verdict"]["state"] == checked("-r", path)["verdict"]["state"] == "failed"
    assert found["ending"]["status"] == job.returncode != 0 and "ranktop: FAILED" in said
    if kernel_keeps_exit_statuses():  # or the probe must be quicker than the launcher
        assert (found["ending"]["rank"], found["ending"]["signal"]) == (1, "SIGSEGV")


def test_a_command_that_exits_0_when_told_to_end_gets_no_request(spawn, tmp_path):
    path = tmp_path / "job.rt"
    job = spawn(RANKTOP, "run", "-d", 0.1, "-o", path, "--", "sh", "-c",
                "trap 'exit 0' TERM; while :; do :; done", stderr=subprocess.PIPE, text=True)
    until(lambda: has_seen(path, " sh", 8))
    job.terminate()
    said = " ".join(job.communicate()[1].split())
    assert job.returncode == 0 and "since the command was told to end" in said
    assert not any(document("summary", path, status=(0, 3))["request"].values())


def test_a_crash_at_the_start_is_told_and_stays_the_status(tmp_path):
    done = run("run", "sh", "-c", "kill -SEGV $$", status=-signal.SIGSEGV, cwd=tmp_path)
    assert "FAILED: The command died of SIGSEGV" in done.stderr


@pytest.mark.parametrize("body, words", [
    ('__asm__ volatile("vphaddbd %xmm0, %xmm1");', r"lacks xop, which \S*program uses in main"),
    ("__builtin_trap();", "Which instruction it was could not be seen")])
def test_an_illegal_instruction_is_named_and_not_guessed(tmp_path, body, words):
    need_binary_check()
    if " xop" in open("/proc/cpuinfo").read():
        pytest.skip("this CPU has XOP")
    program = compile_c(tmp_path, "program", "int main(void) { %s }" % body)
    said = run("run", program, status=-signal.SIGILL, cwd=tmp_path).stderr
    assert "died of SIGILL" in said and re.search(words, said)


def test_hydra_does_not_hide_an_illegal_instruction_at_the_start(tmp_path):
    if " xop" in open("/proc/cpuinfo").read():
        pytest.skip("this CPU has XOP")
    program = compile_c(tmp_path, "program",
                        'int main(void) { __asm__ volatile("vphaddbd %xmm0, %xmm1"); }')
    said = run("run", "mpiexec.mpich", "-n", 1, program, status=(4, 132), cwd=tmp_path).stderr
    assert re.search(r"FAILED: .* lacks xop, which \S*program uses in main", said)


def test_a_rank_that_takes_long_to_die_is_still_the_one(spawn, tmp_path):
    """Its memory takes several intervals to free, in which it has no environment."""
    if not kernel_keeps_exit_statuses():
        pytest.skip("the kernel forgets how a process has ended")
    path = tmp_path / "job.rt"
    script = ("import os, sys; held = b'x' * (2 << 30); print(flush=True); sys.stdin.read(); "
              "os.kill(os.getpid(), 9)")
    job = spawn(RANKTOP, "run", "-d", 0.05, "-o", path, "--", "mpiexec.mpich", "-n", 1,
                sys.executable, "-c", script, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    job.stdout.readline()
    until(lambda: has_seen(path, "python", 3))
    job.communicate()
    ending = document("summary", "-r", path)["ending"]
    assert (ending["rank"], ending["signal"]) == (0, "SIGKILL")
