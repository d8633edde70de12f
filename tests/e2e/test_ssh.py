"""Logging in: whatever ssh reaches is reached, and whatever it refuses is refused."""
import getpass
import os
import shlex
import shutil
import signal
import socket
import subprocess

import pytest

import harness
from harness import until, write_script

BOTH = pytest.mark.parametrize("transport", ["libssh", "openssh"])
EACH = pytest.mark.parametrize("transport", ["auto", "libssh", "openssh"])


def read(nodes, *options, hosts="a", status=0, **more):
    """The nodes of a report, by name."""
    found = harness.document("report", *nodes.options, "-w", hosts, "-d", "0.1",
                             "--timeout", "50", *options, status=status, **more)
    return {node["name"]: node for node in found["nodes"]}


def refusal(nodes, transport):
    return read(nodes, "--transport", transport, status=3)["a"]["error"]


def explained(nodes, *options):
    return harness.run("report", *nodes.options, "-w", "a", "-d", "0.1", "-v", *options).stderr


def configure(nodes, lines):
    """Put first, where they apply to every host and win."""
    nodes.config.write_text(f"{lines}\n{nodes.config.read_text()}")


def logins(nodes):
    return (nodes.folder / "a.log").read_text().count("Accepted publickey")


@BOTH
def test_includes_and_users(nodes, tmp_path, transport):
    nodes.add("a")
    (tmp_path / "more.conf").write_text(f"Host b?\n Port {nodes.ports['a']}\n User nobody-here\n")
    configure(nodes, f"Include {tmp_path}/*.conf\nHost *")
    found = read(nodes, "--transport", transport, hosts=f"a,b1,{getpass.getuser()}@b2", status=3)
    assert [node["state"] for node in found.values()] == ["up", "down", "up"]
    assert found["a"]["transport"] == transport
    assert found["b1"]["error"] == "login refused: 'ssh b1 true' must work without a prompt"


@BOTH
def test_agent(nodes, spawn, tmp_path, transport):
    nodes.add("a")
    env = {"SSH_AUTH_SOCK": tmp_path / "s"}
    spawn("ssh-agent", "-D", "-a", tmp_path / "s", stdout=subprocess.DEVNULL)
    until((tmp_path / "s").exists)
    harness.run(nodes.folder / "id", program="ssh-add", env=env)
    (nodes.folder / "id").unlink()
    assert read(nodes, "--transport", transport, env=env)["a"]["transport"] == transport


@EACH
def test_unknown_key_is_refused_until_accepted(nodes, transport):
    nodes.add("a", known=False)
    configure(nodes, "LogLevel QUIET")
    assert refusal(nodes, transport).startswith("unknown host key: run 'ssh a' once, or pass --acc")
    assert not logins(nodes) and not nodes.known_hosts.read_text()
    read(nodes, "--transport", transport, "--accept-new-host-keys")
    assert nodes.host_key in nodes.known_hosts.read_text()


@EACH
def test_changed_key_is_refused_and_the_advice_works(nodes, tmp_path, transport):
    nodes.add("a", known=False)
    name = f"[127.0.0.1]:{nodes.ports['a']}"
    nodes.known_hosts.write_text(f"{name} {harness.make_key(tmp_path / 'old')}\n")
    options = "--transport", transport, "--accept-new-host-keys"
    error = read(nodes, *options, status=3)["a"]["error"]
    assert error.startswith("the host key has changed") and not logins(nodes)
    program, *words = shlex.split(error.split(" run ")[1])
    harness.run(*words, "-f", nodes.known_hosts, program=program)
    read(nodes, *options)


@EACH
@pytest.mark.parametrize("how", ["marker", "file", "negation"])
def test_key_that_openssh_refuses(nodes, transport, how):
    nodes.add("a")
    if how == "marker":
        nodes.known_hosts.write_text(f"* {nodes.host_key}\n@revoked * {nodes.host_key}\n")
    elif how == "file":
        configure(nodes, f"RevokedHostKeys {nodes.folder}/host.pub")
    else:
        nodes.known_hosts.write_text(f"*,!*127.0.0.1* {nodes.host_key}\n")
    expected = "unknown host key" if how == "negation" else "the host key is revoked"
    assert ("cannot honour" if transport == "libssh" else expected) in refusal(nodes, transport)
    assert not logins(nodes)


def test_host_certificate(nodes, tmp_path):
    authority = harness.make_key(tmp_path / "ca")
    harness.run("-s", tmp_path / "ca", "-h", "-I", "a", "-n", "127.0.0.1",
                nodes.folder / "host.pub", program="ssh-keygen")
    nodes.add("a", settings=f"HostCertificate {nodes.folder}/host-cert.pub")
    nodes.known_hosts.write_text(f"@cert-authority * {authority}\n")
    assert f"using ssh: {nodes.known_hosts} has a @cert-authority" in explained(nodes)


