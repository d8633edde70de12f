"""`where` for threads, waiting, libraries, containers and other compilers and machines."""
import os
import subprocess

import pytest

import probes
from harness import SOURCE, document, measured_twice_if_off, run, until, write_script
from sim.machines import SMT
from sim.nodes import Node, Stack, job, line
from test_python import own_stacks, start  # noqa: F401 (the last is a fixture)
from test_real_waits import compile_to, needs_calls, without_perf  # noqa: F401 (the last is one)
from test_sampling import job_named, launch, stacks  # noqa: F401 (the last two are)

pytestmark = pytest.mark.usefixtures("stacks")
THREADS = SOURCE / "tests/programs/threads.c"


@pytest.fixture
def perf():
    reason = document("report", "-d", 0.05)["nodes"][0]["not_sampled"] or ""
    if "refuses" in reason or "no perf events" in reason:
        pytest.skip(reason)


def line_of(text):
    (number,) = [n for n, each in enumerate(THREADS.read_text().split("\n"), 1) if text in each]
    return f"threads.c:{number}"


def hottest(tmp_path):
    return until(lambda: [each for each in own_stacks(tmp_path, "--duration", 1)
                          if each["share"] > 50])


@pytest.mark.usefixtures("perf")
@pytest.mark.parametrize("compiler", ["cc", "clang"])
def test_working_threads_are_merged_and_a_library_call_has_its_callers_line(
        start, tmp_path, compiler):  # noqa: F811
    program = tmp_path / "threads"
    run("-O2", "-g", "-w", "-o", program, THREADS, "-lm", "-pthread", program=probes.need(compiler))
    start(program)
    (found,) = hottest(tmp_path)
    assert (found["frames"], found["threads"], found["line"]) == (
        ["raise_numbers", "pow [libm]"], 2, line_of("pow("))


@needs_calls
@pytest.mark.quiet
@pytest.mark.usefixtures("perf")
def test_blocked_time_is_within_5_points_of_the_programs_timer(start, tmp_path):  # noqa: F811
    start(compile_to(tmp_path / "threads", THREADS, "-lm", "-pthread"), tmp_path / "timer")

    @measured_twice_if_off
    def _():
        (rest,) = [each for each in own_stacks(tmp_path) if "rest" in each["frames"]]
        assert (rest["blocked"]["call"], rest["line"]) == ("sleep", line_of("usleep"))
        assert rest["share"] == pytest.approx(float((tmp_path / "timer").read_text()), abs=5)


@needs_calls
def test_without_perf_blocked_threads_have_stacks_and_the_rest_is_said(
        start, tmp_path, without_perf):  # noqa: F811
    start(compile_to(tmp_path / "unsampled", THREADS, "-lm", "-pthread"), tmp_path / "timer")
    text = run("where", *without_perf).stdout.split("job unsampled, ")[1]
    assert "rest > usleep" in text and "[running]" in text
    assert "no stack of a thread that runs: seccomp" in text


@needs_calls
@pytest.mark.quiet
@pytest.mark.skipif(os.uname().machine != "x86_64", reason="the call is found on x86-64")
def test_without_perf_the_call_of_a_hang_is_named(launch, without_perf):  # noqa: F811
    launch("spinning", "deadlock")

    def calls():
        found = document("where", *without_perf)
        return [each["frames"] for each in found["stacks"]
                if each["job"] == job_named(found, "spinning")["id"] and each["share"] > 40]
    until(lambda: calls() == [["main", "receive", "MPI_Recv"], ["main", "MPI_Barrier"]], calls)


@pytest.mark.usefixtures("perf")
def test_in_a_container_names_come_from_the_file_that_is_mapped(start, tmp_path):  # noqa: F811
    if subprocess.run(["unshare", "-rm", "true"], stderr=subprocess.DEVNULL).returncode:
        pytest.skip("no user namespaces")
    inside, outside = tmp_path / "inside", tmp_path / "outside"
    inside.mkdir()
    outside.mkdir()
    compile_to(inside / "threads", THREADS, "-lm", "-pthread")
    compile_to(outside / "threads", THREADS, "-lm", "-pthread", "-Draise_numbers=wrong_name")
    start("unshare", "-rm", "sh", "-c", f"mount --bind {inside} {outside}; exec {outside}/threads")
    (found,) = hottest(tmp_path)
    assert (found["frames"], found["line"]) == (["raise_numbers", "pow [libm]"], line_of("pow("))


def test_a_stack_of_aarch64_is_followed_through_the_link_register(tmp_path):
    program = tmp_path / "arm"
    run("-O2", "-g", "-static", "-D_GNU_SOURCE", "-o", program,
        SOURCE / "tests/programs/own_stack.c", program=probes.need("aarch64-linux-gnu-gcc"))
    slots = run(program, program=probes.need("qemu-aarch64")).stdout
    node = Node("n", SMT, job([0]), samples=True)
    (tmp_path / "start").write_text("\n".join([
        node.hello(SMT.fingerprint()), *node.sample(0, 250),
        line("code", number=1, kind=0, path=str(program), id=f"0-{program.stat().st_ino}"),
        line("stack", pid=20000, ms=250, call="", file="", slots=slots)]) + "\n")
    (tmp_path / "files").write_text(node.files() + "\n")
    probe = write_script(tmp_path / "probe", f"""cat {tmp_path}/start
        grep -q ' files$' && cat {tmp_path}/files
        while sleep 0.25; do echo '{list(node.sample(1, 250))[-1]}'; done""")
    (found,) = document("where", "--probe", probe, "--duration", 0.5)["stacks"]
    assert found["frames"][-3:] == ["main", "step", "leaf"]


def simulated(simulate, *stacks_by_rank):
    ranks = job(range(len(stacks_by_rank)))
    for rank, own in zip(ranks, stacks_by_rank):
        rank.stacks = own
    return simulate(Node("n", SMT, ranks, samples=True), intervals=10)


def test_rows_that_differ_only_in_a_file_are_one(simulate):
    path = simulated(simulate, *(
        [Stack("main > fsync", "a.c:3", "fsync", f"/scratch/frames/f{rank}{n}", 0.1)
         for n in range(10)] for rank in range(2)))
    assert [(each["ranks"], each["share"], each["blocked"]["file"])
            for each in document("where", "-r", path)["stacks"]] == [
        ("0-1", 100, "/scratch/frames/*")]


def test_of_many_small_rows_the_few_that_matter_are_left(simulate):
    small = [Stack(f"main > f{n}" + " > MPI_Wait" * (n % 2), share=0.055) for n in range(14)]
    path = simulated(simulate, [Stack("main > solve", share=0.23), *small])
    found = document("where", "-r", path)
    assert {each["frames"][-1]: each["share"] for each in found["stacks"]} == pytest.approx(
        {"solve": 23, "MPI_*": 38.5, "main": 38.5}, abs=2)


def test_folded_stacks_have_a_line_for_each_with_its_time(simulate):
    both = [Stack("main > a;b", share=0.75), Stack("main > read", call="read", share=0.25)]
    path = simulated(simulate, both, both)
    lines = dict(each.rsplit(" ", 1)
                 for each in run("where", "-r", path, "--folded").stdout.splitlines())
    assert list(lines) == ["main;a:b", "main;read;[blocked in read]"]
    assert int(lines["main;a:b"]) / sum(map(int, lines.values())) == pytest.approx(0.75, abs=0.02)
    assert "only one" in run("where", "-r", path, "--folded", "--json", status=2).stderr
