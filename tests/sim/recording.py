"""Writes what simulated nodes say as a recording."""
import gzip
import json

from .nodes import Node

KEY_EVERY = 120


def node_events(node, step, interval_ms, fingerprints):
    lost, back = node.away or (node.lost_at, None)
    if step == lost:
        yield "d", "connection lost"
    if step == back:
        yield "o", "libssh"
        yield "<", node.hello(fingerprints[id(node.machine)])
    if not node.down and (lost is None or step < lost or back is not None and step >= back):
        for text in node.sample(step, interval_ms, whole=step % KEY_EVERY == 1 and step > 1):
            yield "<", text
    if step == node.hello_at:
        yield "<", node.hello(fingerprints[id(node.machine)], again=1)


def events(nodes, intervals, interval_ms, front_end, fails, job_ends, command_end):
    fingerprints = {}
    for index, node in enumerate(nodes + ([front_end] if front_end else [])):
        if node.down:
            yield 0, index, "d", node.down
            continue
        known = id(node.machine) in fingerprints
        if not known:
            fingerprints[id(node.machine)] = node.machine.fingerprint()
        yield 0, index, "o", "libssh"
        yield 0, index, "<", node.hello(fingerprints[id(node.machine)])
        if not known:
            yield 0, index, "<", node.files()
    for step in range(intervals + 1):
        time = step * interval_ms
        for index, node in enumerate(nodes):
            for kind, text in node_events(node, step, interval_ms, fingerprints):
                yield time, index, kind, text
        if fails and step == intervals:
            yield time, 0, "x", ""
        if step:
            yield time, 0, "t", ""
        if step and step % KEY_EVERY == 0:
            yield time, 0, "k", ""
    if command_end:
        ms, largest, *status = command_end
        yield ms, 0, "z", " ".join(map(str, (ms, largest, 20 << 20, *status)))
        for index, node in enumerate(nodes):
            for text in node.sample(intervals + 1, 0) if node.lost_at is None else ():
                yield ms, index, "<", text
    if job_ends:
        for index in range(len(nodes)):
            yield time, index, "c", "job-ended"
            yield time, index, "d", "the job has ended"
        yield time, 0, "t", ""


def write(
    path,
    nodes,
    intervals=4,
    interval_ms=1000,
    front_end=None,
    scheduler=None,
    job=None,
    label=None,
    level=6,
    runtimes=False,
    gpus=None,
    more_header=None,
    fails=False,
    job_ends=False,
    command_end=None,
):
    """`front_end` is a machine. `runtimes` adds the threads' libraries and variables.
    `fails` is said of the command of `run`, and `job_ends` of the batch job.
    `command_end` has the command's ms, the bytes of its largest process, and maybe its wait status.
    The file is flushed after each interval, as a real one is."""
    header = {
        "ranktop_recording": 1,
        "start": 1_790_000_000_000,
        "interval": interval_ms,
        "scheduler": scheduler,
        "job": job,
        "label": label,
        "front_end": "login" if front_end else None,
        "nodes": [[node.name, node.slots] for node in nodes],
        **(more_header or {}),
    }
    if any(node.samples for node in nodes):
        header["sampling"] = True
    if gpus:
        header["job_gpus"] = gpus
    if runtimes:
        header["runtimes"] = header["limits"] = True
    with open(path, "wb") as raw, gzip.GzipFile("", "wb", level, raw, mtime=0) as out:
        out.write(json.dumps(header).encode() + b"\n")
        for time, index, kind, text in events(
            nodes, intervals, interval_ms, front_end and Node("login", front_end), fails, job_ends,
            command_end
        ):
            out.write(f"{time} {index} {kind} {text}\n".encode())
            if kind == "t":
                out.flush()
    return path
