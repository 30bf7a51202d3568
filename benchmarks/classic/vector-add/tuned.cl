// One work-item per contiguous chunk.

// A plain float8 pointer would assume 32-byte alignment.
typedef float8 __attribute__((aligned(4))) lanes;

kernel void vector_add(int n, int chunk, global const float *a,
                       global const float *b, global float *c) {
  long i = get_global_id(0) * chunk, end = min(i + chunk, (long)n);
  for (; i + 8 <= end; i += 8)
    *(global lanes *)(c + i) =
        *(global const lanes *)(a + i) + *(global const lanes *)(b + i);
  for (; i < end; i++)
    c[i] = a[i] + b[i];
}
