"""Builds one program with and without KFE, and compares what the two print."""

import json
import math
import os
import re
import subprocess
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

from generator.notes import NO_DIRECTIVES, Host, environments, may_use_host, uses_openmp

FLAGS = ["-ffp-contract=off", "-lm"]
SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
TIME_LIMIT_S = 300
INEXACT_TOLERANCE = 1e-5
REJECTED_KERNEL = r"error: .*\n.*\n *~*\^|build(ing)? (of .* )?failed|failed to build"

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

    @property
    def flags(self) -> list[str]:
        return [f"-O{self.level}", *["-mllvm", "-kfe-plan-for-avx512"] * (self.level == "3")]

    def __str__(self) -> str:
        return f"{' '.join(self.flags)} KFE_SCHEDULE={self.schedule} KFE_MEMORY={self.memory}"


@dataclass(frozen=True)
class Placement:
    loops: int
    on_device: int
    refusal: str = ""

    def __add__(self, other: "Placement") -> "Placement":
        return Placement(self.loops + other.loops, self.on_device + other.on_device,
                         f"{self.refusal}\n{other.refusal}".strip())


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


def reference_outputs(source: Path, clang: Path, *flags: str, **variables: str) -> list[str]:
    """What the build without KFE prints, in each run that the program asks for."""
    program, text = str(source.with_suffix(".reference")), source.read_text()
    language = ["--driver-mode=g++"] * (source.suffix == ".cpp") + ["-fopenmp"] * uses_openmp(text)
    command = [str(clang), *language, "-w", str(source), *FLAGS, *flags]
    succeed("reference build", run("reference build", [*command, "-o", program]))
    if uses_openmp(text):
        variables["ASAN_OPTIONS"] = "detect_leaks=0"  # libomp leaks after `teams`.
    return [succeed("reference run", run("reference run", [program], **variables, **own)).stdout
            for own in environments(text)]


def same_line(got: str, wanted: str) -> bool:
    if got.startswith("~") and wanted.startswith("~"):
        return math.isclose(float(got.split()[1]), float(wanted.split()[1]),
                            rel_tol=INEXACT_TOLERANCE)
    return got == wanted


def compare(got: str, wanted: str, environment: dict[str, str]) -> None:
    setting = "".join(f" {name}={value}" for name, value in environment.items())
    for line, expected in zip_longest(got.splitlines(), wanted.splitlines(), fillvalue=""):
        if not same_line(line, expected):
            raise Fault(f"mismatch{setting}\nprinted '{line}', not '{expected}'")


def check_race_free(source: Path, clang: Path) -> None:
    """Raises Fault if ThreadSanitizer finds a race in an OpenMP program."""
    text = source.read_text()
    # Archer tells the sanitiser about libomp's synchronisation, except that of `teams`.
    if not uses_openmp(text) or re.search("omp (teams|target)", text):
        return
    resources = succeed("clang", run("clang", [str(clang), "-print-resource-dir"])).stdout
    archer = Path(resources.strip()).parents[1] / "libarcher.so"
    reference_outputs(source, clang, "-g", "-fsanitize=thread", OMP_TOOL_LIBRARIES=str(archer),
                      TSAN_OPTIONS="ignore_noninstrumented_modules=1 halt_on_error=1")


def check_well_defined(source: Path, clang: Path, wanted: list[str]) -> None:
    """Raises Fault if a sanitiser objects, or if the output depends on optimisation."""
    text = source.read_text()
    # Clang vectorises nonmonotonic loops as if a chunk's iterations were independent.
    optimised = ["-O3", "-march=native", *["-fno-vectorize"] * uses_openmp(text)]
    for flags in (SANITIZERS, optimised):
        outputs = reference_outputs(source, clang, *flags)
        for got, expected, environment in zip(outputs, wanted, environments(text)):
            compare(got, expected, environment)
    check_race_free(source, clang)


