"""The answer comes first: on the first screen, in the text of `check`, and on the HTML page."""
import html.parser
import re
import subprocess

import pytest

import probes
from harness import SOURCE, checked, run, screen
from sim.machines import EPYC, HASWELL, REFERENCE, SKYLAKE, SMT
from sim.nodes import Node, Stack, Thread, job

CLUSTER = SOURCE / "tests/recordings/cluster.rt"
RECORDINGS = SOURCE / "tests/cases/recordings"
NARROW = {"RANKTOP_COLUMNS": ""}
IN_JOB = {"variables": {"SLURM_JOB_ID": 16, "API_TOKEN": "s3cret"}}


def node(ranks, name="n1", machine=HASWELL):
    return Node(name, machine, ranks, len(ranks), samples=True, waits=True)


def one_differs(others, **own):
    ranks = job(range(24), **others, **IN_JOB)
    for key, value in own.items():
        setattr(ranks[3], key, value)
    return [node(ranks)]


WRITE = "file", "write", "/scratch/out.h5", 0, ""
JOBS = {
    "healthy": (lambda: one_differs({"mpi": 0.02}), "OK", "is work", None),
    "stacked": (lambda: [node(job([0, 0, 2, 3], **IN_JOB))], "SLOW", "share CPU 0", "--bind-to"),
    "imbalance": (lambda: one_differs({"mpi": 0.7}, mpi=0), "SLOW", "for rank 3", "more evenly"),
    "files": (lambda: one_differs({"mpi": 0.7}, mpi=0, party=WRITE,
                                  threads=[Thread(demand=0.3, wait="file")]),
              "SLOW", "/scratch/out.h5", "Write"),
    "hang": (lambda: one_differs({"mpi": 1}, party=WRITE, threads=[Thread(demand=0, wait="file")],
                                 stacks=[Stack("main > write", "out.c:8", "write", WRITE[2])]),
             "HUNG", "/scratch/out.h5", "Start with rank 3 on n1"),
    "unlike": (lambda: [node(job(range(4), 0, 8, **IN_JOB)),
                        node(job(range(4), 4, 8, **IN_JOB), "n2", SKYLAKE)],
               "AT RISK", "instruction set", "-march="),
}


@pytest.fixture(params=JOBS)
def case(request, simulate):
    nodes, *expected = JOBS[request.param]
    return simulate(*nodes(), intervals=40, scheduler="slurm", job="16", runtimes=True), *expected


def words(text):
    return " ".join(text.split())


def check_text(path, *options):
    return run("check", path, *options, env=NARROW, status=(0, 1, 3)).stdout


def test_the_first_screen_has_the_whole_verdict_and_fix_at_80x24(case):
    path, state, why, fix = case
    found, drawn = checked("-r", path), screen(path, "80x24")
    assert drawn.splitlines()[2].startswith(f"  {state} ")
    assert found["verdict"]["message"] in words(drawn) and why in words(drawn)
    assert not fix or fix in words(drawn) and found["findings"][0]["fix"] in words(drawn)


def test_check_has_the_verdict_and_fix(case):
    path, state, why, fix = case
    text = check_text(path)
    assert text.startswith(f"{state}: ") and why in words(text) and (fix or "fine:") in words(text)
    assert len(text.splitlines()) <= 20 and max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize("path", sorted(RECORDINGS.glob("*.rt")), ids=lambda path: path.stem)
def test_check_fits_a_ticket_and_breaks_no_word(path):
    lines = check_text(path).splitlines()
    assert len(lines) <= 20 and max(map(len, lines)) <= 80
    assert checked("-r", path)["verdict"]["message"] in words(" ".join(lines))


def test_findings_with_one_fix_show_it_once():
    text = check_text(RECORDINGS / "forked-workers.rt")
    assert (len(re.findall(r"^(warning|info) \[", text, re.M)), text.count("fix:")) == (3, 1)


def test_flags_have_a_line_of_their_own_and_a_terminal_gets_colour():
    assert "\n       --map-by ppr:128:node --bind-to core\n" in check_text("demo")
    assert "\x1b" not in check_text("demo")
    assert check_text("demo", "--color", "always").startswith("\x1b[0;1;")


def test_a_report_leads_with_the_findings_and_folds_alike_nodes():
    text = run("report", "demo").stdout
    assert text.index("[shared-cpu]") < text.index("epyc03  2 sockets") < text.index("alike: ")
    assert text.count("Socket 0") == 2
    assert run("report", "demo", "--all").stdout.count("Socket 0") == 4


def test_the_tree_shows_stacked_ranks_and_the_jobs_own_cores():
    assert screen(RECORDINGS / "same-cores.rt", "2").count("0-3▇") == 8
    drawn = screen(RECORDINGS / "self-pinned.rt", "2")
    assert "your cores: 10-19" in drawn and "not in this job" in drawn


