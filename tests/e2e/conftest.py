import itertools
import os
import shlex
import signal
import subprocess
import sys

import pytest

import harness
from sim import recording

REAL_FIXTURES = {"spawn", "nodes", "terminal"}


def pytest_configure():
    """`nohup` and a shell's `&` ignore these, and every process of a test would inherit that."""
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes(specs):
    for number, spec in enumerate(specs):
        spec.python = shlex.join([str(harness.SOURCE / "tests/tools/worker"), str(number),
                                  sys.executable])


def pytest_itemcollected(item):
    if REAL_FIXTURES & set(item.fixturenames):
        item.add_marker("real")


@pytest.fixture(autouse=True)
def cached_topologies(request, monkeypatch, tmp_path_factory):
    """Most of a small replay's time goes to hwloc. Tests of hostile nodes still run it."""
    if request.node.get_closest_marker("hostile") or REAL_FIXTURES & set(request.fixturenames):
        return
    base = tmp_path_factory.getbasetemp()
    cache = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "topologies"
    cache.mkdir(exist_ok=True)
    monkeypatch.setenv("TOPOLOGY_CACHE", str(cache))
    monkeypatch.setenv("TOPOLOGY_BUILDER", harness.RANKTOP)
    monkeypatch.setenv("RANKTOP_TEST_TOPOLOGY_BUILDER",
                       str(harness.SOURCE / "tests/tools/cached-topology"))


@pytest.fixture(autouse=True)
def fail_if_hung():
    signal.signal(signal.SIGALRM, lambda *_: pytest.fail("it hangs"))
    signal.alarm(240 + harness.PATIENCE)
    yield
    signal.alarm(0)


@pytest.fixture
def nodes(tmp_path):
    started = harness.Nodes(tmp_path / "ssh")
    yield started
    started.close()


@pytest.fixture
def terminal():
    """Makes harness.Terminal objects."""
    opened = []
    yield lambda *args, **more: opened.append(harness.Terminal(*args, **more)) or opened[-1]
    for each in opened:
        each.close()


@pytest.fixture
def spawn():
    """Starts a command in the background, until the test ends."""
    started = []

    def start(*command, env=None, **more):
        more.setdefault("stdin", subprocess.DEVNULL)
        started.append(
            subprocess.Popen(
                list(map(str, command)),
                start_new_session=True,
                env=harness.environment(**(env or {})),
                **more,
            )
        )
        return started[-1]

    yield start
    for process in started:
        harness.stop(process)


@pytest.fixture
def simulate(tmp_path):
    """Writes a recording of simulated nodes, and returns its path."""
    numbers = itertools.count()
    return lambda *nodes, **more: recording.write(
        tmp_path / f"{next(numbers)}.rt", list(nodes), **more
    )
