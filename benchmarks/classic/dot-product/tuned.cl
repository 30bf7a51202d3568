// Four vector sums per contiguous chunk. The host adds the chunks.

// A plain float8 pointer would assume 32-byte alignment.
typedef float8 __attribute__((aligned(4))) lanes;

kernel void dot_product(int n, int chunk, global const float *a,
                        global const float *b, global float *partial) {
  long i = get_global_id(0) * chunk, end = min(i + chunk, (long)n);
  float8 s0 = 0, s1 = 0, s2 = 0, s3 = 0;
  for (; i + 32 <= end; i += 32) {
    global const lanes *x = (global const lanes *)(a + i);
    global const lanes *y = (global const lanes *)(b + i);
    s0 += x[0] * y[0];
    s1 += x[1] * y[1];
    s2 += x[2] * y[2];
    s3 += x[3] * y[3];
  }
  float8 all = s0 + s1 + s2 + s3;
  float4 folded = all.lo + all.hi;
  float sum = folded.x + folded.y + folded.z + folded.w;
  for (; i < end; i++)
    sum += a[i] * b[i];
  partial[get_global_id(0)] = sum;
}
