// The host needs each tiny loop's result before it can start the next.

int launch(int times, int n, int *values) {
  int seen = 0;
  for (int time = 0; time < times; time++) {
#pragma kfe parallel
    for (int i = 0; i < n; i++)
      values[i]++;
    seen += values[time % n];
  }
  return seen;
}
