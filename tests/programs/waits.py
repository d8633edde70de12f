"""Waits in the way that its first argument says, in the folder that is its second.

`mixed` takes turns at all kinds of waiting, and keeps its own seconds for each in `timers`."""
import fcntl
import json
import multiprocessing
import os
import random
import select
import socket
import sys
import threading
import time


def work(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass


def serve(requests, pipe, connection):
    """Another program, which lets `mixed` wait for as long as it asks."""
    for line in os.fdopen(requests):
        kind, seconds = line.split()
        time.sleep(float(seconds))
        os.write(pipe if kind == "pipe" else connection.fileno(), b"x")


def mixed():
    requests, pipe, server = os.pipe(), os.pipe(), socket.create_server(("127.0.0.1", 0))
    client = socket.create_connection(server.getsockname())
    threading.Thread(target=serve, args=(requests[0], pipe[1], server.accept()[0])).start()
    dice, timers = random.Random(1), dict.fromkeys(["work", "sleep", "lock", "pipe", "network"], 0)
    while True:
        for kind in timers:
            seconds, start = dice.uniform(0.01, 0.05), time.monotonic()
            if kind in ("pipe", "network"):
                os.write(requests[1], f"{kind} {seconds}\n".encode())
                os.read(pipe[0] if kind == "pipe" else client.fileno(), 1)
            else:
                {"work": work, "sleep": time.sleep, "lock": threading.Event().wait}[kind](seconds)
            timers[kind] += time.monotonic() - start
        with open("draft", "w") as draft:
            json.dump(timers, draft)
        os.rename("draft", "timers")


def queue():
    """The parent waits for a child that waits for the parent to read."""
    items = multiprocessing.Queue()
    child = multiprocessing.Process(target=items.put, args=("x" * 10**7,))
    child.start()
    child.join()


def lock():
    held = threading.Lock()
    held.acquire()
    held.acquire()


def peer():
    server = socket.create_server(("127.0.0.1", 0))
    socket.create_connection(server.getsockname()).recv(1)


os.chdir(sys.argv[2])
print("started", flush=True)
{
    "mixed": mixed, "queue": queue, "lock": lock, "peer": peer,
    "flock": lambda: fcntl.flock(os.open("locked", os.O_RDONLY), fcntl.LOCK_EX),
    "sleep": lambda: time.sleep(1000),
    "select": lambda: select.select([], [], [], 1000),
    "event": lambda: threading.Event().wait(1000),
    "work": lambda: work(1000),
}[sys.argv[1]]()
