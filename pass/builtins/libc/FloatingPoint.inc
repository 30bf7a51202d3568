// Defines the functions of one floating-point type, then forgets the type.

#define COMPLEX REAL _Complex
#define MAKE(re, im) __builtin_complex((REAL)(re), (REAL)(im))
#define FRACTION_BITS (LIMIT(MANT_DIG) - 1)
#define BIAS (LIMIT(MAX_EXP) - 1)

#include "Real.inc"

#include "ComplexArithmetic.inc"

#include "ComplexFunctions.inc"

#include "FortranReal.inc"

#include "Series.inc"

#undef REAL
#undef BITS
#undef F
#undef LIMIT
#undef IR_TYPE
#undef LGAMMA_R
#undef MULTIPLY
#undef DIVIDE
#undef KIND
#undef MATMUL
