#!/usr/bin/env python3
"""Makes mistakes with real launchers, follows each remedy once, and checks that it is gone.

usage: remedies.py RANKTOP HOST NAME=LAUNCHER,PROGRAM...

HOST has two sockets of four cores with two hardware threads each. NAME is openmpi4, openmpi5,
hydra or srun, and PROGRAM is hybrid.c as built for it. srun runs here, as "srun --jobid ID", and
that job holds six cores of both sockets. The others run on HOST.
"""
import json
import shlex
import subprocess
import sys

MASTER = {"OMP_NUM_THREADS": "2", "OMP_PROC_BIND": "master"}
TO_CORES = {"OMP_NUM_THREADS": "2", "OMP_PROC_BIND": "close", "OMP_PLACES": "cores"}
TO_THREADS = {**TO_CORES, "OMP_PLACES": "threads"}


def threads(count, **more):
    return {"OMP_NUM_THREADS": str(count), **more}


# Ranks, flags, variables, and the program's workers.
MISTAKES = {
    "openmpi4": [
        (4, "", {}, 0),
        (2, "", threads(4), 0),
        (4, "--map-by socket --bind-to core", threads(2), 0),
        (2, "--map-by socket:PE=2", MASTER, 0),
        (2, "--bind-to none", TO_CORES, 0),
        (2, "--map-by hwthread --bind-to hwthread", threads(1), 0),
        (2, "--map-by socket:PE=2", threads(2, GOMP_CPU_AFFINITY="0-1"), 0),
        (2, "--map-by socket:PE=4", {"OMP_PROC_BIND": "true"}, 3)],
    "openmpi5": [
        (2, "", threads(4), 0),
        (4, "--map-by package --rank-by slot --bind-to core", threads(2), 0),
        (4, "--bind-to none", threads(6), 0),
        (2, "--map-by package:PE=2", TO_THREADS, 0),
        (4, "--map-by package --bind-to package", TO_CORES, 0)],
    "hydra": [
        (3, "-bind-to user:0,0,2", threads(2), 0),
        (4, "", threads(6), 0),
        (4, "-map-by socket -bind-to core", threads(2), 0),
        (2, "-bind-to core:3", threads(3), 0),
        (2, "", TO_CORES, 0)],
    "srun": [
        (2, "-c 1 --cpu-bind=threads -m block:block", threads(1), 0),
        (2, "-c 2 --cpu-bind=cores -m block:block", threads(4), 0),
        (3, "--cpu-bind=none", threads(6), 0),
        (2, "-c 4 --cpu-bind=cores", MASTER, 0)],
}
HEALTHY = {
    "openmpi4": [(4, "--map-by slot:PE=2", TO_CORES, 0), (2, "--map-by socket:PE=2", threads(2), 0),
                 (4, "--map-by slot:PE=2", threads(4), 0)],
    "openmpi5": [(8, "--map-by core --bind-to core", TO_THREADS, 0)],
    "hydra": [(4, "-bind-to core", threads(1), 0)],
    "srun": [(3, "-c 4 --cpu-bind=cores -m block:block", threads(4), 0)],
}


def warnings(ranktop, host, launcher, program, ranks, flags, variables, workers):
    words = ["env", *(f"{name}={value}" for name, value in variables.items()),
             *shlex.split(f"{launcher} -n {ranks} {flags}"), program, str(workers)]
    is_srun = "--jobid" in launcher
    command = words if is_srun else ["ssh", "-qtt", host, "exec " + shlex.join(words)]
    source = ["-j", launcher.split()[2]] if is_srun else ["-w", host]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                          stderr=subprocess.STDOUT) as job:
        printed = ""
        while printed.count("started") < ranks:
            line = job.stdout.readline()
            if not line:
                return [{"id": "launch failed: " + printed, "remedy": None}]
            printed += line
        done = subprocess.run([ranktop, "check", "--json", "-d", "3", "--timeout", "120", *source],
                              capture_output=True, text=True)
        job.terminate()
    found = json.loads(done.stdout)
    assert [len(each["ranks"]) for each in found["jobs"]] == [ranks], done
    while subprocess.run(["ssh", "-n", host, "pgrep", "-x", program.split("/")[-1]],
                         capture_output=True).returncode == 0:
        continue
    return [each for each in found["findings"] if each["severity"] == "warning"]


def main(ranktop, host, *launchers):
    failures = 0
    for name, launcher, program in (each.replace("=", ",", 1).split(",") for each in launchers):
        for case in MISTAKES[name] + HEALTHY[name]:
            ranks, flags, variables, workers = case
            before = after = warnings(ranktop, host, launcher, program, *case)
            remedy = before[0]["remedy"] if before else None
            if remedy:
                changed = {k: v for k, v in {**variables, **remedy["variables"]}.items() if v}
                after = warnings(ranktop, host, launcher, program, ranks, remedy["flags"] or flags,
                                 changed, workers)
            is_right = bool(before) == (case in MISTAKES[name]) and not after
            failures += not is_right
            print("ok    " if is_right else "FAILED", name, *case, [each["id"] for each in before],
                  remedy, [each["id"] for each in after], flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
