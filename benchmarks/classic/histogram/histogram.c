void histogram(int n, const unsigned char *data, unsigned *bins) {
#pragma kfe parallel
#pragma omp parallel for reduction(+ : bins[0 : 256])
  for (int i = 0; i < n; i++) {
#pragma kfe atomic
    bins[data[i]]++;
  }
}
