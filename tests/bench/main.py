"""Prints each figure beside its baseline. Arguments name the parts to run."""
import importlib
import sys

import harness

PARTS = ["probe", "sampling", "waiting", "front_end", "partition", "scale", "replay", "keys"]

for part in sys.argv[1:] or PARTS:
    for figure in importlib.import_module(f"bench.{part}").figures(harness.BUILD):
        verdict = "met" if figure.ratio <= figure.target else "MISSED"
        print(
            f"{figure.name:<58} {figure.measured:>8.4g} / {figure.baseline:<8.4g} {figure.unit:<3} "
            f"ratio {figure.ratio:<7.3g} target {figure.target:<6.3g} {verdict}",
            flush=True,
        )
