"""Starting a probe over a real sshd, whatever the login shell and the node allow."""
import os
import shutil
import subprocess

import pytest

import harness
import probes

RC_FILES = {"bash": ".bashrc", "dash": "rc", "zsh": ".zshenv", "tcsh": ".tcshrc",
            "fish": ".config/fish/config.fish"}
FOREIGN = {"RANKTOP_PROBE_MACHINE": "riscv64"}


def add_login(nodes, name, shell, rc, env=None):
    """A host whose login shell has this rc file. dash reads none of its own accord."""
    home = nodes.folder / f"home-{name}"
    file = home / RC_FILES[shell]
    file.parent.mkdir(parents=True)
    file.write_text(rc + "\n")
    source = f". {file}; " if shell in ("bash", "dash") else ""
    nodes.add(name, env, settings=f"ForceCommand exec env HOME={home} SHLVL=2 {probes.need(shell)}"
                                  f' -c "{source}$SSH_ORIGINAL_COMMAND"')


def arch(nodes, *options, status=0):
    found = harness.document("arch", *nodes.options, "-w", ",".join(nodes.ports), *options,
                             status=status)
    return found["nodes"]


def probes_of(nodes, *options):
    return [node["probe"] for node in arch(nodes, *options, status=(0, 1))]


@pytest.mark.parametrize("shell", RC_FILES)
def test_login_shells_that_print(nodes, shell):
    add_login(nodes, "n1", shell, "echo Welcome; echo '{\"t\":\"gone\"}'; sh -c 'echo Quota >&2'")
    add_login(nodes, "n2", shell, "printf 'no newline'")
    add_login(nodes, "n3", shell, "printf 'no newline'", FOREIGN)
    assert probes_of(nodes) == ["native", "native", "shell"]


@pytest.mark.parametrize("shell, lines, shown", [
    ("bash", "printf 'Accept the policy? '; read -r answer", "Accept the policy?"),
    ("dash", "echo Loading modules; cat >/dev/null", "Loading modules")])
def test_an_rc_file_that_waits_is_shown(nodes, shell, lines, shown):
    add_login(nodes, "n1", shell, lines)
    (node,) = arch(nodes, "--timeout", 5, status=3)
    assert "no answer in" in node["error"] and f"it printed: {shown}" in node["error"]


def test_without_a_folder_the_shell_probe_runs(nodes, tmp_path):
    nodes.add("n1", {"PATH": probes.link_tools(tmp_path / "bin", "false", ["mktemp"])})
    assert probes_of(nodes) == ["shell"]


def test_a_node_with_only_busybox(nodes, tmp_path):
    probes.link_tools(tmp_path / "bin", "busybox", [*probes.TOOLS, "awk", "mktemp", "rm", "chmod"])
    nodes.add("n1", {"PATH": tmp_path / "bin"})
    nodes.add("n2", {"PATH": tmp_path / "bin", **FOREIGN})
    assert probes_of(nodes) == ["native", "shell"]


def test_a_node_without_awk_says_so(nodes, tmp_path):
    probes.link_tools(tmp_path / "bin", "busybox", probes.TOOLS)
    nodes.add("n1", {"PATH": tmp_path / "bin"})
    [node] = arch(nodes, "--probe", "shell", status=3)
    assert "the probe did not start; it printed" in node["error"] and "awk" in node["error"]


def test_an_installed_probe(nodes, tmp_path):
    nodes.add("n1")
    path = tmp_path / "it's a \"probe\" $(false) \\ !"
    [node] = arch(nodes, "--probe", path, status=3)
    assert "the probe did not start" in node["error"] and "it's a \"probe\"" in node["error"]
    shutil.copy(probes.NATIVE, path)
    assert probes_of(nodes, "--probe", path) == ["native"]


@pytest.mark.parametrize("probe", ["auto", "shell"])
@pytest.mark.parametrize("killed", [False, True])
def test_nothing_is_left(nodes, spawn, tmp_path, probe, killed):
    folder = tmp_path / "run"
    folder.mkdir()
    os.utime(folder, (0, 0))
    nodes.add("n1", {"TEST_TAG": tmp_path, "XDG_RUNTIME_DIR": folder, "TMPDIR": folder})
    stat = spawn(harness.RANKTOP, "stat", *nodes.options, "-w", "n1", "--probe", probe, "--json",
                 0.1, *([] if killed else [1]), stdout=subprocess.PIPE)
    assert stat.stdout.readline()
    if killed:
        assert probes.tagged(tmp_path) and not list(folder.iterdir())
        stat.kill()
    assert stat.wait() == (-9 if killed else 0)
    probes.await_none_left(tmp_path)
    assert not list(folder.iterdir())
    assert (folder.stat().st_mtime > 0) == (probe == "auto")  # the shell probe makes no file


def test_a_signal_during_the_start_leaves_no_file(tmp_path):
    """This mktemp signals its process group, as a front end that gives up does."""
    folder, tools = tmp_path / "run", tmp_path / "bin"
    folder.mkdir()
    harness.write_script(tools / "mktemp", f'{shutil.which("mktemp")} "$@"; kill -TERM 0')
    os.utime(folder, (0, 0))
    harness.run("report", "-d", 0.1, status=(0, 3),
                env={"XDG_RUNTIME_DIR": folder, "PATH": f"{tools}:{os.environ['PATH']}"})
    assert folder.stat().st_mtime > 0 and not list(folder.iterdir())
