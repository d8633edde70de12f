"""The command line: what is refused, what is suggested, and where options may stand."""
import shlex

import pytest

from harness import run

REFUSED = {
    "reprot": "unknown command or job 'reprot'; did you mean 'report'?",
    "node17": "unknown command or job 'node17'; name hosts with -w or -f",
    "''": "unknown command or job ''",
    "report --jsno": "unknown option '--jsno'; did you mean '--json'?",
    "--host n1": "did you mean '--hosts'?",
    "--expect scatter --wiat 3 check": "did you mean '--wait'?",
    "--frobnicate": "unknown option '--frobnicate'; see 'ranktop --help'",
    "-a": "unknown option '-a'; see 'ranktop --help'",
    "report --json=yes": "--json takes no value",
    "report -w": "--hosts needs LIST",
    "report --csv": "--csv is not an option of 'ranktop report'",
    "--expect scatter": "--expect is not an option of 'ranktop'",
    "report n1": "or name hosts with -w",
    "check --expect scater": "not 'scater'; did you mean 'scatter'?",
    "check --expect scatter:sockets": "not 'sockets'; did you mean 'socket'?",
    "check --expect scatter:": "takes socket, numa, l3 or l2, not ''",
    "plan -n 2 --policy unbound": "takes scatter, bunch or spread, not 'unbound'",
    "plan --policy bunch": "plan needs --policy POLICY and -n RANKS",
    "plan --policy bunch -n 0": "--ranks takes a whole number from 1",
    "stat --per cores": "did you mean 'core'?",
    "stat --csv --json": "give only one of",
    "stat 0": "INTERVAL takes seconds",
    "stat 1 1.5": "COUNT takes a whole number",
    "stat 1 2 3": "unexpected '3'",
    "--transport opensh": "did you mean 'openssh'?",
    "--color=nevr": "did you mean 'never'?",
    "--probe shel": "did you mean 'shell'?",
    "--rank-base 2": "from 0 to 1, not '2'",
    "--process ''": "--process takes the name of a program",
    "-d nan": "--interval takes seconds",
    "-d 0,5": "not '0,5'",
    "--timeout 1e99": "--timeout takes seconds",
    "-w n1 -j 7": "give only one source",
    "report --at 3": "--at needs a recording",
    "-r a -o b": "can only be recorded whole",
    "record": "record needs -o FILE",
    "run": "run needs a command",
    "run --": "run needs a command",
    "'\x1b[2Jreport'": "unknown command or job '?[2Jreport'",
}


@pytest.mark.parametrize("line", REFUSED)
def test_wrong_usage_gets_one_line_and_status_2(line):
    done = run(*shlex.split(line), status=2)
    assert done.stdout == ""
    assert done.stderr.startswith("ranktop: ") and done.stderr.count("\n") == 1
    assert REFUSED[line] in done.stderr


@pytest.mark.parametrize("line", ["hosts -w a -w stat", "-w a -w stat hosts", "-wa hosts -w stat",
                                  "--hosts=a hosts --hosts stat --"])
def test_options_stand_before_or_after_the_command(line):
    assert run(*line.split()).stdout == "a 1\nstat 1\n"


@pytest.mark.parametrize("line", ["check --help", "-h check", "help check"])
def test_help_is_that_of_the_command(line):
    assert run(*line.split()).stdout.startswith("Usage: ranktop check ")


@pytest.mark.parametrize("line", ["run --", "run", "-d 0.2 run --timeout 5 --"])
def test_run_leaves_the_rest_to_its_command(line):
    rest = ["--help", "--", "-w", "two words", ""]
    assert run(*line.split(), "printf", "<%s>", *rest).stdout == "".join(f"<{w}>" for w in rest)


def test_run_takes_a_command_that_looks_like_an_option(tmp_path):
    done = run("run", "--", "--json", status=127, env={"PATH": tmp_path})
    assert "--json: No such file" in done.stderr


@pytest.mark.parametrize("line", ["report -r a -r b", "arch --binary a --binary b", "-j 1 --job=2",
                                  "record -o a -o b", "check --expect bunch --expect scatter"])
def test_a_second_subject_does_not_replace_the_first(line):
    assert "is given twice" in run(*line.split(), status=2).stderr
