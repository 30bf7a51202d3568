// Bands of rows, 64 pixels at a time, with the edges peeled.

// A plain float8 pointer would assume 32-byte alignment.
typedef float8 __attribute__((aligned(4))) lanes;

#define RADIUS 8

// Filters `count` adjacent pixels with the taps from `low` to `high`, whose
// inputs are `stride` apart.
void filter(global const float *taps, long low, long high, long stride,
            long count, global const float *in, global float *out) {
  if (count < 64) {
    for (long x = 0; x < count; x++) {
      float sum = 0;
      for (long k = low; k <= high; k++)
        sum += in[x + k * stride] * taps[RADIUS + k];
      out[x] = sum;
    }
    return;
  }
  for (long next = 0; next < count; next += 64) {
    long x = min(next, count - 64); // The last step overlaps the one before.
    float8 sums[8];
#pragma unroll
    for (int v = 0; v < 8; v++)
      sums[v] = 0;
    for (long k = low; k <= high; k++) {
      global const lanes *from = (global const lanes *)(in + x + k * stride);
#pragma unroll
      for (int v = 0; v < 8; v++)
        sums[v] += from[v] * taps[RADIUS + k];
    }
#pragma unroll
    for (int v = 0; v < 8; v++)
      ((global lanes *)(out + x))[v] = sums[v];
  }
}

kernel void rows(int n, int band, global const float *taps,
                 global const float *in, global float *out) {
  long top = get_global_id(0) * band;
  for (long y = top; y < min(top + band, (long)n); y++) {
    long first = y * n, last = first + n - 1;
    filter(taps, -RADIUS, RADIUS, 1, n - 2 * RADIUS, in + first + RADIUS,
           out + first + RADIUS);
    for (long edge = 0; edge < RADIUS; edge++) {
      filter(taps, -edge, RADIUS, 1, 1, in + first + edge, out + first + edge);
      filter(taps, -RADIUS, edge, 1, 1, in + last - edge, out + last - edge);
    }
  }
}

kernel void columns(int n, int band, global const float *taps,
                    global const float *in, global float *out) {
  long top = get_global_id(0) * band;
  for (long y = top; y < min(top + band, (long)n); y++)
    filter(taps, max(-y, (long)-RADIUS), min(n - 1 - y, (long)RADIUS), n, n,
           in + y * n, out + y * n);
}
