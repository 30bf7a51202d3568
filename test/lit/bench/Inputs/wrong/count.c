void count(int n, float *out) {
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    out[i] = i;
}
