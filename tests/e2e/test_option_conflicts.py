"""Options of which one would silently undo the other."""
from harness import run


def test_a_second_partition_does_not_replace_the_first():
    assert "is given twice" in run("hosts", "-p", "a", "-p", "b", status=2).stderr


def test_the_summary_cannot_overwrite_the_recording_by_another_path(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path)
    done = run("run", "-o", tmp_path / "job.rt", "--summary", tmp_path / "link/job.rt", "--",
               "true", status=2)
    assert "a file each" in done.stderr
