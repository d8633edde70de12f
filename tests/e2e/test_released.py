"""What was written against release 0cf156e keeps working. tests/released has what it printed."""
import csv
import json
import re

import pytest

from harness import SOURCE, document, run, write_script
from sim.machines import REFERENCE
from sim.nodes import Node, Process

RELEASED = SOURCE / "tests/released"
FORMAT_1 = SOURCE / "tests/recordings/format-1.rt"
SENTENCES = {"message", "fix"}  # for people: they may be reworded


def assert_kept(released, now, path="document"):
    """Objects may have gained fields, and nothing else may differ."""
    if isinstance(released, dict):
        assert set(released) <= set(now), path
        for key in set(released) - SENTENCES:
            assert_kept(released[key], now[key], f"{path}.{key}")
    elif isinstance(released, list):
        assert len(released) == len(now), path
        for index, (old, new) in enumerate(zip(released, now)):
            assert_kept(old, new, f"{path}[{index}]")
    else:
        assert (type(now), now) == (type(released), released), path


@pytest.mark.parametrize("name, command, status", [
    ("report", ["report", "-r", FORMAT_1], 3),
    ("check", ["check", "-r", FORMAT_1, "--expect", "unbound"], 1),
    ("arch", ["arch", "-r", FORMAT_1], 3),
    ("plan", ["plan", "-r", FORMAT_1, "--policy", "bunch", "-n", 2], 0),
    ("finding", ["check", "-r", SOURCE / "tests/cases/recordings/forked-workers.rt"], 1)])
def test_a_document_has_only_gained_fields(name, command, status):
    released = json.loads((RELEASED / f"{name}.json").read_text())
    now = document(*command, status=status)
    if name == "plan":  # it lists whichever plugins there are
        known = [launcher["plugin"] for launcher in released["launchers"]]
        now["launchers"] = [each for each in now["launchers"] if each["plugin"] in known]
    if name == "finding":  # the release missed that the two ranks' workers collide too
        assert now["findings"].pop(0)["id"] == "shared-cpu"
    assert_kept(released, now)


def stat(per, form):
    return run("stat", "-r", FORMAT_1, "--per", per, form, 0.1, 3, status=3).stdout.splitlines()


@pytest.mark.parametrize("per", ["node", "socket", "core", "pu", "rank"])
def test_new_csv_columns_come_last(per):
    released = list(csv.reader((RELEASED / f"stat-{per}.csv").read_text().splitlines()))
    assert [row[:len(released[0])] for row in csv.reader(stat(per, "--csv"))] == released


def test_json_lines_have_only_gained_fields():
    released = (RELEASED / "stat-rank.jsonl").read_text().splitlines()
    assert_kept(list(map(json.loads, released)), list(map(json.loads, stat("rank", "--json"))))


def test_every_command_still_has_its_options():
    for line in (RELEASED / "options.txt").read_text().splitlines():
        command, *options = line.split()
        text = run(*([] if command == "top" else [command]), "--help").stdout
        assert set(options) <= set(re.findall(r"(?<= )--?[\w-]+", text)), command


@pytest.mark.parametrize("headers", [RELEASED / "include", SOURCE / "plugins"],
                         ids=["compiled then", "compiled now"])
def test_a_released_plugin_names_hosts_finds_ranks_and_advises(headers, simulate, tmp_path):
    run("-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-I", headers, "-o", "acme.so",
        RELEASED / "plugin.c", program="cc", cwd=tmp_path)
    (tmp_path / "acme.so").chmod(0o755)
    write_script(tmp_path / "acme-nodes", 'echo "node$1:4"')
    env = {"RANKTOP_PLUGIN_PATH": tmp_path, "PATH": tmp_path}
    assert run("hosts", "-j", 7, env=env).stdout == "node7 4\n"
    assert run("hosts", env={**env, "ACME_JOB": 7, "ACME_NODES": "a1"}).stdout == "a1 1\n"
    ranks = [Process(10 + n, "0-7", variables={"ACME_JOB": 7, "ACME_RANK": n, "ACME_SIZE": 2})
             for n in range(2)]
    found = document("check", "-r", simulate(Node("n", REFERENCE, ranks)), env=env)
    assert [(job["launcher"], job["size"]) for job in found["jobs"]] == [("acme", 2)]
    assert found["findings"][0]["fix"].endswith("use --cores 1")
