// Four rows at a time share each load of x; each sum is in lanes.

// A plain float8 pointer would assume 32-byte alignment.
typedef float8 __attribute__((aligned(4))) lanes;

kernel void matrix_vector(int n, int band, global const float *a,
                          global const float *x, global float *y) {
  long top = get_global_id(0) * band, bottom = min(top + band, (long)n);
  for (long i = top; i < bottom; i += 4) {
    global const float *row[4];
    float8 sums[4];
#pragma unroll
    for (int r = 0; r < 4; r++) {
      row[r] = a + min(i + r, bottom - 1) * n;
      sums[r] = 0;
    }
    long j = 0;
    for (; j + 8 <= n; j += 8) {
#pragma unroll
      for (int r = 0; r < 4; r++)
        sums[r] += *(global const lanes *)(row[r] + j) *
                   *(global const lanes *)(x + j);
    }
#pragma unroll
    for (int r = 0; r < 4; r++) {
      float4 folded = sums[r].lo + sums[r].hi;
      float sum = folded.x + folded.y + folded.z + folded.w;
      for (long rest = j; rest < n; rest++)
        sum += row[r][rest] * x[rest];
      y[min(i + r, bottom - 1)] = sum;
    }
  }
}
