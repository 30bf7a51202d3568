"""Builds one program with and without KFE, and compares what the two print."""

import json
import math
import os
import re
import subprocess
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

FLAGS = ["-ffp-contract=off", "-lm"]
SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
TIME_LIMIT_S = 300
INEXACT_TOLERANCE = 1e-5

Finished = subprocess.CompletedProcess[str]


class Fault(Exception):
    """Its text starts with the kind of fault."""


@dataclass(frozen=True)
class Mode:
    level: str
    schedule: str
    memory: str

    @staticmethod
    def for_seed(seed: int) -> "Mode":
        """Any 16 consecutive seeds cover every combination."""
        schedule, memory = ("cpu", "gpu")[seed % 2], ("auto", "copy")[seed // 2 % 2]
        return Mode("2031"[seed // 4 % 4], schedule, memory)

    def __str__(self) -> str:
        return f"-O{self.level} KFE_SCHEDULE={self.schedule} KFE_MEMORY={self.memory}"


@dataclass(frozen=True)
class Placement:
    loops: int
    on_device: int
    refusal: str = ""


def run(step: str, command: list[str], **variables: str) -> Finished:
    try:
        return subprocess.run(command, capture_output=True, text=True, errors="replace",
                              timeout=TIME_LIMIT_S, env=os.environ | variables)
    except subprocess.TimeoutExpired:
        raise Fault(f"{step} did not finish") from None


def succeed(step: str, finished: Finished) -> Finished:
    if finished.returncode:
        # Of a compiler's crash report, the innermost frames are what tells faults apart.
        frames = re.findall(r"^ *#\d+ .* (\w+\.cpp:\d+)", finished.stderr.replace("/", " "), re.M)
        detail = "in " + ", ".join(frames[:6]) if frames else finished.stderr[:1500]
        raise Fault(f"{step} failed with status {finished.returncode}\n{detail}")
    return finished


def sequential_output(source: Path, clang: Path, *flags: str) -> str:
    program = str(source.with_suffix(".sequential"))
    language = ["--driver-mode=g++"] if source.suffix == ".cpp" else []
    command = [str(clang), *language, "-w", str(source), *FLAGS, *flags]
    succeed("sequential build", run("sequential build", [*command, "-o", program]))
    return succeed("sequential run", run("sequential run", [program])).stdout


def same_line(got: str, wanted: str) -> bool:
    if got.startswith("~") and wanted.startswith("~"):
        return math.isclose(float(got.split()[1]), float(wanted.split()[1]),
                            rel_tol=INEXACT_TOLERANCE)
    return got == wanted


def compare(got: str, wanted: str) -> None:
    for line, expected in zip_longest(got.splitlines(), wanted.splitlines(), fillvalue=""):
        if not same_line(line, expected):
            raise Fault(f"mismatch\nprinted '{line}', not '{expected}'")


def check_well_defined(source: Path, clang: Path, wanted: str) -> None:
    """Raises Fault if a sanitiser objects, or if the output depends on optimisation."""
    compare(sequential_output(source, clang, *SANITIZERS), wanted)
    compare(sequential_output(source, clang, "-O3", "-march=native"), wanted)


def check_offloaded(source: Path, build: Path, mode: Mode, wanted: str) -> Placement:
    """Raises Fault unless KFE's build prints `wanted`, on the device or else on the host."""
    program, profile = str(source.with_suffix(".offloaded")), source.with_suffix(".json")
    driver = build / "bin" / ("kfe-c++" if source.suffix == ".cpp" else "kfe-cc")
    command = [str(driver), f"-O{mode.level}", str(source), *FLAGS, "-o", program]
    succeed("build", run("build", command))

    def launch(offload: str) -> Finished:
        return run("run", [program], KFE_OFFLOAD=offload, KFE_SCHEDULE=mode.schedule,
                   KFE_MEMORY=mode.memory, KFE_PROFILE=str(profile),
                   KFE_CACHE_DIR=str(source.parent / "cache"))

    finished, refusal = launch("require"), ""
    if finished.returncode > 0 and "kfe" in finished.stderr:
        refusal = finished.stderr.strip().replace(f"{source.parent}/", "")
        if re.search(r"error: .*\n.*\n *~*\^|build(ing)? (of .* )?failed|failed to build", refusal):
            raise Fault(f"the driver rejected a kernel\n{refusal[:1500]}")
        finished = launch("auto")
    compare(succeed("run", finished).stdout, wanted)
    # Oclgrind reports what it finds here, and still exits with 0.
    if finished.stderr and not refusal:
        raise Fault(f"unexpected messages\n{finished.stderr[:1500]}")
    loops = json.loads(profile.read_text())["loops"] if profile.exists() else []
    # An empty loop runs nowhere.
    ran = [loop for loop in loops if loop["device_runs"] or loop["host_runs"]]
    on_device = 0 if refusal else sum(loop["device_runs"] > 0 for loop in ran)
    return Placement(len(ran), on_device, refusal)
