// The device's C library. A call to one of these functions in a parallel loop
// is replaced by its body.
//
// Each function must compile to something self-contained: it may call
// intrinsics, OpenCL built-ins, malloc, free and what finds <ctype.h>'s tables,
// and use no global. A standard `float` function must not use `double`, which
// some devices lack. The host's headers check the prototypes, and supply the
// constants that the results must agree with.

#define _GNU_SOURCE
#define __NO_CTYPE // no macros or inline definitions
#include <arpa/inet.h>
#include <complex.h>
#include <ctype.h>
#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "Posix.inc"

#pragma clang attribute push(__attribute__((always_inline)),                   \
                             apply_to = function)

#include "Characters.inc"
#include "Fortran.inc"
#include "Integers.inc"
#include "Strings.inc"

// The floating-point files are written once for the type REAL. F(name) is that
// type's function, and LIMIT(name) its <float.h> constant.

#define REAL float
#define BITS uint32_t
#define F(name) name##f
#define LIMIT(name) FLT_##name
#define IR_TYPE "f32"
#define LGAMMA_R lgammaf_r
#define MULTIPLY __mulsc3
#define DIVIDE __divsc3
#define KIND(name) _FortranA##name##4
#define MATMUL _FortranAMatmulReal4Real4
#include "FloatingPoint.inc"

#define REAL double
#define BITS uint64_t
#define F(name) name
#define LIMIT(name) DBL_##name
#define IR_TYPE "f64"
#define LGAMMA_R lgamma_r
#define MULTIPLY __muldc3
#define DIVIDE __divdc3
#define KIND(name) _FortranA##name##8
#define MATMUL _FortranAMatmulReal8Real8
#include "FloatingPoint.inc"

#include "Power.inc"

#pragma clang attribute pop
