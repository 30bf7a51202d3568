// Counts keys into far more bins, with a reduction clause on the array.

// NOLINTNEXTLINE(misc-unused-parameters): the pragma uses `bins`.
void sparse_counts(int n, const int *keys, int bins, int *counts) {
#pragma kfe parallel reduction(+ : counts[0 : bins])
  for (int i = 0; i < n; i++)
    counts[keys[i]]++;
}
