// The kernels that measure a device's limits. The stores to `sink` never
// happen; they keep the work from being optimised away.

kernel void triad(int run, global float8 *a, global const float8 *b,
                  global const float8 *c) {
  long first = get_global_id(0) * run;
  for (long i = first; i < first + run; i++)
    a[i] = b[i] + 3.0f * c[i];
}

kernel void stream_in(int run, global const float8 *a, global const float8 *b,
                      global const float8 *c, global float8 *sink) {
  long first = get_global_id(0) * run;
  float8 sum = 0;
  for (long i = first; i < first + run; i++)
    sum += a[i] + b[i] + c[i];
  if (any(sum < 0))
    *sink = sum;
}

// Twelve independent chains hide the latency of two FMA units.
kernel void multiply_add(int steps, float factor, global float8 *sink) {
  float8 chains[12];
#pragma unroll
  for (int k = 0; k < 12; k++)
    chains[k] = *sink + (float)(k + get_global_id(0));
  for (int step = 0; step < steps; step++) {
#pragma unroll
    for (int k = 0; k < 12; k++)
      chains[k] = chains[k] * factor + factor;
  }
  float8 sum = 0;
#pragma unroll
  for (int k = 0; k < 12; k++)
    sum += chains[k];
  if (any(sum < 0))
    *sink = sum;
}
