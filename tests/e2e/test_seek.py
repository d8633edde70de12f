"""The index of a recording: a seek gives what playing through gives."""
import gzip
import re
import subprocess

import pytest

from harness import RANKTOP, SOURCE, document, run, screen, until
from sim import cluster as mixed, recording
from sim.machines import REFERENCE
from sim.nodes import Node, Process, Stack, Thread, job

FORMAT_2 = SOURCE / "tests/recordings/format-2.rt"
MARK = b"\x1f\x8b\x08\x10\0\0\0\0\0\x03ranktop "
ALL_VIEWS = "200x60 1 show 2 show + + show 3 show Down + show 4 show 5 show 6 show 7"
CGROUP = "/slurm/job_7"
INTERVALS = 500


def long_memories():
    """Nodes on which what happened long ago still shows."""
    early = Thread("4-7", demand=lambda step: float(step < 20), cpu=5)
    roams = Thread(cpu=lambda step: 1 + min(step, 30) % 3)
    ranks = job(["0"], size=3, threads=[Thread(), early], rss=lambda step: 4 << 20 >> (step > 9),
                mpi=0.3, memory={0: 1 << 20})
    ranks += job(["1-3"], 1, 3, threads=[roams], mpi=lambda step: step / INTERVALS)
    ranks += job(["0"], 2, 3, alive=range(300))
    yield Node("memories", REFERENCE, ranks, samples=True, jitter=0.03, clock=2400)
    leak = {("memory_limit", f":{CGROUP}"): 1 << 30, ("oom_kills", f":{CGROUP}"):
            lambda step: int(step == 50), ("memory_anon", f":{CGROUP}"): lambda step: step << 21}
    killed = job([0], size=2, job="7", cgroup=CGROUP) + job([1], 1, 2, job="7", cgroup=CGROUP,
                                                            alive=range(50))
    yield Node("leaks", REFERENCE, killed, metrics=leak)
    hung = job([0, 1], job="8", mpi=lambda step: float(step > 60),
               stacks=lambda step: [Stack("main > MPI_Recv", "a.c:1")] * (60 < step < 130))
    other = Process(77, "0", "backup", uid=7, readable=False, alive=range(100, 400))
    yield Node("hangs", REFERENCE, hung + [other], samples=True)
    yield Node("lost", REFERENCE, job([0, 0], job="9"), lost_at=70)
    yield Node("never", REFERENCE, down="no route")


@pytest.fixture(scope="module", params=["memories", "demo"])
def pair(request, tmp_path_factory):
    """One recording, without an index and with one."""
    folder = tmp_path_factory.mktemp("seek")
    nodes = list(long_memories())
    if request.param == "demo":
        nodes = [node for node in mixed.sampled_nodes() if node.name[0] in "og"]
    plain = recording.write(folder / "plain.rt", nodes, INTERVALS, front_end=REFERENCE,
                            runtimes=True)
    run("record", "-r", plain, "-o", folder / "indexed.rt")
    return plain, folder / "indexed.rt"


def spoil(path, spoilt, member):
    """A copy in which the events behind a checkpoint cannot be read."""
    data = bytearray(path.read_bytes())
    start = [found.start() for found in re.finditer(re.escape(MARK + b"k"), data)][member]
    data[start + 2000:start + 2100] = bytes(100)
    spoilt.write_bytes(data)
    return spoilt


def report(path, *options):
    return document("report", "-r", path, *options, status=(0, 3))


@pytest.mark.parametrize("at", [120, 121, 339, 499])
def test_at_gives_what_playing_through_gives(pair, at):
    assert report(pair[1], "--at", at) == report(pair[0], "--at", at)


@pytest.mark.parametrize("seeks, at", [("", 500), ("=499000", 499), ("=9000 =440000", 440),
                                       ("=330000 =10000", 10)])
def test_every_view_is_the_same_after_a_seek(pair, seeks, at):
    options = ["--color", "always"]
    played = screen(pair[0], f"c {ALL_VIEWS}", "--at", at, *options)
    assert screen(pair[1], f"{seeks} c {ALL_VIEWS}".strip(), *options) == played


def test_stat_starts_at_the_same_line(pair):
    plain, indexed = (run("stat", "-r", path, "--per", "rank", "--csv", "--at", 480,
                          status=(0, 3)).stdout for path in pair)
    assert indexed == plain and len(plain.splitlines()) > 20


def test_a_seek_does_not_read_what_is_long_before(pair, tmp_path):
    spoilt = spoil(pair[1], tmp_path / "spoilt.rt", 0)
    assert report(spoilt) == report(pair[0])
    assert screen(spoilt, ALL_VIEWS) == screen(pair[0], ALL_VIEWS)
    assert "is damaged" in run("summary", "-r", spoilt, status=2).stderr


def test_a_cut_recording_keeps_its_index(pair, tmp_path):
    data = spoil(pair[1], tmp_path / "cut.rt", 0).read_bytes()
    last = data.rindex(MARK)
    for length in (last - 9, last, last + 25, last + 700, last + 1500, len(data) - 300):
        (tmp_path / "cut.rt").write_bytes(data[:length])
        done = run("check", "-r", tmp_path / "cut.rt", status=(0, 1, 3))
        end = re.search(r"was cut off; it is whole up to (\d+)", done.stderr)[1]
        assert int(end) >= 480
        assert done.stdout == run("check", "-r", pair[0], "--at", end, status=(0, 1, 3)).stdout


