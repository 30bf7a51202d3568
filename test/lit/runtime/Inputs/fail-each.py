"""Usage: fail-each.py PROGRAM LAYER EXPECTED [--all]

Fails each OpenCL call in turn. The program must print the right output with at most one warning,
having released what it created, or stop with one message that says that data is lost.

Without --all, a run of like calls is tried at its first only, and only the calls that queue or
await work are also made to fail for good.
"""

import os
import subprocess
import sys
from pathlib import Path

program, layer, expected = sys.argv[1:4]
exhaustive = "--all" in sys.argv
log = Path(program + ".calls")


def run(memory, first, last):
    variables = {"LD_PRELOAD": layer, "CALL_LOG": str(log), "KFE_MEMORY": memory,
                 "KFE_OFFLOAD": "prefer", "FAIL_FROM": str(first), "FAIL_UNTIL": str(last)}
    done = subprocess.run([program], env=os.environ | variables, capture_output=True, text=True,
                          timeout=120)
    calls = log.read_text().splitlines()
    where = f"{memory}, calls {first} to {last} ({calls[first - 1]}): {done}"
    assert len(done.stderr.splitlines()) <= 1, where
    if done.returncode == 0:
        assert done.stdout == Path(expected).read_text(), where
        assert not done.stderr or done.stderr.startswith("kfe: warning"), where
        assert first != last or calls[-1] == "live 0", f"{calls[-1]}: {where}"
        return "host" if done.stderr else "device", calls[:-1]
    assert done.returncode == 1 and "lost" in done.stderr, where
    assert Path(expected).read_text().startswith(done.stdout), where
    return "lost", calls


for memory in ["auto", "copy"]:
    run(memory, 0, 0)  # Fills the kernel cache.
    outcome, calls = run(memory, 0, 0)
    assert outcome == "device"
    outcomes = []
    for number, name in enumerate(calls, 1):
        if not exhaustive and name in calls[max(number - 2, 0):number - 1]:
            continue
        outcomes.append(run(memory, number, number)[0])
        if exhaustive or name.startswith(("clEnqueue", "clFinish")):
            outcomes.append(run(memory, number, 1 << 30)[0])
    print(memory, {outcome: outcomes.count(outcome) for outcome in set(outcomes)})
    assert outcomes.count("host") > outcomes.count("lost") > 0