class Offloaded:
    """KFE's build of a program."""

    def __init__(self, source: Path, build: Path, mode: Mode) -> None:
        self.source, self.mode, self.text = source, mode, source.read_text()
        self.program, self.profile = source.with_suffix(".offloaded"), source.with_suffix(".json")
        driver = build / "bin" / ("kfe-c++" if source.suffix == ".cpp" else "kfe-cc")
        command = [str(driver), *mode.flags, *["--offload-openmp"] * uses_openmp(self.text),
                   *["--offload-auto"] * (NO_DIRECTIVES in self.text), str(source), *FLAGS, "-o",
                   str(self.program)]
        self.diagnostics = self.messages(succeed("build", run("build", command)))

    def messages(self, finished: Finished) -> str:
        return finished.stderr.strip().replace(f"{self.source.parent}/", "")

    def launch(self, offload: str, environment: dict[str, str]) -> Finished:
        self.profile.unlink(missing_ok=True)
        finished = run("run", [str(self.program)], KFE_OFFLOAD=offload,
                       KFE_SCHEDULE=self.mode.schedule, KFE_MEMORY=self.mode.memory,
                       KFE_PROFILE=str(self.profile),
                       KFE_CACHE_DIR=str(self.source.parent / "cache"), **environment)
        if re.search(REJECTED_KERNEL, finished.stderr):
            raise Fault(f"the driver rejected a kernel\n{self.messages(finished)[:1500]}")
        return finished

    def loops_that_ran(self) -> list[dict[str, Any]]:
        loops = json.loads(self.profile.read_text())["loops"] if self.profile.exists() else []
        # An empty loop runs nowhere.
        return [loop for loop in loops if loop["device_runs"] or loop["host_runs"]]

    def check_required(self, wanted: str, environment: dict[str, str]) -> Placement:
        """For a program whose loops all belong on the device."""
        finished, refusal = self.launch("require", environment), ""
        if finished.returncode > 0 and "kfe" in finished.stderr:
            refusal = self.messages(finished)
            finished = self.launch("auto", environment)
        compare(succeed("run", finished).stdout, wanted, environment)
        # Oclgrind reports what it finds here, and still exits with 0.
        if finished.stderr and not refusal:
            raise Fault(f"unexpected messages\n{finished.stderr[:1500]}")
        ran = self.loops_that_ran()
        on_device = 0 if refusal else sum(loop["device_runs"] > 0 for loop in ran)
        return Placement(len(ran), on_device, refusal)

    def check_unmarked(self, wanted: str, environment: dict[str, str]) -> Placement:
        """Its nest counts as one loop, which is on the device if any part of it is."""
        finished = succeed("run", self.launch("require", environment))
        compare(finished.stdout, wanted, environment)
        if finished.stderr or self.diagnostics:
            raise Fault(f"unexpected messages\n{self.diagnostics}{finished.stderr[:1500]}")
        return Placement(1, any(loop["device_runs"] for loop in self.loops_that_ran()))

    def check_preferred(self, wanted: str, environment: dict[str, str]) -> Placement:
        """For one whose notes allow loops on the host. Only the others are counted."""
        finished = succeed("run", self.launch("prefer", environment))
        compare(finished.stdout, wanted, environment)
        if not all(line.startswith("kfe: warning: ") for line in finished.stderr.splitlines()):
            raise Fault(f"unexpected messages\n{finished.stderr[:1500]}")
        messages = f"{self.diagnostics}\n{self.messages(finished)}"
        placement = Placement(0, 0)
        for loop in self.loops_that_ran():
            host, place = Host.at(self.text, loop["line"]), f"{self.source.name}:{loop['line']}"
            warned = re.search(rf"{re.escape(place)}:\d+: warning: kfe|"
                               rf"kfe: warning: {re.escape(place)}:", messages)
            if host is Host.MUST and not loop["host_runs"]:
                raise Fault(f"a collision went unnoticed\n{place} ran on the device")
            if host in (Host.MAY, Host.MUST) and loop["host_runs"] and not warned:
                raise Fault(f"no warning\n{place} ran on the host: {loop['host_reason']}")
            if host is Host.NEVER:
                refused = loop["host_runs"] and (warned or not loop["device_runs"])
                placement += (Placement(1, 0, f"{place}: {loop['host_reason']}") if refused
                              else Placement(1, 1))
        return placement


def check_offloaded(source: Path, build: Path, mode: Mode, wanted: list[str]) -> Placement:
    """Raises Fault unless KFE's build prints `wanted`, on the device or else on the host."""
    built = Offloaded(source, build, mode)
    check = built.check_preferred if may_use_host(built.text) else built.check_required
    if NO_DIRECTIVES in built.text:
        check = built.check_unmarked
    runs = [check(output, own) for output, own in zip(wanted, environments(built.text))]
    # The worst run stands for all, so that a loop counts once.
    return max(runs, key=lambda placement: placement.loops - placement.on_device)
