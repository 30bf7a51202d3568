// Private bins per chunk. There are four sets, so that equal neighbours do not
// wait for each other's store.

#define BINS 256

kernel void histogram(int n, int chunk, global const uchar *data,
                      global uint *bins) {
  uint counts[4][BINS] = {{0}};
  long i = get_global_id(0) * chunk, end = min(i + chunk, (long)n);
  for (; i + 8 <= end; i += 8) {
#pragma unroll
    for (int k = 0; k < 8; k++)
      counts[k % 4][data[i + k]]++;
  }
  for (; i < end; i++)
    counts[0][data[i]]++;
  for (int b = 0; b < BINS; b++)
    atomic_add(&bins[b],
               counts[0][b] + counts[1][b] + counts[2][b] + counts[3][b]);
}
