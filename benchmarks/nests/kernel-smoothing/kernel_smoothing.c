// Replaces each sample by a mean of itself and all earlier ones, weighted by
// their distance from it.

void kernel_smoothing(int samples, int features, const float *in, float *out) {
#pragma kfe parallel
#pragma omp parallel for schedule(dynamic, 8)
  for (int i = 0; i < samples; i++) {
    float weight[4096], total = 0;
    for (int j = 0; j <= i; j++) {
      float distance = 0;
      for (int f = 0; f < features; f++) {
        float gap = in[i * features + f] - in[j * features + f];
        distance += gap * gap;
      }
      weight[j] = 1 / (1 + distance);
      total += weight[j];
    }
    for (int f = 0; f < features; f++)
      out[i * features + f] = 0;
    for (int j = 0; j <= i; j++) {
      float share = weight[j] / total;
      for (int f = 0; f < features; f++)
        out[i * features + f] += share * in[j * features + f];
    }
  }
}
