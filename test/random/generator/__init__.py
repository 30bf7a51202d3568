"""Random annotated programs that are free of undefined behaviour.

A program prints digests of everything that its loops write. With contraction off these do not
depend on the device: sums that may be reordered hold small whole numbers, and NaN has one digest.
The exception is a line that starts with "~", whose value comes from inexact math functions.
"""

from collections.abc import Callable

from . import (collisions, general, indirect, members, nests, privates, reuse, rows,
               sequences, solvers, specials, unmarked)
from .openmp import constructs, residency, threads
from .program import Program

Weights = dict[Callable[[Program], None], float]

CORE: Weights = {
    general.general_loop: 51,
    indirect.neighbours: 3,
    sequences.wide_products: 2,
    nests.contraction: 9,
    nests.stencil: 7,
    nests.transpose: 3,
    nests.escape: 3,
    nests.pixels: 3,
    nests.byte_maps: 2,
    nests.row_passes: 3,
    nests.row_updates: 3,
    indirect.sparse_rows: 3,
    indirect.scatter: 2,
    indirect.search: 1,
    indirect.jagged_rows: 2,
    indirect.row_products: 2,
    indirect.aliased_views: 3,
    sequences.chain: 3,
    sequences.time_steps: 2,
}

FAMILIES: dict[str, Weights] = {
    "core": CORE,
    "openmp": {constructs.independent_loops: 6, constructs.ordered_loops: 3,
               constructs.one_thread_by_environment: 0.5, threads.visible_teams: 4,
               threads.kernels: 1},
    "solvers": {solvers.line_solves: 3, solvers.row_transforms: 1, solvers.struct_sweeps: 2,
                solvers.phases: 3, solvers.block_sums: 2, solvers.updates_in_place: 2},
    "reuse": {reuse.reused_rows: 4, reuse.small_arrays: 1, reuse.short_nests: 1},
    "rows": {rows.staged_rows: 1},
    "aliased": {indirect.aliased_rows: 1},
    "unmarked": {unmarked.vector_loop: 3, unmarked.matrix_nest: 2},
    "members": {members.member_clauses: 1},
    "private": {privates.private_arrays: 1},
    "specials": {specials.special_values: 1},
    "collisions": {collisions.subscripts: 1},
    "residency": {residency.passing_data: 1},
}

# Seeds take these in turn. The length is odd, so that each meets all 16 modes.
MIXED = ["openmp", "members", "openmp", "private", "specials", "openmp", "collisions",
         "residency", "residency"]


def generate(seed: int, double: bool = True, large: bool = False, family: str = "core") -> Program:
    """The program numbered `seed`. It uses the type `double` in loops only if allowed.

    A `large` one takes too long for a simulator.
    """
    program = Program(seed, double)
    weights = FAMILIES[MIXED[seed % len(MIXED)] if family == "mixed" else family]
    make = sequences.long_time_steps if large else program.dice.weighted(weights)
    program.family = make.__name__
    make(program)
    return program
