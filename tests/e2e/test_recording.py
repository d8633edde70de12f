"""ranktop record, and replay."""
import gzip
import os
import resource
import shutil
import subprocess
import sys
import zlib

import pytest

from harness import RANKTOP, SOURCE, document, free_port, run, until, write_script
from sim.machines import REFERENCE
from sim.nodes import Node, job
from sim.procroot import Root

FORMAT_1 = SOURCE / "tests/recordings/format-1.rt"


def interval_ends(data):
    text = zlib.decompressobj(31).decompress(data)
    return [int(line.split()[0]) for line in text.split(b"\n")[1:-1] if line.endswith(b" t ")]


def await_report(path):
    until(lambda: run("report", "-r", path, status=(0, 2, 3)).returncode == 0)


def test_format_1_opens_whole():
    """It is of a real job on two nodes, with a third that was never reached."""
    found = document("report", "-r", FORMAT_1, status=3)
    assert [(node["name"], node["state"]) for node in found["nodes"]] == [
        ("a", "up"),
        ("b", "up"),
        ("c", "down"),
    ]
    (only,) = found["jobs"]
    assert only["launcher"] == "hydra"
    assert [(rank["node"], rank["cpus"]) for rank in only["ranks"]] == [("a", "0"), ("b", "1")]
    done = run("stat", "-r", FORMAT_1, "--per", "rank", status=3)
    assert "cut off" not in done.stderr and done.stdout.count("ranktop-burn") == 2 * 128 + 2
    assert done.stdout.split()[-3:] == ["39.25", "2.11", "ranktop-burn"]
    assert document("arch", "-r", FORMAT_1, status=3)["front_end"]["arch"]["microarch"] == "zen3"


