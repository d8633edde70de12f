"""Packed rows, as docs/protocol.md describes them."""
import itertools

MIN_ROWS, MIN_REPEATS = 8, 3


def number(value):
    return chr(ord("]") + value) if value < 32 else chr(ord("0") + value % 32) + number(value // 32)


def column(values):
    for step, run in itertools.groupby(b - a for a, b in zip((0, *values), values)):
        text, repeats = number(2 * abs(step) - (step < 0)), len(list(run)) - 1
        yield text + (f"~{number(repeats)}" if repeats >= MIN_REPEATS else text * repeats)


def packed(rows):
    return "#" + number(len(rows)) + "".join("".join(column(each)) for each in zip(*rows))
