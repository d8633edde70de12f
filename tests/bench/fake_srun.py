"""Stands in for srun and the probes of FAKE_NODES full nodes. It holds back when it is not read.

Each round of samples adds a line to the file FAKE_ROUNDS, with the interval in seconds."""
import os
import re
import select
import sys
import time

from bench import streams


def say(task, lines):
    sys.stdout.write("".join(f"{task}: {line}\n" for line in lines))


def main():
    if sys.argv[1] == "--version":
        print("slurm 23.02.1")
        return
    nodes = streams.full_nodes(int(os.environ["FAKE_NODES"]))
    marker, fingerprint = re.search(r"@ranktop-\w+", sys.argv[-1])[0], streams.EPYC.fingerprint()
    for task, node in enumerate(nodes):
        say(task, [f"{marker} x86_64 {node.name}}}"])
    seconds, step, started, heard = 1.0, 1, 0, b""
    rounds = open(os.environ["FAKE_ROUNDS"], "a")
    while True:
        sys.stdout.flush()
        due = seconds - time.time() % seconds if started == len(nodes) else 0
        if select.select([0], [], [], due)[0]:
            heard = heard[-40:] + (os.read(0, 1 << 20) or sys.exit())
            for index in re.findall(rb"^boot-n(\d+).1 files\n", heard, re.M):
                say(int(index), [nodes[0].files()])
            for ms in re.findall(rb"^\* interval (\d+)\n", heard, re.M):
                seconds = int(ms) / 1000
        elif started < len(nodes):
            say(started, [nodes[started].hello(fingerprint), *nodes[started].sample(0, 1000)])
            started += 1
        else:
            for task, node in enumerate(nodes):
                say(task, node.sample(step, 1000))
            step += 1
            print(seconds, file=rounds, flush=True)


main()
