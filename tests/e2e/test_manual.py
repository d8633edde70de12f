"""Keeps the help, the tables of keys and checks, the manual and the completions in step."""
import functools
import os
import re

import pytest

from harness import BUILD, BURN, SOURCE, document, run, until, write_script

pytestmark = pytest.mark.real

OPTION = r"(?:-\w, )?--[a-z-]+(?: [A-Z0-9][^a-z\s]*(?!\S))?"
PATH = {"PATH": f"{BUILD}:{os.environ['PATH']}"}
CHOICES = ["check --expect ", "check --expect bunch:", "plan --policy ", "stat --per ",
           "--transport ", "report --color "]


@functools.lru_cache(None)
def help_of(command=""):
    return run(*command.split(), "--help").stdout


def commands():
    return re.findall(r"^  (?:ranktop )?(?!ranktop)([a-z]+) ",
                      help_of().split("Examples:")[0], re.M)


def options_in(text):
    return set(re.findall(rf"^ +({OPTION})", text, re.M))


def long_options(command):
    return {re.search(r"--\S+", option)[0] for option in options_in(help_of(command))}


def accepted(line):
    """The values that ranktop names when it refuses one."""
    refusal = run(*f"{line}?".split(), status=2).stderr
    return set(re.split(", | or ", re.search("takes (.*), not", refusal)[1]))


@functools.lru_cache(None)
def page():
    """The sections of the manual page, with a line a paragraph."""
    done = run("-man", "-Tascii", "-ww", "-P-cbou", "-rLL=900n", SOURCE / "docs/ranktop.1",
               program="groff")
    assert done.stderr == ""
    parts = re.split(r"^([A-Z][A-Z -]+)\n", done.stdout, flags=re.M)
    return dict(zip(parts[1::2], parts[2::2]))


def tags(section):
    """Without the sentences that start with an option."""
    return "\n".join(re.findall(r"^ {7}\S.*", page()[section], re.M))


def test_page_has_the_commands():
    assert sorted(re.findall(r"^ +([a-z]+)", tags("COMMANDS"), re.M)) == sorted(commands())


def test_page_has_the_options():
    helped = set().union(*(options_in(help_of(command)) for command in ["", *commands()]))
    assert options_in(tags("OPTIONS")) == helped
    burn = options_in(run("--help", program=BURN).stdout) - {"-h, --help", "-V, --version"}
    assert options_in(tags("RANKTOP-BURN")) == burn


def test_page_has_the_values():
    text = page()["OPTIONS"] + page()["PLACEMENT"]
    assert set().union(*map(accepted, CHOICES)) <= set(re.findall(r"\w+", text))


def test_page_has_the_keys():
    table = run(program=BUILD / "obj/tests/tools/keys").stdout.splitlines()
    listed = [re.fullmatch(r" +(.*?)  +(.)(.*?)(?: \((?:not )?[A-Z][a-z][\w, ]*\))?\.", line)
              for line in tags("KEYS").splitlines()]
    assert sorted(f"{key[1]}\t{key[2].lower()}{key[3]}" for key in listed) == sorted(table)


def checks():
    return [tuple(line.split("\t"))
            for line in run(program=BUILD / "obj/tests/tools/checks").stdout.splitlines()]


def test_page_has_the_findings():
    assert re.findall(r"^ +([a-z-]+) \((.*?)\)", tags("FINDINGS"), re.M) == checks()


def test_docs_have_the_findings():
    text = (SOURCE / "docs/findings.md").read_text().replace("`", "")
    assert re.findall(r"^\| ([a-z-]+) \| ((?:info|warning|by its).*?) \|", text, re.M) == checks()


def test_docs_have_the_fields_of_the_document():
    text = (SOURCE / "docs/output.md").read_text()
    found = document("report", "-r", SOURCE / "tests/cases/recordings/three-jobs.rt")
    node, job = found["nodes"][0], found["jobs"][0]
    for fields in (node, node["arch"], node["counts"], node["pus"][0], job, job["placement"],
                   job["ranks"][0], found["findings"][0]):
        assert [name for name in fields if not re.search(rf"[`.]{name}(\[\])?`", text)] == []


