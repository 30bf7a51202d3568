"""Runs the examples of a page of the manual, in the current folder."""

import re
import subprocess
import sys
from pathlib import Path

BLOCK = r"```(\w+)\n(.*?)```"


def remarks(root):
    """Returns the IDs of the causes that only loops with no directive have."""
    page = (root / "docs/auto.md").read_text()
    examples = re.findall(r"^\| `(kfe-\S+)` \|.*`(.*)` \|$", page, re.M)
    for name, code in examples:
        Path("example.c").write_text(
            "void nest(int n, float *y) { for (int i = 0; i < n; i++) while (y[i] > 1) y[i] /= 2; }"
            f"void f(int n, float *x, float *y) {{ int i, j; {code} }}")
        command = ["kfe-cc", "-c", "--offload-auto", "-Rpass-missed=kfe", "example.c"]
        built = subprocess.run(command, capture_output=True, text=True)
        assert built.returncode == 0 and f"[{name}]" in built.stderr, (name, built.stderr)
    return {name for name, _ in examples}


def diagnostics(root):
    page = (root / "docs/diagnostics.md").read_text()
    examples = re.findall(r"### (kfe-\S+)\n.*?" + BLOCK, page, re.S)
    source = (root / "pass/analyse/loop/Refusal.cpp").read_text()
    known = {f"kfe-{name}" for name in re.findall(r'return \{\s*"([a-z-]+)"', source)}
    # A loop that never runs gets no warning.
    assert {example[0] for example in examples} | remarks(root) == known - {"kfe-never-runs"}
    for index, (name, language, code) in enumerate(examples):
        Path(f"example.{language}").write_text(code)
        level = "-O2" if index % 2 else "-O0"
        is_openmp = "#pragma omp" in code
        command = ["kfe-cc", "-c", level, *["--offload-openmp"] * is_openmp, f"example.{language}"]
        built = subprocess.run(command, capture_output=True, text=True)
        # An OpenMP loop's place is its directive's.
        line = code[: code.index("#pragma")].count("\n") + 2 - is_openmp
        wanted = rf"example\.\w+:{line}:\d+: warning: kfe: .*\[{name}\]"
        assert built.returncode == 0 and re.search(wanted, built.stderr), (name, built.stderr)


def tutorial(root):
    for language, code in re.findall(BLOCK, (root / "docs/tutorial.md").read_text(), re.S):
        if language == "c":
            Path("relax.c").write_text(code)
        else:
            subprocess.run(["bash", "-ec", code], check=True, stderr=subprocess.STDOUT)


def walkthrough(root):
    """The lines of each listing must be in the output of the commands before it, in order."""
    for language, code in re.findall(BLOCK, (root / "docs/walkthrough.md").read_text(), re.S):
        if language == "c":
            Path("dot.c").write_text(code)
        elif language == "sh":
            output = subprocess.check_output(["bash", "-ec", code], stderr=subprocess.STDOUT)
            lines = iter(re.sub(r", !dbg !\d+", "", output.decode()).splitlines())
        else:
            for shown in code.splitlines():
                pattern = ".*".join(map(re.escape, shown.split("…")))
                assert any(re.fullmatch(pattern, line) for line in lines), shown
                print(shown)


def reference(root):
    """Every other listing must compile cleanly, which for a loop means that it is offloaded."""
    strict = ["-c", "-O1", "-Werror", "-o", "example.o"]
    compilers = {
        "c": ["kfe-cc", *strict, "-xc"],
        "cpp": ["kfe-c++", "-fsyntax-only", "-std=c++20", f"-I{root}/benchmarks/include", "-xc++"],
        "llvm": ["kfe-cc", *strict, "-Wno-override-module", "-xir"],
        "opencl": ["clang", "-fsyntax-only", "-cl-std=CL1.2", "-xcl"],
    }
    for page in sorted((root / "docs").glob("*.md")):
        if page.stem in ("diagnostics", "tutorial", "walkthrough"):
            continue
        for language, code in re.findall(BLOCK, page.read_text(), re.S):
            if language in compilers:
                print(page.name, language, flush=True)
                subprocess.run([*compilers[language], "-"], input=code, text=True, check=True)


pages = {page.__name__: page for page in (diagnostics, tutorial, walkthrough, reference)}
pages[sys.argv[1]](Path(sys.argv[2]))
