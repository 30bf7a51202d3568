"""Print a kfe-bench report of made-up figures, whose ratios are easy to check."""

import json


def contestant(name, median):
    return {
        "name": name, "by_kfe": name == "kfe", "error": "",
        "seconds": [median * 0.8, median, median * 1.2],
        "compile_seconds": 1, "first_call_seconds": 2, "bytes_copied": 10**6, "lines": 7,
    }


def measurement(program, rival_median):
    return {
        "group": "sample", "program": program, "size": "usual", "n": 100, "error": "",
        "flops": 0, "bytes_read": 5e6, "bytes_written": 0,
        "array_bytes": 1, "peak_bytes": 2, "kernel_launches": 1,
        "contestants": [contestant("rival", rival_median), contestant("kfe", 0.001)],
        "listings": [{"place": "a.c:1", "loop": "for (;;) " * 40, "kernel": "a<b " * 90}],
    }


print(json.dumps({
    "machine": {
        "device": "device", "driver": "driver", "read_bytes_per_second": 1e10,
        "triad_bytes_per_second": 2e10, "flops_per_second": 1e11,
    },
    "measurements": [measurement("conjugate-gradient", 0.0005), measurement("fast", 0.8)],
}))