def test_a_row_of_the_tree_holds_whole_ranks():
    drawn = screen(CLUSTER, "/sky01 Enter 2")
    assert {int(first) % 5 for first in re.findall(r"^│ +(\d+) ", drawn, re.M)} == {0}


def test_hardware_goes_by_the_login_node(simulate):
    path = simulate(Node("old", REFERENCE), Node("new", SKYLAKE), front_end=SKYLAKE)
    drawn = screen(path, "6")
    assert "Code built here (login, Skylake-SP) with -march=native may crash on 1 of 2" in drawn
    assert re.search(r"! old .* MAY CRASH +SSE4.2", drawn) and re.search(r" new .* runs", drawn)
    assert "MAY CRASH" not in screen(path, "6 Home b")


def test_the_views_share_the_selection_and_the_filter():
    assert ">job particles" in screen(CLUSTER, "Down 4")
    assert re.search(r"^>! epyc", screen(CLUSTER, "Down 6"), re.M)
    for view in "1345":
        drawn = screen(CLUSTER, f"100x30 \\epyc03 Enter {view}")
        assert "filter: epyc03" in drawn and "ocean" not in drawn and "share CPU" in drawn, view


def test_in_ascii_a_digit_is_never_a_load():
    rows = re.findall(r"^.(?:epyc|gpu)\S+ +(\|.*\|)", screen(CLUSTER, "132x43", "--ascii"), re.M)
    assert rows and not re.search(r"\d", "".join(rows))


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= dict(attributes).keys()

    def handle_data(self, data):
        self.text += data + " "


def page_of(command, path):
    return run(command, path, "--html", status=(0, 1, 3)).stdout


@pytest.mark.parametrize("command", ["check", "summary"])
def test_the_page_has_all_parts_and_loads_nothing(case, command):
    path, state, why, fix = case
    source = page_of(command, path)
    page = Page(source)
    assert f">{state}</span>" in source and why in page.text and "Socket" in page.text
    assert {"Nodes", "History", "Not checked", "Versions"} <= set(re.findall("<h2>(.*)<", source))
    assert not page.tags & {"script", "link", "img", "iframe"} and "url(" not in source
    assert not page.attributes & {"src", "href"} and "s3cret" not in source


def test_text_from_nodes_stays_text_on_the_page(simulate):
    evil = "<x>&'\""
    stacks = [Stack(f"main > {evil}", f"{evil}.c:1")]
    path = simulate(node(job([0, 0], name=evil, stacks=stacks), machine=SMT), scheduler="slurm",
                    job="1", more_header={"job_name": "<script>", "job_user": evil})
    for command in "check", "summary":
        page = Page(page_of(command, path))
        assert not page.tags & {"x", "script"} and evil in page.text and "<script>" in page.text


def test_the_page_of_1000_unlike_nodes_is_small(simulate):
    def faulty(n):
        return Node(f"n{n}", EPYC, job([n % 128] * 2, job=str(n)))
    assert len(page_of("check", simulate(*map(faulty, range(1000)), intervals=1))) < 10 ** 6


def test_a_page_goes_to_a_file_in_the_format_of_its_name(tmp_path):
    for name, start in ("a.html", "<!DOCTYPE"), ("a.json", "{"), ("a.svg", "<svg"), ("a", "SLOW"):
        assert run("report", "demo", "-o", tmp_path / name).stdout == ""
        assert (tmp_path / name).read_text().startswith(start)
    same = tmp_path / "a"
    assert "a file each" in run("check", "-r", same, "-o", same, status=2).stderr


@pytest.mark.real
def test_run_writes_the_page(tmp_path):
    run("run", "-d", 0.1, "--summary", tmp_path / "run.html", "--", "sh", "-c", "sleep 0.5; exit 3",
        status=3)
    assert ">FAILED</span>" in (tmp_path / "run.html").read_text()


@pytest.mark.real
@pytest.mark.parametrize("width", [360, 1280])
def test_in_chromium_nothing_is_wider_than_the_window(tmp_path, width):
    """The script that measures is the test's own, in a frame of the wanted width."""
    (tmp_path / "page.html").write_text(page_of("check", CLUSTER))
    (tmp_path / "frame.html").write_text(f"""<iframe src="page.html" width="{width}" onload="
        const root = contentDocument.documentElement;
        document.title = [root.scrollWidth <= root.clientWidth, root.querySelector('h1').innerText]
        "></iframe>""")
    done = subprocess.run(
        [probes.need("chromium"), "--headless", "--no-sandbox", "--allow-file-access-from-files",
         "--disable-background-networking", f"--user-data-dir={tmp_path}/profile", "--dump-dom",
         (tmp_path / "frame.html").as_uri()], capture_output=True, text=True, timeout=120)
    assert "<title>true,HUNG Nothing has moved" in done.stdout
