"""Nodes that are cut off, reboot or refuse, and a front end that is stopped or short of means."""
import json
import os
import re
import signal
import socket
import subprocess
import sys

import pytest

import harness
from harness import RANKTOP, free_port, until, write_script
from sim import machines
from sim.nodes import Node

RELAY = """
import select, socket, sys
server, peers = socket.socket(fileno=int(sys.argv[1])), {}
while True:
    for end in select.select([server, *peers], [], [])[0]:
        if end is server:
            near, far = server.accept()[0], socket.create_connection(("127.0.0.1", sys.argv[2]))
            peers.update({near: far, far: near})
        elif end in peers:
            try:
                data = end.recv(65536)
                peers[end].sendall(data)
            except OSError:
                data = b""
            if not data:
                peers.pop(peers.pop(end)).close()
                end.close()
"""


@pytest.fixture
def relay(nodes, spawn):
    """Starts a relay through which host "far" is reached. Host "near" needs none, and
    "behind" is the same node as "far"."""
    nodes.add("near")
    nodes.add("behind", env={"RANKTOP_PROBE_BOOT_ID": "far"})
    started = []
    with socket.create_server(("127.0.0.1", 0)) as server:
        nodes.name("far", server.getsockname()[1])

        def start():
            started.append(spawn(sys.executable, "-c", RELAY, server.fileno(),
                                 nodes.ports["behind"], pass_fds=[server.fileno()]))
            return started[-1]
        yield start
    for process in started:
        process.kill()  # it may be stopped


def lines_until(process, wanted):
    for line in process.stdout:
        if wanted(line):
            return line
    raise AssertionError(f"it ended with status {process.wait()}")


def test_a_node_that_is_cut_off_goes_stale_and_comes_back(nodes, relay, terminal):
    link = relay()
    view = terminal([RANKTOP, *nodes.options, "-w", "far,near", "-d", 0.2, "--timeout", 2], 132)
    until(lambda: re.search(r"far +│.*\d%", view.screen()), view.screen)
    link.send_signal(signal.SIGSTOP)
    view.expect("1 live, 1 stale", "s old: ")
    until(lambda: "s old: no answer in 2 s" in view.screen(), view.screen)  # it is trying again
    view.keys("Enter")
    view.expect("Core 0", "s old")
    view.keys("1")
    link.send_signal(signal.SIGCONT)
    view.expect("2 live")


