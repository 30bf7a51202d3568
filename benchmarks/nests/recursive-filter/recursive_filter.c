// Blurs each frame with a second-order recursive filter, forwards and then
// backwards, along its rows and then its columns.

#define STEP(x)                                                                \
  do {                                                                         \
    float next = 0.2f * (x) + 1.1f * last - 0.3f * before;                     \
    before = last;                                                             \
    (x) = last = next;                                                         \
  } while (0)

void recursive_filter(int frames, int n, float video[frames][n][n]) {
#pragma kfe parallel
#pragma omp parallel for
  for (int f = 0; f < frames; f++) {
    for (int y = 0; y < n; y++) {
      float last = 0, before = 0;
      for (int x = 0; x < n; x++)
        STEP(video[f][y][x]);
      for (int x = n - 1; x >= 0; x--)
        STEP(video[f][y][x]);
    }
    for (int x = 0; x < n; x++) {
      float last = 0, before = 0;
      for (int y = 0; y < n; y++)
        STEP(video[f][y][x]);
      for (int y = n - 1; y >= 0; y--)
        STEP(video[f][y][x]);
    }
  }
}
