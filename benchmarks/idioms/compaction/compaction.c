// Lists the positive elements in any order, through an atomic counter.

void compaction(int n, const int *in, int *list, int *length) {
  int count = 0;
#pragma kfe parallel inout(list[0 : n])
  for (int i = 0; i < n; i++)
    if (in[i] > 0) {
      int slot;
#pragma kfe atomic
      slot = count++;
      list[slot] = in[i];
    }
  *length = count;
}
