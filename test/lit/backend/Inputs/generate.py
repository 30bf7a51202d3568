"""Prints kernel IR for compare.c: generate.py operations|flow PART PARTS."""

import random
import sys

import flow
import ir
import operations

kind, part, parts = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
rng = random.Random(part)
if kind == "operations":
    cases = list(operations.cases(operations.FAMILIES[part::parts]))
else:
    cases = [flow.case(rng, rng.choice([3, 5, 8, 12, 20, 30])) for _ in range(parts)]
print(ir.module(cases))
