"""Runs the real program: by itself, against real sshd, and in tmux."""
import getpass
import json
import os
import pathlib
import shlex
import shutil
import signal
import socket
import subprocess
import tempfile
import time

SOURCE = pathlib.Path(__file__).resolve().parents[2]
BUILD = pathlib.Path(os.environ.get("RANKTOP_BUILD", SOURCE / "build")).resolve()
RANKTOP, BURN = str(BUILD / "ranktop"), str(BUILD / "ranktop-burn")
SHARED = SOURCE.parent / "shared"
PATIENCE = int(os.environ.get("RANKTOP_TEST_PATIENCE", 60))  # seconds
FOREIGN = ("PBS_", "SLURM", "LSB_", "PE_", "SGE_", "SSH_", "TMUX", "NO_COLOR", "MAKE",
           "RANKTOP_P", "RANKTOP_SAMPLING", "RANKTOP_NVIDIA_SMI")


def environment(**extra):
    """Ours, without the batch job, agent and settings of whoever runs the tests."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(FOREIGN)}
    return {**kept, "LC_ALL": "C.UTF-8", "TZ": "UTC", "RANKTOP_COLUMNS": "9999",
            "ASAN_OPTIONS": "exitcode=99",
            "UBSAN_OPTIONS": "exitcode=99", **{k: str(v) for k, v in extra.items()}}


def run(*args, status=0, env=None, program=RANKTOP, **more):
    """`status` is the expected one, or a tuple of them."""
    if "input" not in more:
        more.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run([program, *map(str, args)], env=environment(**(env or {})), text=True,
                          capture_output=True, timeout=PATIENCE, start_new_session=True, **more)
    assert done.returncode in (status if isinstance(status, tuple) else (status,)), done
    return done


def document(*args, **more):
    return json.loads(run(*args, "--json", **more).stdout)


def status_of(verdict):
    return {"ok": 0, "partial": 0, "unknown": 3}.get(verdict["state"], 1)


def checked(*options, **more):
    """The document of `check`, whose status must follow from its verdict."""
    done = run("check", *options, "--json", status=(0, 1, 3), **more)
    report = json.loads(done.stdout)
    assert done.returncode == status_of(report["verdict"]), done
    return report


def findings(path, *options, command="check", status=None):
    """Those of a recording, by id. Unless a status is given, it must follow from the findings."""
    done = run(command, "-r", path, *options, "--json",
               status=(0, 1, 3) if status is None else status)
    report = json.loads(done.stdout)
    found = report["findings"]
    if status is None:
        warns = any(each["severity"] == "warning" for each in found)
        assert (done.returncode == 1) == (warns and command in ("check", "arch")), done
        assert done.returncode == status_of(report["verdict"]) if command == "check" else (
            done.returncode < 3), done
    return {each["id"]: each for each in found}


def screen(path, script, *options, **more):
    """What the views show of a recording after the keys of a script: see tools/drive.c."""
    return run(f"{script} show".strip(), "-r", path, *options,
               program=BUILD / "obj/tests/tools/drive", **more).stdout


def until(condition, what=lambda: "a condition"):
    """Wait for a true value, and return it."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what()}"
        time.sleep(0.02)
    return value


def measured_twice_if_off(check):
    """Runs a check of sampled figures. Chance seldom fails it twice, and a fault does."""
    try:
        check()
    except AssertionError:
        check()


def stop(process):
    """End a process that was started in a session of its own, with its children."""
    try:
        os.killpg(process.pid, signal.SIGTERM)
    except ProcessLookupError:
        pass
    process.wait()


def write_script(path, body, interpreter="/bin/sh"):
    """Make a program, and its folder if need be. Returns the path."""
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!{interpreter}\n{body}\n")
    path.chmod(0o755)
    return path


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def make_key(path, passphrase=""):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", passphrase, "-f", path], check=True)
    return " ".join(pathlib.Path(f"{path}.pub").read_text().split()[:2])


