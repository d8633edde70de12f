"""The real program in a real terminal."""
import gzip
import os
import re
import signal
import socket

import pytest

from harness import BURN, RANKTOP, document, until
from sim.machines import REFERENCE
from sim.nodes import Node, job


@pytest.fixture
def rank(spawn):
    """A process that passes for Open MPI's rank 0, of a job whose id is ours alone."""
    name = f"j{os.getpid()}"
    variables = {
        "OMPI_COMM_WORLD_RANK": 0,
        "OMPI_COMM_WORLD_SIZE": 1,
        "PMIX_NAMESPACE": name,
        "OMPI_MCA_ess_base_jobid": name,
    }
    return name, spawn("nice", BURN, env=variables)


def test_the_first_frame_comes_before_any_node_answers(nodes, terminal):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        nodes.name("a", silent.getsockname()[1])
        nodes.name("b", silent.getsockname()[1])
        view = terminal([RANKTOP, *nodes.options, "-w", "a,b", "--timeout", 600])
        view.expect("WATCHING", "Connecting to 2 of 2 nodes")
        view.keys("?")
        view.expect("What you see")
        view.keys("q")
        assert view.status() == 0


def test_a_pbs_job_is_watched_paused_and_followed_to_its_end(nodes, terminal, rank, tmp_path):
    name, process = rank
    nodes.add("a")
    (tmp_path / "nodefile").write_text("a\n")
    view = terminal(
        [RANKTOP, *nodes.options, "-d", 0.2], 132, 30, env={"PBS_NODEFILE": tmp_path / "nodefile"}
    )
    view.expect("[1 Overview]", "┌ a ", "Memory ")
    view.keys("3", "\\", name, "Enter")
    view.expect(str(process.pid), "ranktop-burn", "on NUMA")
    view.keys("Z")
    view.expect("PAUSED")
    process.kill()
    process.wait()
    view.keys("+")
    view.expect(f"{process.pid}  ranktop-bu")
    view.keys("Z")
    until(lambda: str(process.pid) not in view.screen(), view.screen)


@pytest.mark.parametrize("key", ["q", "C-c", "F10"])
def test_the_terminal_is_left_as_it_was(terminal, key):
    view = terminal(
        f"trap : INT; stty -g >before; echo mine; {RANKTOP}; echo status $?; "
        "stty -g | cmp - before && echo same; read x"
    )
    view.expect("Quit")
    assert (view.ask("alternate_on"), view.ask("mouse_any_flag")) == ("1", "1")
    view.keys(key)
    view.expect("mine", "status 0", "same")
    assert (view.ask("alternate_on"), view.ask("mouse_any_flag"), view.ask("cursor_flag")) == (
        "0",
        "0",
        "1",
    )


def test_resizing_keeps_the_cursor_and_survives_one_cell(terminal):
    view = terminal([RANKTOP, "demo"])
    view.expect("DEMO", "SLOW")
    view.keys("/", "300", "Enter", "2")
    view.expect("> Core 44 ")
    for cols, rows, text in [
        (1, 2, "^T\n"),
        (1, 1, "^…?\n$"),  # ncurses may leave the last cell of a screen alone
        (2, 2, "^To\n"),
        (20, 5, "Too small"),
        (200, 60, "P#44,172"),
    ]:
        view.tmux("resize-window", "-x", cols, "-y", rows)
        until(lambda: re.search(text, view.screen()), view.screen)
    view.expect("> Core 44 ")


def test_a_click_selects_and_the_wheel_moves(terminal):
    view = terminal([RANKTOP, "demo", "--at", 9], 100, 30)
    rows = view.expect("SLOW", "3 alike").splitlines()
    (row,) = [chr(33 + n) for n, text in enumerate(rows) if "3 alike" in text]
    view.keys("-l", f"\x1b[M #{row}\x1b[M##{row}")  # a press and a release in column 3
    view.expect(">epyc[01-02,04]", "┌ epyc01 ")
    view.keys("-l", f"\x1b[M`#{row}")
    view.expect(">epyc03")


@pytest.mark.parametrize(
    "settings, options, has, lacks",
    [
        ("TERM=tmux-256color", "", "[38;5;32m", "\t"),
        ("TERM=screen", "", "[34m", ";5;"),
        ("NO_COLOR=1", "", "[1m", "[4"),
        ("NO_COLOR=1", "--color always", "[38;5;32m", "\t"),
    ],
)
def test_colours_follow_the_terminal(terminal, settings, options, has, lacks):
    view = terminal(f"exec env {settings} {RANKTOP} demo {options}")
    view.expect("SLOW")
    drawn = view.screen(colour=True).replace("[49m", "")
    assert has in drawn and lacks not in drawn


def test_a_terminal_that_cannot_draw_gets_a_message(terminal):
    view = terminal(f"TERM=dumb {RANKTOP} demo; echo status $?; read x")
    view.expect("terminal of type 'dumb'", "status 2")


def test_hosts_may_come_from_a_pipe(nodes, terminal):
    nodes.add("a")
    view = terminal(f"echo a | {RANKTOP} -F {nodes.config} -f -; echo status $?; read x")
    view.expect("[1 Overview]", "┌ a ", "Core 0")
    view.keys("q")
    view.expect("status 0")


def test_a_key_saves_the_screen(terminal, tmp_path):
    view = terminal([RANKTOP, "demo", "--at", 5], cwd=tmp_path)
    shown = view.expect("PAUSED", "SLOW", "q Quit\n")  # the frame has arrived down to its last line
    view.keys("w")
    view.expect("Saved ranktop-")
    (saved,) = tmp_path.glob("ranktop-*.txt")
    assert saved.read_text() == shown


def test_a_replay_steps_seeks_and_speeds_up(terminal, simulate):
    ranks = job([0], job="early", name="early", alive=range(100)) + job(
        [1], job="late", name="late", pid=9, alive=range(100, 999)
    )
    view = terminal(
        [RANKTOP, "-r", simulate(Node("n", REFERENCE, ranks), intervals=600), "--at", 10], 132
    )
    view.expect("q Quit")
    view.keys("2")
    for keys, texts in [
        ((), ("10s/10m00s", "job early")),
        ((".",), ("11s/",)),
        ((",", ","), (" 9s/",)),
        ((">",) * 8, ("8m17s/", "job late")),
        (("<",), ("7m16s/", "job late", "P#1 100%")),
        (("<",) * 7, (" 9s/", "job early")),
        ((">",) * 9 + ("}",) * 6 + ("Z",), ("10m00s/10m00s x64", "The recording ends here")),
    ]:
        view.keys("Home", "Down", "Right", "Right", "Up", *keys)
        view.expect(*texts)


def test_the_live_view_records(terminal, tmp_path):
    path = tmp_path / "live.rt"
    view = terminal([RANKTOP, "-d", 0.1, "-o", path])
    view.expect("REC", "Memory ")
    os.kill(int(view.ask("pane_pid")), signal.SIGTERM)
    assert view.status() == 0 and gzip.decompress(path.read_bytes())
    assert document("report", "-r", path)["nodes"][0]["state"] == "up"


def test_half_a_mouse_sequence_does_not_freeze_the_view(terminal):
    view = terminal([RANKTOP, "demo"])
    view.expect("DEMO", "q Quit")
    view.keys("-H", "1b", "5b", "3c")
    for _ in range(3):
        before = view.screen()
        until(lambda: view.screen() != before)
    view.keys("q")
    assert view.status() == 0