def test_a_second_name_gets_its_own_probe_when_the_first_is_lost(nodes, relay, spawn):
    link = relay()
    nodes.name("late", free_port())
    stat = spawn(RANKTOP, "stat", *nodes.options, "-w", "far,late", "-v", "--csv", 0.1,
                 stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    lines_until(stat, lambda line: ",far," in line)
    with socket.create_server(("127.0.0.1", nodes.ports["late"])) as late:
        spawn(sys.executable, "-c", RELAY, late.fileno(), nodes.ports["behind"],
              pass_fds=[late.fileno()])
    lines_until(stat, lambda line: "late: it is far, and shares its probe" in line)
    lines_until(stat, lambda line: ",late," in line)
    link.kill()
    lines_until(stat, lambda line: "late: reached through libssh" in line)
    lines_until(stat, lambda line: ",late," in line)


@pytest.mark.parametrize("transport", ["libssh", "openssh"])
def test_stat_tells_of_a_broken_link_and_goes_on(nodes, relay, spawn, transport):
    link = relay()
    stat = spawn(RANKTOP, "stat", *nodes.options, "-w", "far", "--transport", transport, "--csv",
                 0.1, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    lines_until(stat, lambda line: ",far," in line)
    link.kill()
    lines_until(stat, lambda line: line.startswith("ranktop: far: connection lost"))
    relay()
    lines_until(stat, lambda line: ",far," in line and all(line.split(",")[:7]))


def test_a_reboot_brings_the_new_machine_and_its_figures(nodes, spawn, tmp_path):
    for boot, (machine, load) in enumerate([(machines.REFERENCE, 1), (machines.SMT, 0.5)]):
        node = Node("a", machine, identity=f"boot{boot}.1",
                    unnamed={pu: load for pu in machine.pus})
        (tmp_path / f"hello{boot}").write_text(
            "\n".join([node.hello(machine.fingerprint()), *node.sample(0, 100), ""]))
        (tmp_path / f"files{boot}").write_text(node.files() + "\n")
        (tmp_path / f"sample{boot}").write_text("\n".join([*node.sample(1, 100), ""]))
    probe = write_script(tmp_path / "probe", f"""cd {tmp_path}; boot=$(cat boot); cat hello$boot
        while read -r _ verb _ && [ "$verb" != files ]; do :; done; cat files$boot
        while [ "$(cat boot)" = $boot ] && cat sample$boot; do sleep 0.1; done""")
    (tmp_path / "boot").write_text("0")
    nodes.add("a")
    stat = spawn(RANKTOP, "stat", *nodes.options, "-w", "a", "--probe", probe, "--per", "pu",
                 "--csv", 0.1, stdout=subprocess.PIPE, text=True)
    columns = stat.stdout.readline().strip().split(",")

    def shows(pu, user):
        def test(line):
            row = dict(zip(columns, line.strip().split(",")))
            assert row["user"] == "" or float(row["user"]) in (50, 100)
            return row["pu"] == pu and row["user"] != "" and float(row["user"]) == user
        return test
    lines_until(stat, shows("7", 100))
    (tmp_path / "boot").write_text("1")
    lines_until(stat, shows("15", 50))


def test_ctrl_z_past_the_lease(nodes, terminal, tmp_path):
    """The probe's lease is cut short by a request that follows ranktop's own."""
    probe = write_script(tmp_path / "probe", f"""exec 3<&0; mkfifo {tmp_path}/in$$
        tee -a {tmp_path}/in$$ <&3 >/dev/null 2>&1 &
        echo $$ >{tmp_path}/pid; exec {harness.BUILD}/ranktop-probe <{tmp_path}/in$$""")
    nodes.add("a")
    view = terminal(["env", "PS1=$ ", "bash", "--norc"])
    view.keys(f"{RANKTOP} -F {nodes.config} -w a -d 0.2 --probe {probe}", "Enter")
    view.expect("Memory ")
    first = int((tmp_path / "pid").read_text())
    view.keys("C-z")
    view.expect("Stopped")
    assert view.ask("alternate_on") == "0"
    (tmp_path / f"in{first}").write_text("* lease 1\n")
    until(lambda: not os.path.exists(f"/proc/{first}/fd/0"))
    view.keys("fg", "Enter")
    until(lambda: (tmp_path / "pid").read_text().strip() not in ("", str(first)))
    until(lambda: "Memory " in (shown := view.screen()) and "stale" not in shown, view.screen)


def limited(limit, *command):
    return ["sh", "-c", f'ulimit {limit} && exec "$@"', "sh", RANKTOP, *map(str, command)]


def test_few_descriptors(nodes, terminal):
    nodes.add("a")
    for name in "bcd":
        nodes.name(name, nodes.ports["a"])
    options = *nodes.options, "-w", "a,b,c,d", "-d", 0.1
    harness.run(*limited("-n 30", "report", *options)[1:], program="sh")  # they take turns
    done = harness.run(*limited("-n 5", "report", *options)[1:], program="sh", status=3)
    assert done.stderr.count("Too many open files") >= 4
    terminal(limited("-n 30", *options), 132).expect("2 live", "raise 'ulimit -n'")


def test_no_room_for_temporary_files(nodes):
    """A file size limit of 0 fails each write as a full disk would."""
    nodes.add("a")
    options = "report", *nodes.options, "-w", "a", "-d", 0.1, "--json"
    harness.run(*options, env={"TMPDIR": "/nonexistent"})
    done = harness.run(*limited("-f 0", *options)[1:], program="sh", status=3)
    assert "no temporary directory on this machine" in json.loads(done.stdout)["nodes"][0]["error"]
