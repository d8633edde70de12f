"""A node may send anything. It gets one row, and the others are still read."""
import json
import os
import re

import pytest

import harness
from sim import machines
from sim.nodes import Node, job, line

pytestmark = pytest.mark.hostile

CPU = "sys/devices/system/cpu"
MACHINE = machines.REFERENCE
NODE = Node("n", MACHINE)
HELLO = NODE.hello(MACHINE.fingerprint())
TWIN_HELLO = Node("twin", MACHINE).hello(MACHINE.fingerprint())
SAMPLES = "\n".join(message for step in (0, 1) for message in NODE.sample(step, 100))
ABORTING = {"sys/devices/system/node/online": "-1\n"}  # fails an assertion in hwloc

# The twin holds back until the other has been dropped, or the twin's files might serve both.
PROBE = """
cd "$(dirname "$0")/$ROLE" || exit
while [ "$ROLE" = twin ] && [ ! -e ../bad/done ]; do sleep 0.05; done
. ./start
while read -r _ verb _; do
    [ "$verb" = files ] && cat files
done
touch done
"""


def files(changes=None, extra=()):
    pairs = {**MACHINE.files(), **(changes or {})}
    texts = [text for pair in pairs.items() if pair[1] is not None for text in pair]
    return line("files", files=[*texts, *extra], fingerprint=MACHINE.fingerprint(),
                machine="x86_64") + "\n"


@pytest.fixture
def meet(nodes, tmp_path):
    """Runs a command on a bad node and its healthy twin."""
    def run(*options, says=f"{HELLO}\n{SAMPLES}", sends=None, then="", status=3, alone=False):
        """A node that is `alone` is this machine, so that a short time-out need not cover SSH."""
        for role, words, answer, more in [("bad", says, sends or files(), then),
                                          ("twin", f"{TWIN_HELLO}\n{SAMPLES}", files(), "")]:
            (tmp_path / role).mkdir()
            (tmp_path / role / "says").write_text(words + "\n")
            (tmp_path / role / "files").write_text(answer)
            (tmp_path / role / "start").write_text(
                f"{'' if sends else 'touch done'}\ncat says\n{more}\n")
            if not alone:
                nodes.add(role, env={"ROLE": role})
        harness.write_script(tmp_path / "probe", PROBE)
        hosts = [] if alone else [*nodes.options, "-w", "bad,twin"]
        return harness.run("report", *hosts, "-d", "0.1", "--probe", tmp_path / "probe",
                           "--timeout", "50", *options, status=status, env={"ROLE": "bad"})
    return run


def reason(done):
    bad, *others = json.loads(done.stdout)["nodes"]
    assert all(node["state"] == "up" and node["counts"]["pus"] == 8 for node in others)
    assert done.stderr == f"ranktop: {bad['name']}: {bad['error']}\n"
    return bad["error"]


@pytest.mark.parametrize("name", ["../../..{}", "{}", CPU + "/cpu0/../../../../../../..{}"])
def test_file_names_cannot_leave_the_folder(meet, tmp_path, name):
    target = tmp_path / "escaped"
    assert "not asked for" in reason(meet("--json", sends=files({name.format(target): "x"})))
    assert not target.exists()


@pytest.mark.parametrize("sends, expected", [
    (files(extra=["proc/cpuinfo", "again"]), "impossible names"),
    (files({f"{CPU}/cpu1{'x' * 300}/online": "1"}), "impossible names"),
    (files({name: None for name in MACHINE.files() if "/cpu3/" in name}), "do not cover"),
    (files(ABORTING), "hwloc cannot read"),
    (files({f"{CPU}/cpu9000/online": "0\n"}), "limit of 8192 CPUs"),
    (files({f"{CPU}/cpu4000000000/online": "0\n"}), "limit of 8192 CPUs")], ids=range(6))
def test_broken_topology(meet, sends, expected):
    assert expected in reason(meet("--json", sends=sends))


@pytest.mark.parametrize("says, then, expected", [
    ('{"t":"hello",', "", "bad message"),
    ('{"t":' + "[" * 100000, "", "bad message"),
    (SAMPLES, "", "did not say hello"),
    (HELLO + "\n" + SAMPLES.replace('"0-7"', '"0-8192"'), "", "limit of 8192 CPUs"),
    (HELLO, "printf {; exec tr '\\0' x </dev/zero", "limit of 32 MiB")], ids=range(5))
def test_broken_message(meet, says, then, expected):
    assert expected in reason(meet("--json", says=says, then=then))


@pytest.mark.parametrize("then", [
    "exec yes '{\"t\":\"news\"}'", "exec yes noise >&2", "while cat says; do sleep 0.01; done"])
def test_endless_talk_ends(meet, then):
    says = f"{HELLO}\n{SAMPLES.splitlines()[0]}"
    assert "the probe" in reason(meet("--json", "--timeout", "1", says=says, then=then, alone=True))


@pytest.mark.parametrize("says, then, status", [
    ("\n".join([HELLO, *Node("n", MACHINE, job([0], name="a\x1b[2J\x9b\x07b")).sample(0, 100),
                SAMPLES]), "", 0),
    ("a\x1b[2J\x9b\x07b", "exit", 3)], ids=["command", "last words"])
def test_control_characters_stay_out(meet, says, then, status):
    done = meet("-v", says=says, then=then, status=status, alone=True)
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f]", done.stdout + done.stderr)
    assert re.search(r"a\?\[2J\?+b", done.stdout + done.stderr)


def test_a_node_that_keeps_its_topology_to_itself(meet):
    done = meet("--json", "--timeout", "2", sends="\n", alone=True)
    assert reason(done) == "the probe does not send its topology files"


def test_hwloc_failure_leaves_no_folder():
    """The folder is told from those of other runs by a file in it."""
    mark = f"{CPU}/cpu1x{'x'.join(str(os.getpid()))}/online"
    done = harness.run("--build-topology", status=1, input=files({mark: "0\n", **ABORTING}))
    assert "hwloc cannot read" in done.stderr
    assert not [name for place in ("/dev/shm", "/tmp") for name in os.listdir(place)
                if name.startswith("ranktop.") and os.path.exists(f"{place}/{name}/{mark}")]
