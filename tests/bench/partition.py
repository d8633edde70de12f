"""`check -p` of many one-node jobs, beside `check` of one job on as many nodes, over real sshd.

The nodes have no ranks, whose analysis would add the same to both."""
import contextlib
import os
import pathlib
import tempfile

import harness
from bench.costs import cost
from bench.figures import Figure
from bench.front_end import DISTINCT

JOBS, WHOLE_JOB, UNKNOWN = 1000, 9999, 3
SLURM = {
    "squeue": f'seq -w 1 {JOBS} | sed "s/.*/1& user 0:07 1:00:00 n& solver/"',
    "scontrol": f"""[ $4 = {WHOLE_JOB} ] && nodes='n[0001-{JOBS}]' || nodes=n${{4#1}}
printf 'JobId=%s JobName=solver\\n   JobState=RUNNING\\n     Nodes=%s CPU_IDs=0-1 Mem=0\\n' \\
    $4 "$nodes" """,
    "sinfo": "exit 1",
}


def figures(build):
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        for command, script in SLURM.items():
            (folder / command).write_text(f"#!/bin/sh\n{script}\n")
            (folder / command).chmod(0o755)
        with contextlib.closing(harness.Nodes(folder / "ssh")) as nodes:
            nodes.add("n????", settings=f"KexAlgorithms curve25519-sha256\n{DISTINCT}")

            def check(*choice):
                with open(folder / "out", "w+") as output:
                    used = cost([build / "ranktop", "check", *nodes.options, "--transport",
                                 "libssh", "--timeout", 120, *choice], status=UNKNOWN,
                                stdout=output, PATH=f"{folder}:{os.environ['PATH']}")
                    output.seek(0)
                    return used, output.read().count("No ranks were found")

            (many, verdicts), (one, verdict) = check("-p", "all"), check("-j", WHOLE_JOB)
    assert (verdicts, verdict) == (JOBS, 1), "not all nodes were read"
    yield Figure(f"Wall time, check -p of {JOBS:,} jobs / one job", many[1], one[1], "s", 2)
    yield Figure("Front-end CPU for that", many[0], one[0], "s", 2)
