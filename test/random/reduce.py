#!/usr/bin/env python3
"""Shrinks a generated program by deleting statements while its fault or refusal remains."""

import argparse
import re
import sys
import tempfile
from pathlib import Path

from differential import (SANITIZERS, Fault, Mode, check_offloaded, check_race_free,
                          reference_outputs)

# A deletion must not make the program undefined.
STRICT = ["-ftrivial-auto-var-init=pattern", *SANITIZERS]


def still_shows(options: argparse.Namespace, lines: list[str]) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, options.file.name)
        source.write_text("".join(lines))
        try:
            wanted = reference_outputs(source, options.clang)
        except Fault:
            return False
        mode = Mode(options.level, options.schedule, options.memory)
        try:
            report = check_offloaded(source, options.build, mode, wanted).refusal
        except Fault as fault:
            report = str(fault)
        if not re.search(options.symptom, report):
            return False
        try:
            check_race_free(source, options.clang)
            return reference_outputs(source, options.clang, *STRICT) == wanted
        except Fault:
            return False


def governs_next(line: str) -> bool:
    """Whether the line is a directive that must stay or go with the statement after it."""
    return bool(re.match(r"#pragma (kfe (parallel|atomic)|omp (?!barrier))", line))


def last_line(lines: list[str], at: int) -> int:
    """Where the statement that starts at a line ends."""
    line = lines[at].strip()
    if governs_next(line) or re.fullmatch(r"for \(.*\)", line):
        return last_line(lines, at + 1)
    if not line.endswith("{"):
        return at
    closing = lines[at][: lines[at].index(line)] + "}"
    return next(k for k in range(at + 1, len(lines))
                if lines[k].startswith(closing) and not lines[k].rstrip().endswith("{"))


def deletions(lines: list[str], at: int) -> list[list[str]]:
    """The ways to drop the statement that starts at a line: whole, or just its braces."""
    line = lines[at].strip()
    if line.startswith("}") or not line or governs_next(lines[at - 1]):
        return []
    end = last_line(lines, at)
    whole = lines[:at] + lines[end + 1:]
    if not line.endswith("{"):
        return [whole]
    return [whole, lines[:at] + lines[at + 1:end] + lines[end + 1:]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("file", type=Path, help="a program that run.py kept; it is rewritten")
    add("symptom", help="a regular expression that run.py's report of it matches")
    add("-O", dest="level", default="2")
    add("--schedule", default="cpu")
    add("--memory", default="auto")
    add("--build", type=Path, default=Path(__file__).resolve().parents[2] / "build")
    add("--clang", type=Path, default="clang-22")
    options = parser.parse_args()

    lines = options.file.read_text().splitlines(keepends=True)
    if not still_shows(options, lines):
        sys.exit(f"{options.file} does not show '{options.symptom}' with these options")
    # Going backwards deletes uses before the declarations that they need.
    start = next(k for k, line in enumerate(lines) if "void compute(" in line)
    end = lines.index("}\n", start)
    for at in range(end - 1, start, -1):
        if not re.search(r"report\w*\(", lines[at]):
            lines = next((x for x in deletions(lines, at) if still_shows(options, x)), lines)
    options.file.write_text("".join(lines))
    print("".join(lines[start:lines.index("}\n", start) + 1]))
    return 0


if __name__ == "__main__":
    sys.exit(main())
