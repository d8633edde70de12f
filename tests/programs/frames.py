"""For any Python from 3.6. `blocked` prints the frames of some threads that then stay as they are.
`timed FILE` keeps in FILE the seconds that it has spent in two functions."""
import json
import os
import sys
import threading
import time

NEVER = os.pipe()[0]


def größe(depth):
    if depth:
        return größe(
            depth - 1)
    os.read(NEVER, 1)


class Table:
    def __init__(self):
        rows = (time.sleep(1000)
                for _ in range(3))
        next(rows)


def 待つ():
    threading.Event().wait()


def frames_of(frame):
    place = "%s:%d" % (os.path.basename(frame.f_code.co_filename), frame.f_lineno)
    return (frames_of(frame.f_back) if frame.f_back else []) + [[frame.f_code.co_name, place]]


def blocked():
    threads = [threading.Thread(target=größe, args=(40,)), threading.Thread(target=Table),
               threading.Thread(target=待つ)]
    for thread in threads:
        thread.start()
    found = []
    while [each[-1][0] for each in found] != ["größe", "<genexpr>", "wait"] or any(
            open("/proc/self/task/%s/stat" % tid, "rb").read().split()[-50] != b"S"
            for tid in os.listdir("/proc/self/task") if int(tid) != os.getpid()):
        time.sleep(0.02)
        found = [frames_of(sys._current_frames()[thread.ident]) for thread in threads]
    print(json.dumps(found), flush=True)
    threads[0].join()


def long_part():
    total = 0
    for number in range(70000):
        total += number


def short_part():
    total = 0
    for number in range(30000):
        total += number


def timed(path):
    seconds = {"long_part": 0, "short_part": 0}
    print(flush=True)
    while True:
        for part in [long_part, short_part] * 20:
            start = time.monotonic()
            part()
            seconds[part.__name__] += time.monotonic() - start
        with open(path + ".draft", "w") as draft:
            json.dump(seconds, draft)
        os.rename(path + ".draft", path)


globals()[sys.argv[1]](*sys.argv[2:])
