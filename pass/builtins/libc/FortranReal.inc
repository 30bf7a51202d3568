// flang's run-time library for the type REAL. KIND(name) is that type's
// function.

SUM(KIND(SumReal), REAL)

REAL KIND(ModReal)(REAL a, REAL p, const char *, int) {
  // The host ends the program.
  if (p == 0)
    hostOnly();
  return F(fmod)(a, p);
}

REAL KIND(ModuloReal)(REAL a, REAL p, const char *file, int line) {
  REAL rest = KIND(ModReal)(a, p, file, line);
  if (isinf(p))
    return NAN;
  if (rest == 0)
    return F(copysign)(0, p);
  return (a < 0) == (p < 0) ? rest : rest + p;
}

/// Scales by the largest element, so that the squares cannot overflow.
REAL KIND(Norm2_)(const Array *a, const char *, int, int) {
  REAL largest = 0, sum = 0;
  FOR_EACH_ELEMENT (a) {
    REAL size = F(fabs)(*(REAL *)element(a, i, j, k));
    largest = size > largest || isnan(size) ? size : largest;
  }
  if (largest == 0 || isinf(largest))
    return largest;
  FOR_EACH_ELEMENT (a) {
    REAL scaled = *(REAL *)element(a, i, j, k) / largest;
    sum += scaled * scaled;
  }
  return largest * F(sqrt)(sum);
}

REAL KIND(DotProductReal)(const Array *a, const Array *b, const char *, int) {
  if (a->type != b->type || extent(a, 0) != extent(b, 0))
    hostOnly();
  REAL sum = 0;
  FOR_EACH_ELEMENT (a)
    sum += *(REAL *)element(a, i, j, k) * *(REAL *)element(b, i, j, k);
  return sum;
}

void MATMUL(Array *result, const Array *a, const Array *b, const char *, int) {
  // A vector on the left is a row.
  bool isRow = a->rank == 1;
  ptrdiff_t depth = extent(b, 0);
  if (extent(a, !isRow) != depth)
    hostOnly();
  allocate(result, isRow ? extent(b, 1) : extent(a, 0),
           isRow ? 1 : extent(b, 1));
  FOR_EACH_ELEMENT (result) {
    REAL sum = 0;
    for (ptrdiff_t d = 0; d < depth; d++)
      sum += *(REAL *)(isRow ? element(a, d, 0, 0) : element(a, i, d, 0)) *
             *(REAL *)element(b, d, isRow ? i : j, 0);
    *(REAL *)element(result, i, j, k) = sum;
  }
}