@pytest.mark.parametrize("proxy", ["ProxyJump gate", "ProxyCommand ssh -F {} -W %h:%p gate"])
def test_proxy(nodes, proxy):
    nodes.add("a")
    nodes.add("gate")
    nodes.name("dead", harness.free_port())
    configure(nodes, f"Host a dead\n {proxy.format(nodes.config)}\nHost *")
    found = read(nodes, hosts="a,dead,gate", status=3)
    assert (found["a"]["transport"], found["gate"]["transport"]) == ("openssh", "libssh")
    assert found["dead"]["error"].startswith("the jump host cannot reach it")


@pytest.mark.parametrize("server, client, used", [
    ("", "KexAlgorithms -diffie-hellman-*\nCiphers +aes128-cbc\nMACs ^hmac-sha1", "libssh"),
    ("Ciphers aes128-cbc", "Ciphers +aes128-cbc", "openssh"),
    ("Ciphers aes128-ctr", "Ciphers -aes256-ctr,aes128-ctr", None),
    ("KexAlgorithms curve25519-sha256", "KexAlgorithms -curve*", None),
    ("", "HostKeyAlgorithms -ssh-ed25519", None),
    ("", "PubkeyAcceptedKeyTypes -ssh-ed*", None)])
def test_algorithm_lists(nodes, server, client, used):
    nodes.add("a", settings=server)
    configure(nodes, client)
    assert read(nodes, status=0 if used else 3)["a"]["transport"] == used
    assert logins(nodes) == bool(used)


@EACH
def test_bad_nodes_get_a_row_each(nodes, tmp_path, transport):
    (tmp_path / "banner").write_text("Access denied: you have no active jobs on this node\n")
    nodes.add("a")
    nodes.add("refusing", settings=f"DenyUsers *\nBanner {tmp_path}/banner")
    nodes.name("dead", harness.free_port())
    with socket.create_server(("127.0.0.1", 0)) as silent:
        nodes.name("silent", silent.getsockname()[1])
        options = "--transport", transport
        found = read(nodes, *options, hosts="refusing,dead,a", status=3)
        found.update(read(nodes, *options, "--timeout", "0.3", hosts="silent", status=3))
    assert {name: node["error"] for name, node in found.items()} == {
        "refusing": "login refused: Access denied: you have no active jobs on this node; "
                    "'ssh refusing true' must work without a prompt",
        "dead": f"cannot connect to port {nodes.ports['dead']}: Connection refused",
        "a": None, "silent": "no answer in 0.3 s"}


@BOTH
def test_many_names_on_a_server_that_drops_the_excess(nodes, transport):
    nodes.add("a", settings="MaxStartups 3")
    configure(nodes, f"Port {nodes.ports['a']}")
    found = read(nodes, "--transport", transport, hosts="n[1-8]")
    assert [node["state"] for node in found.values()] == ["up"] * 8


@pytest.mark.parametrize("transport, ending", [("libssh", "q"), ("openssh", "kill")])
def test_passphrase_is_asked_once(nodes, terminal, tmp_path, transport, ending):
    nodes.add("a")
    nodes.add("b")
    harness.run("-p", "-a", "1", "-N", "sesame", "-f", nodes.folder / "id", program="ssh-keygen")
    harness.make_key(tmp_path / "unrelated", "other")
    configure(nodes, f"IdentityFile {tmp_path}/unrelated")
    write_script(tmp_path / "ssh-add",
                 f'ln -s "$SSH_AUTH_SOCK" {tmp_path}/agent; exec {shutil.which("ssh-add")} "$@"')
    screen = terminal([harness.RANKTOP, *nodes.options, "--transport", transport, "-w", "a,b"],
                      cols=200, env={"PATH": f"{tmp_path}:{os.environ['PATH']}"})
    assert "unrelated" not in screen.expect("Enter passphrase")
    screen.keys("sesame", "Enter")
    screen.expect("2 live")
    assert (tmp_path / "agent").is_socket()
    if ending == "q":
        screen.keys("q")
        assert screen.status() == 0
    else:
        os.kill(int(screen.ask("pane_pid")), signal.SIGKILL)
    until(lambda: not (tmp_path / "agent").exists())


def test_an_ssh_without_remote_command(nodes, tmp_path):
    nodes.add("a")
    old = write_script(tmp_path / "bin/ssh", f"""
        case $* in
        -V) echo 'OpenSSH_7.4p1, OpenSSL 1.0.2k-fips' >&2; exit ;;
        *-oRemoteCommand*) echo 'Bad configuration option: remotecommand' >&2; exit 255 ;;
        esac
        exec {shutil.which("ssh")} "$@"
    """)
    found = harness.document("report", "-w", "a", "-d", 0.1, "--transport", "openssh",
                             *nodes.options, env={"PATH": old.parent})
    assert found["nodes"][0]["state"] == "up"
