#!/usr/bin/python3 -B
"""screenshots.py RANKTOP FOLDER: pictures of the real program, in tmux.

Needs tmux, Pillow and the DejaVu fonts, and Open MPI and LAMMPS for the picture of a real job.
"""
import contextlib
import os
import pathlib
import subprocess
import sys
import tempfile
import time
from typing import Iterator, NamedTuple

from PIL import Image

import picture


class Shot(NamedTuple):
    name: str
    keys: str
    shows: str
    cols: int = 80
    rows: int = 24
    light: bool = False
    settings: str = ""
    is_demo: bool = False


CLUSTER = str(pathlib.Path(__file__).resolve().parents[1] / "tests/recordings/cluster.rt")
SHOTS = [
    Shot("overview", "", "SLOW", 100, 24, is_demo=True),
    Shot("light", "", "SLOW", 100, 24, light=True, is_demo=True),
    Shot("cluster", "", "HUNG", 132, 43),
    Shot("scatter", "/ old01 Enter Enter", "scatter over"),
    Shot("bunch", "/ old02 Enter Enter", "bunch over"),
    Shot("node-256", "2", "> Core 42", is_demo=True),
    Shot("node-wide", "/ sky01 Enter Enter", "Core 39", 200, 55),
    Shot("ranks", "3 / 298 Enter m Down Down", "shares", 132, 24),
    Shot("hardware", "6", "MAY CRASH", 100),
    Shot("history", "/ epyc03 Enter 5", "Fabric in", 132, 43),
    Shot("waiting", "/ epyc05 Enter Enter", "░"),
    Shot("gpus", "/ gpu01 Enter Enter", "gpu3"),
    Shot("code", "4", "out.h5", 100),
    Shot("plain", "/ old01 Enter Enter", "scatter over", settings="NO_COLOR=1 LC_ALL=C"),
]
TOUR = [("", "SLOW"), ("2", "> Core 42"), ("3", "[3 Ranks]"), ("4", "[4 Code]"),
        ("5", "[5 History]"), ("6", "[6 Hardware]")]


class Pane:
    def __init__(self, socket: str, shot: Shot) -> None:
        self.socket, self.shot = socket, shot

    def tmux(self, *words: str) -> str:
        return subprocess.run(
            ["tmux", "-u", "-f", "/dev/null", "-S", self.socket, *words],
            check=True,
            stdout=subprocess.PIPE,
            text=True,
        ).stdout

    def await_text(self, text: str) -> None:
        deadline = time.monotonic() + 20
        while text not in self.tmux("capture-pane", "-p"):
            if time.monotonic() > deadline:
                sys.exit(f"{self.shot.name}: the screen never showed {text!r}")
            time.sleep(0.05)

    def take(self, keys: str, shows: str) -> Image.Image:
        self.tmux("send-keys", *keys.split())
        self.await_text(shows)
        return picture.draw(
            self.tmux("capture-pane", "-peN"), self.shot.cols, self.shot.rows, self.shot.light
        )


@contextlib.contextmanager
def running(shot: Shot, *command: str) -> Iterator[Pane]:
    with tempfile.TemporaryDirectory() as folder:
        pane = Pane(f"{folder}/socket", shot)
        pane.tmux(
            "start-server",
            ";",
            "set",
            "-g",
            "status",
            "off",
            ";",
            "new-session",
            "-d",
            "-x",
            str(shot.cols),
            "-y",
            str(shot.rows),
            "env",
            "TERM=tmux-256color",
            "LC_ALL=C.UTF-8",
            *shot.settings.split(),
            *command,
        )
        try:
            pane.await_text("Quit")
            yield pane
        finally:
            pane.tmux("kill-server")


def save(image: Image.Image, path: pathlib.Path) -> None:
    image.quantize(255, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
        path, optimize=True
    )


def real_job(ranktop: str, folder: pathlib.Path) -> None:
    with subprocess.Popen(
        ["mpirun", "--allow-run-as-root", "-n", "2", "--bind-to", "core",
         "lmp", "-in", folder / "uneven.in", "-screen", "none", "-log", "none"],
        env={**os.environ, "OMP_NUM_THREADS": "1"},
    ) as job:
        try:
            with running(Shot("live", "", "", 100, 20), ranktop) as pane:
                save(pane.take("", "waits for rank"), folder / "live.png")
        finally:
            job.terminate()


def order(ranktop: str, folder: pathlib.Path) -> None:
    cols, rows = 80, 21
    halves = []
    for policy in "bunch", "scatter":
        command = [ranktop, "plan", "--topology", "pack:2 l3:8 core:8 pu:2", "--policy", policy,
                   "-n", "128", "--color", "always"]
        text = subprocess.check_output(command, text=True,
                                       env={"TERM": "xterm-256color", "LC_ALL": "C.UTF-8"})
        halves.append(picture.draw(text, cols, rows))
    both = Image.new("RGB", (2 * halves[0].width, halves[0].height))
    for index, half in enumerate(halves):
        both.paste(half, (index * half.width, 0))
    save(both, folder / "order.png")


def main(ranktop: str, folder: pathlib.Path) -> None:
    folder.mkdir(exist_ok=True)
    for shot in SHOTS:
        with running(shot, ranktop, "demo" if shot.is_demo else CLUSTER, "--at", "52") as pane:
            save(pane.take(shot.keys, shot.shows), folder / f"{shot.name}.png")
    with running(Shot("tour", "", "", 100, 28), ranktop, "demo", "--at", "52") as pane:
        first, *rest = [
            pane.take(*step).quantize(255, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
            for step in TOUR
        ]
        first.save(folder / "tour.gif", save_all=True, append_images=rest, duration=2500, loop=0)
    order(ranktop, folder)
    real_job(ranktop, folder)


if __name__ == "__main__":
    main(os.path.abspath(sys.argv[1]), pathlib.Path(sys.argv[2]))