def test_a_cut_recording_replays_to_its_last_whole_interval_or_is_refused(tmp_path):
    data, path = FORMAT_1.read_bytes(), tmp_path / "cut.rt"
    whole = run("stat", "-r", FORMAT_1, "--csv", status=3).stdout
    outcomes = set()
    for length in [0, 1, 2, *range(10, len(data), len(data) // 12), len(data) - 9, len(data) - 1]:
        path.write_bytes(data[:length])
        ends = interval_ends(data[:length])
        done = run("stat", "-r", path, "--csv", status=(0, 3) if ends else 2)
        assert whole.startswith(done.stdout)
        assert (f"whole up to {ends[-1] / 1000:.1f} s" if ends else "cut.rt: ") in done.stderr
        outcomes.add(len(ends))
    assert len(outcomes) > 2


def test_a_replay_gives_the_jobs_and_findings_that_were_given_live(nodes, tmp_path):
    root, path = Root(tmp_path / "root"), tmp_path / "a.rt"
    root.rank(0, 2)
    root.rank(1, 2)
    nodes.add("a", env=root.env)
    run("record", *nodes.options, "-w", "a", "-d", 0.2, "--duration", 0, "-o", path)
    live = document("check", *nodes.options, "-w", "a", "-d", 0.1, "--duration", 0, status=1)
    replayed = document("check", "-r", path, status=1)
    assert [finding["id"] for finding in live["findings"]] == ["shared-cpu"]
    assert (replayed["jobs"], replayed["findings"]) == (live["jobs"], live["findings"])


def test_a_replay_gives_the_answers_that_were_given_live(nodes, tmp_path):
    nodes.add("a")
    path = tmp_path / "a.rt"
    run("record", *nodes.options, "-w", "a", "-d", 0.2, "--duration", 0, "-o", path)
    live, replayed = document("arch", *nodes.options, "-w", "a", "-d", 0.1), document(
        "arch", "-r", path
    )
    for key in ("classes", "front_end", "common"):
        assert replayed[key] == live[key]
    for key in ("state", "transport", "probe", "arch", "counts"):
        assert replayed["nodes"][0][key] == live["nodes"][0][key]
    assert run("hosts", "-r", path).stdout == "a 1\n"


def test_after_kill_9_it_replays_with_a_note(spawn, tmp_path):
    path = tmp_path / "killed.rt"
    recorder = spawn(RANKTOP, "record", "-d", 0.1, "-o", path)
    await_report(path)
    recorder.kill()
    recorder.wait()
    assert "was cut off" in run("report", "-r", path).stderr


def test_a_full_disk_ends_the_recording_with_a_message(spawn, tmp_path):
    path = tmp_path / "full.rt"
    recorder = spawn(RANKTOP, "record", "-d", 0.05, "-o", path, stderr=subprocess.PIPE, text=True)
    await_report(path)
    resource.prlimit(recorder.pid, resource.RLIMIT_FSIZE, (path.stat().st_size + 500,) * 2)
    assert "recording stopped: File too large" in recorder.communicate()[1]
    assert recorder.returncode == 2 and "was cut off" in run("report", "-r", path).stderr


def test_a_file_is_not_overwritten_without_force(tmp_path):
    path = tmp_path / "kept"
    path.write_text("mine")
    assert "--force" in run("record", "-o", path, status=2).stderr and path.read_text() == "mine"


@pytest.mark.parametrize(
    "content, why",
    [
        (b"n1\nn2\n", "not a ranktop recording"),
        (gzip.compress(b"\0\1\2"), "not a ranktop recording"),
        (gzip.compress(b'{"ranktop_recording":4}\n'), "format 4, and this ranktop reads up to 3"),
        (gzip.compress(b'{"ranktop_recording":1}\n'), "header is damaged"),
    ],
    ids=range(4),
)
def test_what_is_no_recording_is_refused(tmp_path, content, why):
    (tmp_path / "file").write_bytes(content)
    assert why in run("report", "-r", tmp_path / "file", status=2).stderr


def test_at_picks_the_last_interval_that_has_ended(simulate):
    path = simulate(Node("n", REFERENCE, job([0], alive=range(3))))
    assert [
        len(document("report", "-r", path, "--at", at)["jobs"]) for at in (0, 2, 2.9, 3, 99)
    ] == [1, 1, 1, 0, 0]


@pytest.mark.parametrize("module, path", [("demo", "src/cli/demo.gz"),
                                          ("cluster", "tests/recordings/cluster.rt")])
def test_a_simulated_recording_is_what_its_simulation_makes(tmp_path, module, path):
    subprocess.run([sys.executable, "-Bm", f"sim.{module}", tmp_path / "made"],
                   cwd=SOURCE / "tests", check=True)
    assert gzip.decompress((tmp_path / "made").read_bytes()) == gzip.decompress(
        (SOURCE / path).read_bytes())


def test_the_demo_is_one_slow_job():
    found = document("demo")
    assert [each["id"] for each in found["findings"]] == ["shared-cpu"]
    assert found["verdict"]["state"] == "slow" and len(found["jobs"]) == 1
    assert "DEMO" in run("demo").stdout


def test_a_recording_remembers_the_named_program(spawn, tmp_path):
    program = shutil.copy(shutil.which("sleep"), tmp_path / f"nap{os.getpid()}")
    pid, path = spawn(program, 60).pid, tmp_path / "named.rt"
    run("record", "--process", program, "-d", 0.1, "--duration", 0, "-o", path)
    jobs = document("report", "-r", path)["jobs"]
    assert [job["ranks"][0]["pid"] for job in jobs if job["launcher"] == "none"] == [pid]


def test_a_replay_says_where_the_ranks_and_the_recording_end(simulate):
    path = simulate(Node("n", REFERENCE, job([0], alive=range(3))))
    assert "ranks were last seen with --at 2.000" in run("report", "-r", path).stderr
    assert "the recording ends at 4.0 s" in run("check", "-r", path, "--at", 9, status=3).stderr


def test_nodes_that_went_with_their_job_are_no_failure(simulate):
    path = simulate(Node("n", REFERENCE, job([0])), scheduler="slurm", job="7")
    with gzip.open(path, "at") as out:
        out.write("4500 0 d job 7 has ended\n5000 0 t \n")
    assert document("report", "-r", path)["jobs"] == []


def test_a_recording_does_not_end_on_a_node_that_is_merely_late(spawn, tmp_path):
    """The probe holds its second sample back until the node has been recorded as stale."""
    node, probe, path = Node("n", REFERENCE), tmp_path / "probe", tmp_path / "late.rt"
    parts = {"hello": [node.hello(REFERENCE.fingerprint())], "files": [node.files()]}
    parts.update(watch=node.sample(0, 100), late=node.sample(1, 100))
    for name, lines in parts.items():
        (tmp_path / name).write_text("\n".join(lines) + "\n")
    write_script(probe, f"""
        cd {tmp_path}
        while read -r _ verb _; do
            case $verb in hello | files | watch) cat "$verb" ;; esac
            [ "$verb" = watch ] && until [ -e go ] && cat late; do sleep 0.1; done &
        done
    """)
    options = ["--probe", probe, "-d", 0.1, "--timeout", 50, "--duration", 0, "-o", path]
    recorder = spawn(RANKTOP, "record", *options)
    until(lambda: "no sample has come" in run("report", "-r", path, status=(0, 2, 3)).stderr)
    (tmp_path / "go").touch()
    assert recorder.wait() == 0


def test_intervals_that_end_at_one_time_are_all_played(simulate):
    """A front end that was held up takes in several samples within a millisecond."""
    path = simulate(Node("n", REFERENCE, job([0])))
    with gzip.open(path, "at") as out:
        out.write('4000 0 < {"t":"gone","pid":20000}\n')
        for line in Node("n", REFERENCE).sample(5, 1000):
            out.write(f"4000 0 < {line}\n")
        out.write("4000 0 t \n5000 0 t \n")
    assert len(document("report", "-r", path, "--at", 3)["jobs"]) == 1
    assert document("report", "-r", path, "--at", 4)["jobs"] == []


def test_force_spares_a_recording_in_progress(spawn, tmp_path):
    path = tmp_path / "job.rt"
    spawn(RANKTOP, "record", "-d", 0.1, "-o", path)
    await_report(path)
    start = path.read_bytes()
    assert "another ranktop is recording" in run("record", "--force", "-o", path, status=2).stderr
    assert path.read_bytes().startswith(start)


def test_force_keeps_the_earlier_file_until_a_node_is_read(nodes, tmp_path):
    path = shutil.copy(FORMAT_1, tmp_path / "job.rt")
    nodes.name("n1", free_port())
    done = run("record", "--force", "-o", path, *nodes.options, "-w", "n1", status=3)
    assert "the earlier file is kept" in done.stderr
    assert path.read_bytes() == FORMAT_1.read_bytes()
    run("record", "--force", "-o", path, "-d", 0.1, "--duration", 0.3)
    done = run("hosts", "-r", path)
    assert done.stdout == run("hosts").stdout and done.stderr == ""


def test_input_past_a_limit_is_refused(simulate, tmp_path):
    header, *events = gzip.decompress(simulate(Node("n", REFERENCE)).read_bytes()).splitlines(True)
    users = b"".join(b"0 0 u %d x\n" % uid for uid in range(300_000))
    for content, limit in (
            (b"[" + b"{}," * 10 ** 7 + b"{}]\n", "limit of 65600 arrays and objects"),
            (b"[" + b"0," * 10 ** 7 + b"0]\n", "limit of 2097152 values"),
            (header + users + b"".join(events), "limit of 65536 users")):
        (tmp_path / "big.rt").write_bytes(gzip.compress(content, 1))
        assert limit in run("report", "-r", tmp_path / "big.rt", status=2).stderr
    message = b'0 0 < {"t":"sample","x":[' + b"[]," * 10 ** 6 + b"[]]}\n"
    (tmp_path / "big.rt").write_bytes(header + message + events[-1])
    assert "limit of 256 arrays" in run("report", "-r", tmp_path / "big.rt", status=3).stderr
