"""Many names for one node, a front end that cannot keep up, and a slow directory service."""
import os
import subprocess
import sys
import uuid

import pytest

import probes
from harness import RANKTOP, document, run, until, write_script
from sim.machines import REFERENCE
from sim.nodes import Node, Process
from sim.procroot import Root

# It says its messages at the interval that it was told last, but with so much padding that the
# front end needs longer than that.
PROBE = """import json, os, pathlib, select, sys
here = pathlib.Path(sys.argv[0]).parent
hello, files, *start, sample = (here / "messages").read_text().splitlines()
padding = (json.dumps({"t": "padding", "x": [""] * 1000}) + "\\n") * int(os.environ["PADDING"])
seconds, rest = None, b""
while True:
    if not select.select([0], [], [], seconds)[0]:
        print(padding + sample, flush=True)
        continue
    *lines, rest = (rest + (os.read(0, 65536) or sys.exit())).split(b"\\n")
    for _, verb, *words in (line.decode().split() for line in lines):
        if verb in ("watch", "interval"):
            seconds = int(words[0]) / 1000
            (here / "asked").write_text(f"{verb} {words[0]}")
        for text in {"hello": [hello], "files": [files], "watch": start}.get(verb, []):
            print(text, flush=True)
"""

SLOW_LOOKUP = """#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>
int getpwuid_r(uid_t uid, struct passwd *entry, char *texts, size_t size, struct passwd **found)
{
    while (uid == 4242 && access(getenv("GO"), F_OK) != 0)
        usleep(10000);
    *entry = (struct passwd){ "ann", "", uid, 0, "", "/", "/bin/sh" };
    *found = entry;
    return 0;
}
"""


def stand_in(folder, node):
    lines = [node.hello(REFERENCE.fingerprint()), node.files(), *node.sample(0, 1000),
             *node.sample(1, 1000)]
    (folder / "messages").write_text("\n".join(lines))
    return write_script(folder / "probe", PROBE, sys.executable)


def test_many_names_for_one_node_share_one_probe(nodes, spawn, tmp_path):
    root, tag, path = Root(tmp_path / "root"), uuid.uuid4().hex, tmp_path / "names.rt"
    root.rank(0, 1)
    nodes.add("n??", env={**root.env, "TEST_TAG": tag})
    source = [*nodes.options, "-w", "n[01-40]", "--timeout", 50]
    stat = spawn(RANKTOP, "stat", *source, "--csv", 0.1, stdout=subprocess.PIPE, text=True)
    names = set()
    while len(names) < 40:
        names |= {word for word in stat.stdout.readline().split(",") if word[1:].isdigit()
                  and word[0] == "n"}
    until(lambda: len(probes.tagged(tag)) == 1, lambda: probes.tagged(tag))
    run("record", *source, "-d", 0.1, "--duration", 0, "-o", path)
    for found in document("report", *source, "-d", 0.1), document("report", "-r", path):
        assert [node["state"] for node in found["nodes"]] == ["up"] * 40
        assert [len(job["ranks"]) for job in found["jobs"]] == [1]


@pytest.mark.quiet
def test_a_front_end_that_falls_behind_lengthens_the_interval_and_says_so(terminal, tmp_path):
    probe, path = stand_in(tmp_path, Node("n", REFERENCE)), tmp_path / "paced.rt"
    view = terminal([RANKTOP, "--probe", probe, "-d", 0.05, "--timeout", 50, "-o", path], 120,
                    env={"PADDING": 20000})
    view.expect("To keep up with 1 node, the interval is now ")
    until(lambda: (tmp_path / "asked").read_text() not in ("watch 50", ""))
    until(lambda: "every 0.05s" not in view.screen() and "every " in view.screen())
    view.keys("q")
    assert view.status() == 0
    assert " 0 i " in subprocess.run(["zcat", path], capture_output=True, text=True).stdout


@pytest.mark.parametrize("kind", probes.KINDS)
def test_a_probe_goes_on_at_another_interval(spawn, tmp_path, kind):
    probe = probes.Probe(spawn, probes.install(kind, tmp_path / "bin"), Root(tmp_path / "root").env)
    probe.ask("hello", f"watch {probes.HOUR} 0")
    assert probe.next("sample")["ms"] == 0
    probe.ask("interval 100")
    assert probe.next("sample")["ms"] > 0


def test_the_view_does_not_wait_for_a_user_name(terminal, tmp_path):
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "slow.so"],
                   input=SLOW_LOOKUP, text=True, check=True)
    probe = stand_in(tmp_path, Node("n", REFERENCE, [Process(9, "0", "backup", uid=4242)]))
    path = tmp_path / "names.rt"
    view = terminal([RANKTOP, "--probe", probe, "-d", 0.1, "-o", path], env={
        "PADDING": 0, "GO": tmp_path / "go", "LD_PRELOAD": tmp_path / "slow.so",
        "ASAN_OPTIONS": "verify_asan_link_order=0"})
    view.expect("* backup")
    view.keys("5")
    view.expect("[5 History]")
    os.mknod(tmp_path / "go")
    until(lambda: '"ann"' in run("report", "-r", path, "--json", status=(0, 2, 3)).stdout)
