"""Starts either probe, and speaks the protocol with it."""
import contextlib
import json
import os
import pathlib
import select
import shutil
import subprocess

import pytest

import harness

NATIVE, SCRIPT = harness.BUILD / "ranktop-probe", harness.BUILD / "obj" / "shell-probe"
KINDS = ("native", "dash-gawk", "bash-mawk", "busybox-busybox")
TOOLS = "date grep head id ls readlink sh sha256sum sleep tr uname xargs".split()
HOUR = 3_600_000


def need(program):
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


def link_tools(folder, program, names):
    """Returns a PATH in which the names stand for the program."""
    folder.mkdir(exist_ok=True)
    for name in names:
        (folder / name).symlink_to(need(program))
    return f"{folder}:{os.environ['PATH']}"


def install(kind, folder):
    """Returns a program that is this kind of probe."""
    if kind == "native":
        return NATIVE
    shell, awk = kind.split("-")
    path = link_tools(folder, awk, ["awk", *(TOOLS if awk == "busybox" else [])])
    command = need(shell) + (" sh" if shell == "busybox" else "")
    return harness.write_script(folder / "probe", f"PATH='{path}' exec {command} '{SCRIPT}'")


def tagged(tag):
    """The pids of the living processes that have TEST_TAG=tag."""
    found = []
    for file in pathlib.Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if f"TEST_TAG={tag}".encode() in (file / "environ").read_bytes().split(b"\0"):
                found.append(int(file.name))
    return found


def await_none_left(tag):
    harness.until(lambda: not tagged(tag), lambda: f"the end of {tagged(tag)}")


def rows(text):
    return [[int(n) for n in row.split()] for row in text.split(";")[:-1]]


class Probe:
    """Keeps what it has been told, as the front end would."""

    def __init__(self, spawn, program, env):
        self.child = spawn(program, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                           bufsize=0)
        self.unread, self.heard, self.messages = b"", b"", []
        self.processes, self.threads = {}, {}

    def ask(self, *requests, address="*"):
        self.child.stdin.write("".join(f"{address} {line}\n" for line in requests).encode())

    def read(self):
        while b"\n" not in self.unread:
            assert select.select([self.child.stdout], [], [], harness.PATIENCE)[0], "it is silent"
            chunk = self.child.stdout.read(65536)
            assert chunk, "the probe has ended"
            self.unread += chunk
            self.heard += chunk
        line, self.unread = self.unread.split(b"\n", 1)
        assert line.index(b"}") == len(line) - 1
        message = json.loads(line.decode(errors="surrogateescape"))
        self.messages.append(message)
        if message["t"] == "process":
            self.processes[message["pid"]] = message
        elif message["t"] == "threads":
            items = message["threads"]
            self.threads[message["pid"]] = list(zip(map(int, items[::3]), items[1::3], items[2::3]))
        elif message["t"] == "gone":
            del self.processes[message["pid"]]
            self.threads.pop(message["pid"], None)
        return message

    def next(self, kind):
        """Reads up to such a message. `messages` has all that were read."""
        self.messages = []
        while self.read()["t"] != kind:
            pass
        return self.messages[-1]

    def step(self):
        """One sample, now. Its figures are those since the step before."""
        self.ask(f"watch {HOUR} 1")
        return self.next("sample")

    def until(self, condition):
        """Reads the samples of a running watch until one meets the condition."""
        return harness.until(lambda: condition(self.next("sample")), lambda: self.messages)
