// Cache blocks, made of 8 x 8 blocks that are turned in registers.

// A plain float8 pointer would assume 32-byte alignment.
typedef float8 __attribute__((aligned(4))) lanes;

void turn(long n, global const float *from, global float *to) {
  float8 rows[8], mixed[8];
#pragma unroll
  for (int r = 0; r < 8; r++)
    rows[r] = *(global const lanes *)(from + r * n);
  // Three rounds of separating even from odd elements make a transpose.
#pragma unroll
  for (int round = 0; round < 3; round++) {
#pragma unroll
    for (int r = 0; r < 4; r++) {
      mixed[r] = (float8)(rows[2 * r].even, rows[2 * r + 1].even);
      mixed[r + 4] = (float8)(rows[2 * r].odd, rows[2 * r + 1].odd);
    }
#pragma unroll
    for (int r = 0; r < 8; r++)
      rows[r] = mixed[r];
  }
#pragma unroll
  for (int r = 0; r < 8; r++)
    *(global lanes *)(to + r * n) = rows[r];
}

kernel void transpose(int size, int height, int width, global const float *in,
                      global float *out) {
  long n = size;
  long top = get_global_id(0) * height, bottom = min(top + height, n);
  long left = get_global_id(1) * width, right = min(left + width, n);
  for (long j = left; j < right; j += 8)
    for (long i = top; i < bottom; i += 8)
      if (i + 8 <= n && j + 8 <= n) {
        turn(n, in + i * n + j, out + j * n + i);
      } else {
        for (long x = j; x < min(j + 8, n); x++)
          for (long y = i; y < min(i + 8, n); y++)
            out[x * n + y] = in[y * n + x];
      }
}
