"""The srun transport, with a stand-in that labels and cuts lines as Slurm's does."""
import csv
import getpass
import json
import os
import signal
import subprocess
import sys
import uuid

import pytest

import harness
import probes
from harness import RANKTOP, until, write_script

pytestmark = pytest.mark.real

# Files beside it: "hung" names nodes that never start, "refusal" makes it fail with that text,
# "gpu-refusal" does so if GPUs are asked for, and "version" is what it claims to be.
SRUN = r"""
import json, os, pathlib, re, select, signal, subprocess, sys, threading
here, args = pathlib.Path(sys.argv[0]).parent, sys.argv[1:]
read = lambda name: (here / name).read_text() if (here / name).exists() else ""
if args == ["--version"]:
    sys.exit(print(read("version") or "slurm-wlm 22.05.8"))
with open(here / "calls", "a") as calls:
    print(json.dumps({"pid": os.getpid(), "args": args, "env": list(os.environ)}), file=calls)
if read("refusal"):
    sys.exit(read("refusal"))
if read("gpu-refusal") and "--gres=none" not in args:
    sys.exit(read("gpu-refusal"))
names = re.findall(r"\w+", args[args.index("--nodelist") + 1])
hung = set(names) & set(read("hung").split())
tasks = {n: subprocess.Popen(args[-3:], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0,
                             env={**os.environ, "SLURMD_NODENAME": name})
         for n, name in enumerate(reversed(names)) if name not in hung}

def broadcast():
    while data := os.read(0, 65536):
        for task in tasks.values():
            try:
                os.write(task.stdin.fileno(), data)
            except BrokenPipeError:
                pass
    for task in tasks.values():
        task.stdin.close()

if not hung:
    threading.Thread(target=broadcast, daemon=True).start()
outputs = {task.stdout: n for n, task in tasks.items()}
while outputs:
    for output in select.select(list(outputs), [], [])[0]:
        data = output.read(1024)
        for piece in data.splitlines():
            os.write(1, b"%2d: %s\n" % (outputs[output], piece))
        if not data:
            del outputs[output]
"""


