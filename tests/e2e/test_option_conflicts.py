"""Options of which one would silently undo the other."""
import json

import pytest

from harness import RANKTOP, run
from sim.machines import SMT
from sim.nodes import Node, job


def test_a_second_partition_does_not_replace_the_first():
    assert "is given twice" in run("hosts", "-p", "a", "-p", "b", status=2).stderr


def test_the_summary_cannot_overwrite_the_recording_by_another_path(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path)
    done = run("run", "-o", tmp_path / "job.rt", "--summary", tmp_path / "link/job.rt", "--",
               "true", status=2)
    assert "a file each" in done.stderr


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_summary_to_a_standard_stream_follows_what_the_command_wrote(spawn, tmp_path, stream):
    with open(tmp_path / "log", "w") as log:
        assert spawn(RANKTOP, "run", "-d", 100, "--summary", f"/dev/{stream}", "--", "sh", "-c",
                     "echo mine; echo mine >&2", **{stream: log}).wait() == 0
    first, rest = (tmp_path / "log").read_text().split("\n", 1)
    assert first == "mine" and "cores" in json.loads(rest)


def test_recordings_named_like_options_can_be_compared(simulate, tmp_path):
    for name in "-a", "-b":
        simulate(Node("n", SMT, job([0, 1]))).rename(tmp_path / name)
    assert "-b" in run("diff", "--", "-a", "-b", cwd=tmp_path).stdout
