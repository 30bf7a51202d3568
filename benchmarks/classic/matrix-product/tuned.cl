// B is packed into panels of 16 columns; C is summed 6 x 16 in registers.

// A plain float8 pointer would assume 32-byte alignment.
typedef float8 __attribute__((aligned(4))) lanes;

#define ROWS 6

// One work-item per 16 rows of B, so that it reads and writes whole lines.
kernel void pack(int n, global const float *b, global float *panels) {
  long first = get_global_id(0) * 16, end = min(first + 16, (long)n);
  for (long j = 0; j < n; j += 16)
    for (long k = first; k < end; k++) {
      global float *to = panels + j * n + k * 16;
      global const float *from = b + k * n + j;
      if (j + 16 <= n) {
        ((global lanes *)to)[0] = ((global const lanes *)from)[0];
        ((global lanes *)to)[1] = ((global const lanes *)from)[1];
      } else {
        for (int lane = 0; lane < 16; lane++)
          to[lane] = j + lane < n ? from[lane] : 0;
      }
    }
}

// A band of A stays in the cache while the panels stream past it.
kernel void matrix_product(int n, int band, global const float *a,
                           global const float *panels, global float *c) {
  long top = get_global_id(0) * band, bottom = min(top + band, (long)n);
  for (long j = 0; j < n; j += 16)
    for (long i = top; i < bottom; i += ROWS) {
      global const lanes *panel = (global const lanes *)(panels + j * n);
      global const float *row[ROWS];
      float8 left[ROWS], right[ROWS];
#pragma unroll
      for (int r = 0; r < ROWS; r++) {
        row[r] = a + min(i + r, bottom - 1) * n;
        left[r] = right[r] = 0;
      }
#pragma unroll 4
      for (long k = 0; k < n; k++) {
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
          left[r] += row[r][k] * panel[2 * k];
          right[r] += row[r][k] * panel[2 * k + 1];
        }
      }
#pragma unroll
      for (int r = 0; r < ROWS; r++) {
        global float *to = c + min(i + r, bottom - 1) * n + j;
        if (j + 16 <= n) {
          ((global lanes *)to)[0] = left[r];
          ((global lanes *)to)[1] = right[r];
        } else {
          float sums[16];
          vstore8(left[r], 0, sums);
          vstore8(right[r], 1, sums);
          for (int lane = 0; j + lane < n; lane++)
            to[lane] = sums[lane];
        }
      }
    }
}
