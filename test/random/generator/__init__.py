"""Random annotated programs that are free of undefined behaviour.

A program prints digests of everything that its loops write. With contraction off these do not
depend on the device: sums that may be reordered hold small whole numbers, and NaN has one digest.
The exception is a line that starts with "~", whose value comes from inexact math functions.
"""

from . import general, indirect, nests, sequences
from .program import Program

FAMILIES = {
    general.general_loop: 51,
    indirect.neighbours: 3,
    sequences.wide_products: 2,
    nests.contraction: 9,
    nests.stencil: 7,
    nests.transpose: 3,
    nests.escape: 3,
    nests.pixels: 3,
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


def generate(seed: int, double: bool = True, large: bool = False) -> Program:
    """The program numbered `seed`. It uses the type `double` in loops only if allowed.

    A `large` one takes too long for a simulator.
    """
    program = Program(seed, double)
    family = sequences.long_time_steps if large else program.dice.weighted(FAMILIES)
    program.family = family.__name__
    family(program)
    return program