class Slurm:
    def __init__(self, folder):
        self.folder = folder
        write_script(folder / "srun", SRUN, sys.executable)
        self.env = {"PATH": f"{folder}:{os.environ['PATH']}", "SLURM_JOB_ID": 77,
                    "SLURM_JOB_NODELIST": "a,b,c", "SLURM_JOB_CPUS_PER_NODE": "2(x3)",
                    "SLURM_NTASKS": 6}
        # If a step fails, ssh must not try real hosts of these names. A later -F overrides it.
        (folder / "no-ssh").write_text(f"HostName 127.0.0.1\nPort {harness.free_port()}\n")
        self.options = ["-F", folder / "no-ssh"]

    def configure(self, version, **settings):
        """Without settings, `scontrol show config` fails."""
        (self.folder / "version").write_text(f"slurm {version}")
        if settings:
            (self.folder / "config").write_text("Configuration data as of 2026-01-01\n" + "".join(
                f"{name:<23} = {value}\n" for name, value in settings.items()))

    def hold_gpus(self, first, others):
        write_script(self.folder / "sinfo", "exit 1")
        write_script(self.folder / "scontrol", f"""
[ "$*" = "show config" ] && echo >>{self.folder}/asked && exec cat {self.folder}/config
cat <<END
JobId=77 JobName=train
   UserId={getpass.getuser()}({os.getuid()}) GroupId=users(100)
   JobState=RUNNING Reason=None
   NodeList=a,b,c
     Nodes=a CPU_IDs=0-1 Mem=0 GRES={first}
     Nodes=b,c CPU_IDs=0-1 Mem=0 GRES={others}
END""")

    def calls(self):
        return [json.loads(line) for line in (self.folder / "calls").read_text().splitlines()]

    def report(self, *options, status=0):
        found = harness.document("report", "-d", 0.1, *self.options, *options, env=self.env,
                                 status=status)
        return [node["error"] or node["transport"] for node in found["nodes"]]

    def watch(self, spawn, *options):
        stat = spawn(RANKTOP, "stat", "-v", "--csv", *self.options, *options, 0.2, env=self.env,
                     text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        unseen, rows = set("abc"), csv.DictReader(stat.stdout)

        def all_were_read():
            row = next(rows)
            unseen.discard(row["node"] if row["idle"] else None)
            return not unseen
        until(all_were_read, lambda: f"rows of {unseen}")
        return stat


@pytest.fixture
def slurm(tmp_path):
    return Slurm(tmp_path)


@pytest.mark.parametrize("probe", ["auto", "shell"])
def test_one_step_carries_all_probes(slurm, probe):
    assert slurm.report("--probe", probe, "--timeout", 50) == ["srun"] * 3
    [call] = slurm.calls()
    assert "--overlap" in call["args"] and call["args"][:2] == ["--jobid", "77"]
    assert "SLURM_NTASKS" not in call["env"]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_step_is_left(slurm, spawn, ending):
    stat = slurm.watch(spawn, "--timeout", 50)
    step = f"/proc/{slurm.calls()[0]['pid']}/cwd"
    assert os.path.exists(step)
    stat.send_signal(ending)
    until(lambda: not os.path.exists(step))


def test_ssh_takes_over(slurm, nodes):
    (slurm.folder / "refusal").write_text("srun: error: Access/permission denied")
    nodes.add("a")
    nodes.name("b", nodes.ports["a"])
    nodes.name("c", harness.free_port())
    a, b, c = slurm.report(*nodes.options, status=3)
    assert a == b == "libssh" and "Connection refused" in c and "permission denied" in c
    assert all("permission denied" in row for row in slurm.report("--transport", "srun", status=3))


def test_a_hung_node_does_not_hold_up_the_rest(slurm):
    (slurm.folder / "hung").write_text("b")
    assert slurm.report("--transport", "srun", "--timeout", 9, status=3) == [
        "srun", "the node did not start the step", "srun"]


def test_a_job_that_ends_is_not_tried_again(slurm, spawn):
    stat = slurm.watch(spawn, "--timeout", 50)
    (slurm.folder / "refusal").write_text("srun: error: Slurm job 77 has expired")
    os.killpg(slurm.calls()[0]["pid"], signal.SIGKILL)
    rows = set()
    while len(rows) < 3:
        line = stat.stderr.readline()
        assert line and "using ssh" not in line
        rows |= {line} if "job 77 has ended" in line else set()
    assert len(slurm.calls()) == 2 and stat.wait() == 0


@pytest.mark.parametrize("kind", ["native", "dash-gawk"])
def test_a_node_that_fails_and_starts_again_has_one_probe(slurm, spawn, tmp_path, kind):
    """Node b's first probe is tagged, and sends a bad message once the test opens a pipe."""
    probe, tag = tmp_path / "probe", uuid.uuid4().hex
    os.mkfifo(tmp_path / "pipe")
    write_script(probe, f"""
        if [ "$SLURMD_NODENAME" = b ] && mkdir {tmp_path}/first 2>/dev/null; then
            cat {tmp_path}/pipe &
            export TEST_TAG={tag}
        fi
        exec {probes.install(kind, tmp_path / "bin")}
    """)
    stat = slurm.watch(spawn, "--timeout", 50, "--probe", probe)
    assert probes.tagged(tag)
    (tmp_path / "pipe").write_text('{"t":"sample"}\n')
    probes.await_none_left(tag)
    until(lambda: len(slurm.calls()) == 2)
    first, second = slurm.calls()
    assert second["args"][second["args"].index("--nodelist") + 1] == "b"
    assert os.path.exists(f"/proc/{first['pid']}/cwd") and stat.poll() is None


def test_an_old_slurm_gets_no_step(slurm, nodes):
    (slurm.folder / "version").write_text("slurm 21.08.8-2")
    nodes.add("a")
    for name in "bc":
        nodes.name(name, nodes.ports["a"])
    assert slurm.report(*nodes.options) == ["libssh"] * 3
    assert all("before Slurm 22.05" in row and "21.08.8" in row
               for row in slurm.report("--transport", "srun", status=3))
    assert not (slurm.folder / "calls").exists()


def test_each_part_of_a_heterogeneous_job_gets_a_step(slurm):
    slurm.env.update(SLURM_JOB_NODELIST_HET_GROUP_0="a", SLURM_JOB_NODELIST_HET_GROUP_1="b,c")
    assert slurm.report("--timeout", 50) == ["srun"] * 3
    assert sorted((args[args.index("--nodelist") + 1], *(a for a in args if "--het-group" in a))
                  for args in (call["args"] for call in slurm.calls())) == [
        ("a", "--het-group=0"), ("b,c", "--het-group=1")]


def test_srun_keeps_what_it_needs_to_find_its_cluster(slurm):
    (slurm.folder / "nodes").write_text("a\n")
    needed = {"SLURM_CLUSTERS": "x", "SLURM_SACK_SOCKET": "/s", "SLURM_CONF": "/c"}
    slurm.env.update(needed, PBS_NODEFILE=slurm.folder / "nodes")
    assert slurm.report("--timeout", 50) == ["srun"] * 3
    assert set(needed) <= set(slurm.calls()[0]["env"])


@pytest.mark.parametrize("first, second, asked", [
    ("gpu:4(IDX:0-3)", "gpu:4(IDX:0-3)", "gpu:4"),
    ("gpu:a100:2(IDX:0-1),gpu:v100:1(IDX:3)", "gpu(IDX:0-3)", "gpu:3"),
    ("gpu:4(IDX:0-3)", "", "none"),
    ("mps:100(IDX:0)", "mps:100(IDX:0)", "none"),
])
def test_the_step_asks_for_the_gpus_that_every_node_has(slurm, first, second, asked):
    slurm.hold_gpus(first, second)
    assert slurm.report("-j", 77, "--timeout", 50) == ["srun"] * 3
    assert f"--gres={asked}" in slurm.calls()[0]["args"]


def test_a_step_that_is_refused_its_gpus_does_without(slurm):
    slurm.hold_gpus("gpu:1(IDX:0)", "gpu:1(IDX:0)")
    (slurm.folder / "gpu-refusal").write_text("srun: error: Invalid generic resource")
    assert slurm.report("-j", 77, "--timeout", 50) == ["srun"] * 3
    assert "--gres=gpu:1" in slurm.calls()[0]["args"] and "--gres=none" in slurm.calls()[1]["args"]


@pytest.mark.parametrize("version, switch, is_passed", [
    ("25.11.2", "switch/hpe_slingshot", True), ("23.02.1", "switch/hpe_slingshot", True),
    ("23.02.0", "switch/hpe_slingshot", False), ("22.05.8", None, False),
    ("25.11.2", "(null)", False), ("25.11.2", None, True)])
def test_the_step_takes_no_slingshot_service(slurm, version, switch, is_passed):
    slurm.hold_gpus("", "")
    slurm.configure(version, **({"SwitchType": switch} if switch else {}))
    assert slurm.report("--timeout", 50) == ["srun"] * 3
    assert ("--network=no_vni" in slurm.calls()[0]["args"]) == is_passed


def test_the_configuration_is_asked_for_once_and_not_for_ever(slurm):
    slurm.env.update(SLURM_JOB_NODELIST_HET_GROUP_0="a", SLURM_JOB_NODELIST_HET_GROUP_1="b,c")
    slurm.hold_gpus("", "")
    slurm.configure("25.11.2")
    os.mkfifo(slurm.folder / "config")
    assert slurm.report("--timeout", 15) == ["srun"] * 3
    assert ["--network=no_vni" in call["args"] for call in slurm.calls()] == [True, True]
    assert (slurm.folder / "asked").read_text() == "\n"


@pytest.mark.parametrize("version, clocks, asked", [
    ("25.11.2", "(null)", "gpu:1"), ("25.11.2", "high,memory=high", "none"),
    ("23.02.0", "medium", "none"), ("25.11.2", None, "none"),
    ("22.05.8", "high,memory=high", "gpu:1")])  # its default, which only --gpu-freq applies
def test_the_step_leaves_the_clocks_of_gpus_alone(slurm, version, clocks, asked):
    slurm.hold_gpus("gpu:1(IDX:0)", "gpu:1(IDX:0)")
    slurm.configure(version, **({"GpuFreqDef": clocks} if clocks else {}))
    assert slurm.report("-j", 77, "--timeout", 50) == ["srun"] * 3
    [call] = slurm.calls()
    assert f"--gres={asked}" in call["args"]
