#!/usr/bin/env python3
"""Compares KFE with plain Clang on random programs."""

import argparse
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from differential import (Fault, Mode, Placement, check_offloaded, check_well_defined,
                          reference_outputs)
from generator import FAMILIES, generate


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--first", type=int, default=0, help="the first seed")
    add("--count", type=int, default=16, help="how many programs")
    add("--family", choices=[*FAMILIES, "mixed"], default="core",
        help="the kind of program; mixed takes several in turn")
    add("--jobs", type=int, default=1, help="how many to run at once")
    add("--build", type=Path, default=Path(__file__).resolve().parents[2] / "build",
        help="KFE's build folder")
    add("--clang", type=Path, default="clang-22", help="the compiler of the reference build")
    add("--schedule", choices=["cpu", "gpu"], help="use this one for every seed")
    add("--no-double", action="store_true", help="for devices without double precision")
    add("--large", action="store_true",
        help="time steps over megabytes, in the CPU schedule and shared memory")
    add("--min-share", type=float, default=95, metavar="PERCENT",
        help="fail if fewer of the loops run on the device")
    add("--keep", type=Path, metavar="DIR", help="save programs that fail or are refused here")
    add("--print", action="store_true", help="print the programs and run nothing")
    add("--sanitize", action="store_true",
        help="test the generator: compare plain, sanitised and optimised builds, without KFE")
    return parser.parse_args()


def check(options: argparse.Namespace, seed: int) -> Placement | Fault:
    program = generate(seed, not options.no_double, options.large, options.family)
    name, text = f"seed{seed}{program.suffix}", program.text()
    mode = Mode.for_seed(seed)
    mode = replace(mode, schedule=options.schedule or mode.schedule)
    if options.large:
        mode = replace(mode, schedule="cpu", memory="auto")
    outcome: Placement | Fault = Placement(0, 0)
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, name)
        source.write_text(text)
        try:
            wanted = reference_outputs(source, options.clang)
            if options.sanitize:
                check_well_defined(source, options.clang, wanted)
            else:
                outcome = check_offloaded(source, options.build, mode, wanted)
        except Fault as fault:
            outcome = fault
    label, detail = ("FAULT", str(outcome)) if isinstance(outcome, Fault) else (
        "HOST", outcome.refusal)
    if detail:
        print(f"{label} {name} ({program.family}, {mode}): {detail}", flush=True)
        if options.keep:
            options.keep.mkdir(parents=True, exist_ok=True)
            (options.keep / name).write_text(text)
    return outcome


def main() -> int:
    options = parse_arguments()
    seeds = range(options.first, options.first + options.count)
    if options.print:
        for seed in seeds:
            print(generate(seed, not options.no_double, options.large, options.family).text())
        return 0
    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = list(pool.map(partial(check, options), seeds))
    passed = [outcome for outcome in outcomes if isinstance(outcome, Placement)]
    faults = len(outcomes) - len(passed)
    print(f"{len(outcomes)} programs, {faults} with faults")
    if options.sanitize:
        return int(faults > 0)
    loops, on_device = sum(x.loops for x in passed), sum(x.on_device for x in passed)
    share = 100 * on_device / max(loops, 1)
    print(f"{on_device} of {loops} loops ran on the device ({share:.1f}%)")
    return int(faults > 0 or share < options.min_share)


if __name__ == "__main__":
    sys.exit(main())