def test_help_fits_80_columns_and_its_examples_parse():
    for command in ["", *commands()]:
        assert max(map(len, help_of(command).splitlines())) <= 80, command
        examples = re.findall(r"\branktop( .*?)??(?:  .*| >.*| -- .*)?$",
                              help_of(command).split("Examples:")[1].split("\n\n")[0], re.M)
        assert examples
        for example in examples:
            assert "Usage:" in run("-c", f"ranktop {example} --help", program="sh", env=PATH).stdout


def bash_offers(line, env=PATH):
    word = re.split("[ :=]", line)[-1]
    script = 'COMP_LINE=$2 COMP_POINT=${#2}; . "$1"; _ranktop ranktop "$3"; echo "${COMPREPLY[@]}"'
    done = run("-c", script, "bash", SOURCE / "scripts/completion.bash", f"ranktop {line}", word,
               program="bash", env=env)
    assert done.stderr == ""
    return set(done.stdout.split())


def test_bash_offers_what_ranktop_takes():
    assert bash_offers("") == bash_offers("-w stat ") == set(commands())
    for command in ["", *commands()]:
        assert bash_offers(f"{command} --") == long_options(command)
    for line in CHOICES:
        assert bash_offers(line) == accepted(line)


def test_bash_offers_the_users_jobs(tmp_path):
    write_script(tmp_path / "squeue", "echo '4711 ann 0:07 1:00 n1 relax'")
    assert bash_offers("check -j ", {"PATH": f"{tmp_path}:{PATH['PATH']}"}) == {"4711"}


@pytest.fixture
def shell(terminal, tmp_path):
    """Starts an interactive shell with the completion loaded, beside a file to complete."""
    def start(name):
        (tmp_path / "my hosts").touch()
        (tmp_path / "_ranktop").write_text((SOURCE / "scripts/completion.zsh").read_text())
        (tmp_path / ".zshenv").write_text("unsetopt global_rcs\n")
        (tmp_path / ".zshrc").write_text(
            f"PS1='ready> '; fpath=({tmp_path} $fpath); autoload compinit; compinit -u -D\n"
            "bindkey -e; zstyle ':completion:*' verbose no\n")
        (tmp_path / "rc").write_text(f"PS1='ready> '; . '{SOURCE}/scripts/completion.bash'\n")
        command = {"bash": "bash --rcfile rc", "zsh": "zsh"}[name]
        opened = terminal(["env", f"PATH={PATH['PATH']}", f"HOME={tmp_path}", *command.split()],
                          cols=120, rows=50, cwd=tmp_path)
        opened.expect("ready>")
        return opened
    return start


def type_afresh(opened, line, key):
    opened.keys("C-u", "C-l")
    until(lambda: opened.screen().strip() == "ready>", opened.screen)
    opened.keys("-l", f"ranktop {line}")
    opened.keys(key)


@pytest.mark.parametrize("name", ["bash", "zsh"])
def test_tab_completes_in_a_real_shell(shell, name):
    opened = shell(name)
    for typed, rest in [("che", "ck"), ("-d 2 -v che", "ck"), ("check --exp", "ect"),
                        ("check --expect sc", "atter"), ("check --expect=bunch:so", "cket"),
                        ("--transport o", "penssh"), ("hosts -f my", "\\ hosts"),
                        ("run -- ranktop-bu", "rn"), ("run -v -- cat my", "\\ hosts")]:
        type_afresh(opened, typed, "Tab")
        opened.expect(f"ready> ranktop {typed}{rest}")


def test_zsh_offers_what_ranktop_takes(shell):
    opened = shell("zsh")
    cases = {"": set(commands()), **{line: accepted(line) for line in CHOICES},
             **{f"{command} --": long_options(command) for command in ["", *commands()]}}
    for line, words in cases.items():
        type_afresh(opened, line, "C-d")
        until(lambda: set(opened.screen().split("\n", 1)[1].split()) == words,
              lambda: f"{words} in\n{opened.screen()}")
