"""Each scenario goes the same way with and without `ranktop run --` before the command."""
import os
import pathlib
import shlex
import signal
import subprocess
import sys

import pytest

from harness import RANKTOP, run, until

pytestmark = pytest.mark.real

LAST = signal.SIGRTMAX
# Prints the signals that it gets, until the last one. With an argument it first leaves its group.
LISTENER = f"""
import os, signal, sys
if sys.argv[1:]:
    os.setpgid(0, 0)
signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
print(os.getpid(), flush=True)
while (number := signal.sigwait(signal.valid_signals())) != {int(LAST)}:
    print(int(number), flush=True)
"""
CATCHABLE = [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1,
             signal.SIGABRT, signal.SIGPIPE, signal.SIGPWR, signal.SIGXCPU, signal.SIGCHLD,
             signal.SIGWINCH, signal.SIGCONT, signal.SIGRTMIN]


@pytest.fixture(params=[[], [RANKTOP, "run", "--"]], ids=["bare", "wrapped"])
def prefix(request):
    return request.param


def state(pid):
    try:
        return pathlib.Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


def family(pid):
    """Deepest first, as Slurm signals them."""
    try:
        children = pathlib.Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except (FileNotFoundError, ProcessLookupError):
        return []
    return [each for child in children for each in family(int(child))] + [pid]


def kill_each(pids, number):
    for pid in pids:
        try:
            os.kill(pid, number)
        except ProcessLookupError:
            pass


SENDERS = {
    "process": os.kill,
    "group": os.killpg,
    "job": lambda pid, number: kill_each(family(pid), number),
    "job from the top": lambda pid, number: kill_each(reversed(family(pid)), number),
}


@pytest.fixture
def listen(prefix):
    started = []

    def start(*arguments):
        job = subprocess.Popen([*prefix, sys.executable, "-c", LISTENER, *arguments], text=True,
                               stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                               stderr=subprocess.DEVNULL, preexec_fn=os.setpgrp)
        started.append(job)
        return job, int(job.stdout.readline())
    yield start
    for job in started:
        job.kill()
        job.wait()


def heard(job):
    job.send_signal(LAST)
    return [int(line) for line in job.stdout]


@pytest.mark.parametrize("sender", SENDERS)
@pytest.mark.parametrize("arguments", [[], ["own group"]])
def test_each_signal_arrives_once(listen, sender, arguments):
    job, _ = listen(*arguments)
    for number in CATCHABLE:
        SENDERS[sender](job.pid, number)
    assert sorted(heard(job)) == sorted(CATCHABLE)
    assert job.wait() == 0


def test_a_signal_to_the_group_does_not_hide_the_next(listen):
    job, _ = listen()
    for send in os.killpg, os.kill, os.kill, os.killpg:  # these are queued, and never merged
        send(job.pid, signal.SIGRTMIN)
    assert heard(job) == [signal.SIGRTMIN] * 4


def test_sigkill_leaves_no_orphan(listen):
    job, command = listen()
    everyone = family(job.pid)
    job.kill()
    until(lambda: all(state(pid) == "Z" for pid in [command, *everyone]))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGSEGV, signal.SIGPIPE])
def test_a_death_by_signal_is_one(prefix, number, tmp_path):
    line = [*prefix, "sh", "-c", f"ulimit -c 0; kill -{int(number)} $$"]
    run(*line[1:], program=line[0], status=-number, cwd=tmp_path)
    assert not list(tmp_path.iterdir())


def test_an_inherited_alarm_goes_off(prefix):
    line = [*prefix, "sleep", 1000]
    run(*line[1:], program=line[0], status=-signal.SIGALRM,
        preexec_fn=lambda: signal.setitimer(signal.ITIMER_REAL, 0.3))


def test_ignored_and_blocked_signals_are_inherited(prefix):
    def prepare():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_SETMASK, [signal.SIGUSR2])
    line = [*prefix, "grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]
    said = run(*line[1:], program=line[0], preexec_fn=prepare).stdout.split()
    ignored = 1 << signal.SIGHUP - 1 | 1 << signal.SIGCHLD - 1
    assert int(said[1], 16) == 1 << signal.SIGUSR2 - 1 and int(said[3], 16) & ignored == ignored


def test_a_closed_output_is_seen_at_once(prefix, spawn):
    job = spawn(*prefix, "sh", "-c", "exec >&-; read line", stdin=subprocess.PIPE,
                stdout=subprocess.PIPE)
    assert job.stdout.read() == b"" and job.poll() is None


def test_a_closed_input_stays_closed(prefix):
    run("-c", shlex.join([*prefix, "sh", "-c", "test ! -e /proc/$$/fd/0"]) + " <&-", program="sh")


def test_a_hang_up_reaches_the_leader_of_a_session(prefix, terminal, tmp_path):
    script = (f"trap 'echo hup >>{tmp_path}/got; exit' HUP; echo ready $$; "
              "while :; do sleep 0.05; done")
    opened = terminal([*prefix, "sh", "-c", script])
    command = opened.expect("ready").split()[1]
    opened.tmux("new-window", "cat", ";", "kill-window", "-t", ":0")
    until(lambda: state(command) == "Z")
    assert (tmp_path / "got").read_text() == "hup\n"


@pytest.fixture
def shell(terminal):
    opened = terminal(["env", "PS1=ready> ", "bash", "--norc"], cols=200)
    opened.expect("ready>")
    return opened


@pytest.mark.parametrize("wrapper", [[], ["timeout", "1000"]])
def test_ctrl_c_ends_a_loop(prefix, shell, wrapper):
    line = shlex.join([*prefix, *wrapper, "sh", "-c", "echo round $((0+$0)); exec sleep 1000"])
    shell.keys(f"for i in 1 2; do {line} $i; done", "Enter")
    shell.expect("round 1")
    shell.keys("C-c")
    screen = until(lambda: (text := shell.screen()).count("ready>") == 2 and text, shell.screen)
    assert "round 2" not in screen


def test_ctrl_z_stops_the_command_and_fg_goes_on(prefix, shell):
    shell.keys(shlex.join([*prefix, "sh", "-c", "echo is $((0+1)); read word; echo got $word"]),
               "Enter")
    shell.expect("is 1")
    shell.keys("C-z")
    shell.expect("Stopped")
    shell.keys("fg", "Enter")
    until(lambda: shell.screen().count("got $word") == 3, shell.screen)
    shell.keys("on", "Enter")
    shell.expect("got on")


def test_stopping_only_the_command_does_not_hang_the_job(listen):
    job, command = listen()
    os.kill(command, signal.SIGSTOP)
    until(lambda: state(command) == "T")
    os.kill(command, signal.SIGCONT)
    assert heard(job) == [signal.SIGCONT] and job.wait() == 0