class Nodes:
    """Hosts with an sshd each on loopback. `options` points ranktop at their ssh configuration."""

    def __init__(self, folder):
        self.folder, self.servers, self.ports = folder, {}, {}
        folder.mkdir()
        self.host_key, self.user_key = make_key(folder / "host"), make_key(folder / "id")
        self.known_hosts, self.config = folder / "known_hosts", folder / "config"
        self.known_hosts.touch()
        self.config.write_text(
            f"HostName 127.0.0.1\nIdentityFile {folder}/id\nUser {getpass.getuser()}\n"
            f"UserKnownHostsFile {self.known_hosts}\nGlobalKnownHostsFile /dev/null\n")
        self.options = ["-F", str(self.config)]

    def name(self, name, port, known=True):
        """Make a host name stand for a port, whatever listens there."""
        self.ports[name] = port
        with self.config.open("a") as config:
            config.write(f"Host {name}\n Port {port}\n")
        if known:
            with self.known_hosts.open("a") as known_hosts:
                known_hosts.write(f"[127.0.0.1]:{port} {self.host_key}\n")

    def add(self, name, env=None, settings="", known=True):
        """Commands on it get `env`. `settings` are lines for its sshd_config."""
        self.name(name, free_port(), known)
        variables = " ".join(f'"{k}={v}"' for k, v in (env or {}).items())
        (self.folder / f"{name}.conf").write_text(
            f"ListenAddress 127.0.0.1:{self.ports[name]}\n{settings}\nHostKey {self.folder}/host\n"
            f"AuthorizedKeysFile {self.folder}/id.pub\nPidFile none\nUsePAM no\nStrictModes no\n"
            "PasswordAuthentication no\nKbdInteractiveAuthentication no\nMaxStartups 500\n"
            f"SetEnv HOME={self.folder} {variables}\n")  # none of the user's rc files
        self.start(name)

    def start(self, name):
        if os.geteuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)
        log = self.folder / f"{name}.log"
        log.write_text("")
        self.servers[name] = subprocess.Popen(
            [shutil.which("sshd", path=os.environ["PATH"] + ":/usr/sbin"), "-D", "-E", log,
             "-f", self.folder / f"{name}.conf"], stdin=subprocess.DEVNULL, start_new_session=True)
        until(lambda: "Server listening" in log.read_text(), log.read_text)

    def close(self):
        for server in self.servers.values():
            stop(server)


class Terminal:
    """A shell command in a tmux of its own."""

    def __init__(self, command, cols=80, rows=24, env=None, cwd=None):
        self.folder = tempfile.TemporaryDirectory()  # a socket's path must be short
        self.env = environment(**(env or {}))
        line = command if isinstance(command, str) else "exec " + shlex.join(map(str, command))
        self.tmux("-f", "/dev/null", "start-server", ";", "set", "-g", "status", "off", ";",
                  "set", "-g", "default-terminal", "tmux-256color", ";", "set", "-s", "escape-time",
                  "0", ";", "set", "-g", "remain-on-exit", "on", ";", "new-session", "-d",
                  "-x", cols, "-y", rows, "-c", cwd or self.folder.name, "/bin/sh", "-c", line)

    def tmux(self, *args):
        return subprocess.run(["tmux", "-u", "-S", f"{self.folder.name}/socket", *map(str, args)],
                              env=self.env, check=True, capture_output=True, text=True).stdout

    def ask(self, name):
        return self.tmux("display", "-p", "#{%s}" % name).strip()

    def screen(self, colour=False):
        return self.tmux("capture-pane", "-p", *(["-e", "-N"] if colour else []))

    def keys(self, *keys):
        self.tmux("send-keys", *keys)

    def expect(self, *texts):
        """Wait until the screen has all the texts, and return it."""
        def shown():
            screen = self.screen()
            return screen if all(text in screen for text in texts) else None
        return until(shown, lambda: f"{texts} in\n{self.screen()}")

    def status(self):
        def reaped():
            # tmux can miss a child's end until another one ends; that one's too, so do not wait.
            self.tmux("run-shell", "-b", "true")
            return self.ask("pane_dead_status")
        return int(until(reaped, self.screen))

    def close(self):
        self.tmux("kill-server")
        self.folder.cleanup()
