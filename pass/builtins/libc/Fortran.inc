// flang's run-time library: the descriptors of arrays, and what does not
// depend on their type. A form that is missing here calls hostOnly().

// The file and line that each function takes go unnamed.
#pragma clang diagnostic ignored "-Wc23-extensions"

_Noreturn void hostOnly(void) __asm__("kfe.host_only");

typedef struct {
  char *base;
  size_t elementBytes;
  int version;
  unsigned char rank;
  signed char type;
  unsigned char attribute, extra;
  ptrdiff_t dim[][3];
} Array;

enum { Lower, Extent, Stride };

enum { MaxRank = 3 };

/// ISO_Fortran_binding.h's codes: numbers come first, and logicals are among
/// the integers.
static bool isNumeric(const Array *a) { return a->type > 0 && a->type <= 39; }

static ptrdiff_t extent(const Array *a, int d) {
  return d < a->rank ? a->dim[d][Extent] : 1;
}

static ptrdiff_t stride(const Array *a, int d) {
  return d < a->rank ? a->dim[d][Stride] : 0;
}

static void *element(const Array *a, ptrdiff_t i, ptrdiff_t j, ptrdiff_t k) {
  return a->base + i * stride(a, 0) + j * stride(a, 1) + k * stride(a, 2);
}

#define FOR_EACH_ELEMENT(a)                                                    \
  if ((a)->rank > MaxRank)                                                     \
    hostOnly();                                                                \
  for (ptrdiff_t k = 0; k < extent(a, 2); k++)                                 \
    for (ptrdiff_t j = 0; j < extent(a, 1); j++)                               \
      for (ptrdiff_t i = 0; i < extent(a, 0); i++)

/// Gives storage to a function's result, a vector or a matrix.
static void allocate(Array *a, ptrdiff_t rows, ptrdiff_t columns) {
  a->base = malloc(rows * columns * a->elementBytes);
  a->dim[0][Lower] = 1;
  a->dim[0][Extent] = rows;
  a->dim[0][Stride] = (ptrdiff_t)a->elementBytes;
  if (a->rank == 2) {
    a->dim[1][Lower] = 1;
    a->dim[1][Extent] = columns;
    a->dim[1][Stride] = rows * (ptrdiff_t)a->elementBytes;
  }
}

static void copyElement(void *to, const void *from, size_t bytes) {
  if (bytes % 4 != 0)
    hostOnly();
  for (size_t word = 0; word < bytes / 4; word++)
    ((uint32_t *)to)[word] = ((const uint32_t *)from)[word];
}

static bool conforms(const Array *a, const Array *b, int d) {
  return b->rank == 0 || extent(a, d) == extent(b, d);
}

void _FortranAAssign(Array *to, const Array *from, const char *, int) {
  // An allocatable array of another shape would have to be allocated again.
  bool isAllocated = to->attribute == 0 || to->base;
  if (!isNumeric(to) || to->type != from->type || !isAllocated ||
      !conforms(to, from, 0) || !conforms(to, from, 1) ||
      !conforms(to, from, 2))
    hostOnly();
  // The two sides may overlap.
  size_t bytes = to->elementBytes, done = 0;
  char *copy = malloc(extent(to, 0) * extent(to, 1) * extent(to, 2) * bytes);
  FOR_EACH_ELEMENT (to)
    copyElement(copy + done++ * bytes, element(from, i, j, k), bytes);
  done = 0;
  FOR_EACH_ELEMENT (to)
    copyElement(element(to, i, j, k), copy + done++ * bytes, bytes);
  free(copy);
}

void _FortranATranspose(Array *result, const Array *a, const char *, int) {
  if (!isNumeric(a))
    hostOnly();
  allocate(result, extent(a, 1), extent(a, 0));
  FOR_EACH_ELEMENT (a)
    copyElement(element(result, j, i, k), element(a, i, j, k), a->elementBytes);
}

#define SUM(name, type)                                                        \
  type name(const Array *a, const char *, int, int, const Array *mask) {       \
    if (mask)                                                                  \
      hostOnly();                                                              \
    type sum = 0;                                                              \
    FOR_EACH_ELEMENT (a)                                                       \
      sum += *(type *)element(a, i, j, k);                                     \
    return sum;                                                                \
  }

SUM(_FortranASumInteger4, uint32_t)
SUM(_FortranASumInteger8, uint64_t)