def test_zcat_reads_it_and_its_output_still_replays(pair, tmp_path):
    text = subprocess.run(["zcat", pair[1]], capture_output=True, check=True).stdout
    assert text.count(b" t \n") == INTERVALS and MARK not in text
    (tmp_path / "again.rt").write_bytes(gzip.compress(text, 1))
    assert report(tmp_path / "again.rt", "--at", 300) == report(pair[0], "--at", 300)


@pytest.mark.parametrize("options", [["--rank-base", 1], ["--process", "backup"]])
def test_checkpoints_of_other_rules_are_not_used(pair, options):
    assert report(pair[1], "--at", 390, *options) == report(pair[0], "--at", 390, *options)


def test_format_3_opens_whole_and_its_checkpoints_are_true(tmp_path):
    """Its rows are packed. If only the comparison fails, raise CHECKPOINT_VERSION."""
    path = SOURCE / "tests/recordings/format-3.rt"
    (tmp_path / "plain.rt").write_bytes(gzip.decompress(path.read_bytes()))
    found = report(path)
    assert found == report(tmp_path / "plain.rt")
    assert [rank["cpus"] for rank in found["jobs"][0]["ranks"]] == [str(pu) for pu in range(8)]
    assert found["account"]["mpi"] == pytest.approx(20, abs=3)


def test_packed_rows_say_what_plain_ones_do(simulate):
    def said(packs):
        ranks = job(range(8), mpi=0.3, threads=[Thread(), Thread(demand=0.1, wait="lock")])
        path = simulate(Node("n", REFERENCE, ranks, jitter=0.2, samples=True, waits=True,
                             packs=packs))
        assert (b'"threads":"#' in gzip.decompress(path.read_bytes())) == packs
        return report(path)
    assert said(True) == said(False)


def test_format_2_opens_whole_and_its_checkpoints_are_true(tmp_path):
    """It is of a real job on two nodes, one of them under two names. If only the comparison
    fails, the model has changed: raise CHECKPOINT_VERSION."""
    (tmp_path / "plain.rt").write_bytes(gzip.decompress(FORMAT_2.read_bytes()))
    found = report(FORMAT_2)
    assert [(node["name"], node["state"]) for node in found["nodes"]] == [
        ("a", "up"), ("a2", "up"), ("b", "up"), ("c", "down")]
    assert [rank["cpus"] for rank in found["jobs"][0]["ranks"]] == ["0", "1"]
    assert found == report(tmp_path / "plain.rt")
    assert screen(FORMAT_2, ALL_VIEWS) == screen(tmp_path / "plain.rt", ALL_VIEWS)


def test_a_recording_is_not_copied_onto_itself(pair, tmp_path):
    (tmp_path / "link").symlink_to(pair[0])
    done = run("record", "-r", pair[0], "-o", tmp_path / "link", "--force", status=2)
    assert "a file each" in done.stderr


def test_a_pause_does_not_reach_the_checkpoints(spawn, terminal, tmp_path):
    path = tmp_path / "paused.rt"
    spawn("sh", "-c", "while :; do sleep 0.01; done",
          env={"OMPI_COMM_WORLD_RANK": 0, "OMPI_COMM_WORLD_SIZE": 1})
    view = terminal([RANKTOP, "-d", 0.05, "-o", path])
    view.expect("REC")
    view.keys("Z")
    view.expect("PAUSED")
    until(lambda: MARK + b"k" in path.read_bytes())
    size = path.stat().st_size
    until(lambda: path.stat().st_size > size + 2000)
    view.keys("q")
    assert view.status() == 0
    (tmp_path / "plain.rt").write_bytes(gzip.decompress(path.read_bytes()))
    assert report(path) == report(tmp_path / "plain.rt")


@pytest.fixture(scope="module")
def endless(tmp_path_factory):
    """It has no index, and is quick to read but would take minutes to play."""
    path = tmp_path_factory.mktemp("endless") / "endless.rt"
    recording.write(path, [Node(f"n{i}", REFERENCE, job([0], i, 50)) for i in range(50)], 1)
    with gzip.open(path, "ab", 1) as out:
        out.write(b"1000 0 t \n" * 3_000_000)
    return path


def test_keys_work_during_a_seek_and_esc_stops_it(terminal, endless):
    view = terminal([RANKTOP, "-r", endless, "--at", 1])
    view.expect("Seeking: ", "Esc Stop here")
    view.keys("3")
    view.expect("[3 Ranks]", "Seeking: ")
    view.keys("Escape")
    view.expect("q Quit", "PAUSED", "solver")
    view.keys(">")
    view.expect("Seeking: ")
    view.keys("q")
    assert view.status() == 0


def test_a_long_command_shows_progress_and_can_be_interrupted(terminal, endless):
    view = terminal([RANKTOP, "summary", "-r", endless])
    view.expect("playing the recording: ")
    view.keys("C-c")
    assert view.status() == 130
