"""No result is lost, stale, cut or another's."""
import gzip
import json
import os
import resource
import select
import subprocess
import sys

import pytest

from harness import BURN, RANKTOP, document, run, until
from sim.machines import SMT
from sim.nodes import Node, job, open_mpi

MIB = 1 << 20


@pytest.fixture
def watched(spawn, tmp_path):
    """Runs a Python program, in which step() returns once it has been seen for an interval."""
    def start(program, meanwhile=lambda: None):
        path, summary = tmp_path / "job.rt", tmp_path / "summary.json"
        job = spawn(RANKTOP, "run", "-d", 0.2, "-o", path, "--summary", summary, "--",
                    sys.executable, "-uSc", f"def step():\n print(); input()\n{program}",
                    stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

        def seconds():
            done = run("summary", "--json", "-r", path, status=(0, 2, 3))
            found = json.loads(done.stdout) if done.stdout else {}
            return found["seconds"] if found.get("jobs") else 0
        while job.stdout.readline():
            meanwhile()
            before = until(seconds)
            until(lambda: seconds() > before + 0.7)
            job.stdin.write("\n")
            job.stdin.flush()
        assert job.wait() == 0
        return json.loads(summary.read_text())
    return start


@pytest.mark.quiet
@pytest.mark.parametrize("program", [
    "step(); b'x' * (200 << 20); step()", "step(); b'x' * (200 << 20)",
    "import os\nstep()\nif not os.fork(): b'x' * (200 << 20); os._exit(0)\nos.wait(); step()"],
    ids=["between samples", "at the end", "of a child"])
def test_a_brief_peak_counts(watched, program):
    found = watched(program)
    assert 200 * MIB < found["memory"]["peak"]
    asked = found["request"]["memory"]
    assert asked >= 250 * MIB if asked else not program.endswith("20); step()")


@pytest.mark.quiet  # the node's shared memory counts, and other tests change it
def test_shared_memory_counts(watched):
    found = watched("import os\nfd = os.memfd_create('held')\n"
                    "for _ in range(300): os.write(fd, bytes(1 << 20))\nstep()")
    assert found["memory"]["peak"] > 250 * MIB and found["request"]["memory"] > 300 * MIB


def test_a_launch_beside_the_command_is_not_its_own(watched, spawn):
    found = watched("step()", lambda: spawn("mpiexec.mpich", "-n", 2, BURN,
                                            stdout=subprocess.DEVNULL))
    assert [each["id"] for each in found["jobs"]] == ["local"]
    assert not [each for each in found["findings"] if each["job"] not in (None, "local")]


@pytest.mark.parametrize("command, failed", [("true", False), ("false", True)])
def test_a_command_that_ends_at_once_is_summed_up(tmp_path, command, failed):
    path = tmp_path / "summary.json"
    run("run", "--summary", path, "-o", tmp_path / "job.rt", "--", command, status=int(failed))
    found = json.loads(path.read_text())
    assert found["command_failed"] == failed and found["command_seconds"] is not None
    assert list(tmp_path.iterdir()) == [path] or document("summary", "-r", tmp_path / "job.rt")


def test_a_summary_that_does_not_fit_is_absent(tmp_path):
    path = tmp_path / "summary.json"
    path.write_text("of the run before")
    done = run("run", "--summary", path, "--", "true",
               preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert f"{path}: File too large" in done.stderr and list(tmp_path.iterdir()) == []


def test_a_recording_that_was_to_be_replaced_is_named_as_stale(tmp_path):
    (tmp_path / "job.rt").write_text("of the run before")
    done = run("run", "--force", "-o", "job.rt", "-f", "no-hostfile", "--", "true", cwd=tmp_path)
    assert "job.rt is of an earlier run" in done.stderr


def test_a_script_that_is_submitted_again_is_still_watched(watched, tmp_path):
    earlier = tmp_path / "job.rt"
    watched("step()")
    kept, summary = earlier.read_bytes(), tmp_path / "summary.json"
    script = f"until {RANKTOP} summary -r {tmp_path}/job.2.rt; do sleep 0.1; done; exit 7"
    done = run("run", "-d", 0.1, "-o", earlier, "--summary", summary, "--", "sh", "-c", script,
               status=7)
    assert "so this run is recorded to" in done.stderr and earlier.read_bytes() == kept
    assert json.loads(summary.read_text())["command_failed"]


def test_a_recording_that_cannot_be_written_leaves_the_summary(tmp_path):
    done = run("run", "-o", tmp_path / "none/job.rt", "--summary", tmp_path / "summary", "true")
    assert "job.rt: No such file" in done.stderr and (tmp_path / "summary").exists()


@pytest.mark.parametrize("line", [
    "arch -f IN --hostfile-out IN", "arch -f - --hostfile-out IN", "arch -r IN --hostfile-out IN",
    "arch --binary IN --hostfile-out ./IN", "record -f IN -o link --force",
    "record -F IN -o IN --force", "run -f IN --summary IN -- true"])
def test_an_input_is_never_written(tmp_path, line):
    (tmp_path / "IN").write_text("localhost # kept\n")
    (tmp_path / "link").symlink_to("IN")
    with open(tmp_path / "IN") as stdin:
        assert "a file each" in run(*line.split(), cwd=tmp_path, stdin=stdin, status=2).stderr
    assert (tmp_path / "IN").read_text() == "localhost # kept\n"


@pytest.mark.parametrize("command", [["cat", "data"], ["dd", "if=data"], ["sh", "-c", "cat <data"]])
def test_nor_is_a_file_that_the_command_reads(tmp_path, command):
    (tmp_path / "data").write_text("kept")
    done = run("run", "--summary", "data", "--", *command, cwd=tmp_path)
    assert (done.stdout, (tmp_path / "data").read_text()) == ("kept", "kept")
    assert "the command uses that file" in done.stderr


def test_a_recording_of_no_node_leaves_no_file(tmp_path):
    done = run("record", "--probe", "/nonexistent/probe", "-o", tmp_path / "f.rt", status=3)
    assert "there is no recording" in done.stderr and list(tmp_path.iterdir()) == []


def test_a_copy_of_a_cut_recording_is_cut(simulate, tmp_path):
    path = simulate(Node("n", SMT, job([0])))
    path.write_bytes(path.read_bytes()[:-20])
    run("record", "-r", path, "-o", tmp_path / "copy.rt")
    assert "was cut off" in run("summary", "-r", tmp_path / "copy.rt").stderr


def test_a_descriptor_that_the_command_closes_is_closed(spawn):
    ours, theirs = os.pipe()
    job = spawn(RANKTOP, "run", "--", "bash", "-c", f"exec {theirs}>&-; cat", pass_fds=[theirs],
                stdin=subprocess.PIPE)
    os.close(theirs)
    until(lambda: select.select([ours], [], [], 0)[0])
    assert os.read(ours, 1) == b"" and job.poll() is None
    os.close(ours)


def test_a_descriptor_that_an_option_names_is_still_used(tmp_path):
    run("-c", f"{RANKTOP} run --summary /dev/fd/5 -- true 5>out", program="sh", cwd=tmp_path)
    assert "request" in json.loads((tmp_path / "out").read_text())


def test_what_can_be_no_recording_is_refused_at_once(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in "/dev/zero", tmp_path / "pipe":
        assert "must be a file" in run("summary", "-r", path, status=2).stderr
    with open(tmp_path / "zeros", "w") as zeros:
        zeros.truncate(1 << 40)
    assert "not a ranktop recording" in run("summary", "-r", zeros.name, status=2).stderr
    (tmp_path / "zeros").write_bytes(gzip.compress(bytes(1 << 20)) * 4096)
    assert "not a ranktop recording" in run("summary", "-r", zeros.name, status=2).stderr


def test_a_high_rank_number_takes_little_memory(simulate, spawn):
    def summed_up(number):
        path = simulate(Node("n", SMT, [open_mpi(number, 2 ** 31 - 1, "0")]))
        child = spawn(RANKTOP, "summary", "--json", "-r", path, stdout=subprocess.PIPE)
        assert json.load(child.stdout)["jobs"][0]["ranks"][0]["rank"] == number
        return os.wait4(child.pid, 0)[2].ru_maxrss
    assert max(summed_up(4194301), summed_up(2 ** 31 - 2)) < 2 * summed_up(0)


@pytest.mark.parametrize("command", ["diff a b", "summary -r a", "jobs", "hosts", "demo"])
@pytest.mark.parametrize("option", ["--transport srun", "--probe shell", "-d 2", "-F x",
                                    "--accept-new-host-keys"])
def test_an_option_that_would_be_ignored_is_not_offered(command, option):
    assert "is not an option of" in run(*command.split(), *option.split(), status=2).stderr


def test_a_summary_that_takes_long_is_awaited(tmp_path):
    """As that of thousands of nodes does. Here the writing is made to work for a long time."""
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "slow.so"], check=True,
                   text=True, input="""#include <fcntl.h>
        #include <stdio.h>
        #include <time.h>
        int rename(const char *from, const char *to) {
            for (const time_t end = time(NULL) + 5; time(NULL) < end;) continue;
            return renameat(AT_FDCWD, from, AT_FDCWD, to);
        }""")
    done = run("run", "--summary", tmp_path / "summary", "true", env={
        "LD_PRELOAD": tmp_path / "slow.so", "ASAN_OPTIONS": "verify_asan_link_order=0"})
    assert done.stderr == "" and "request" in json.loads((tmp_path / "summary").read_text())
