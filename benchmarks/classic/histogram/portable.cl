// A histogram per work-group in local memory, filled from coalesced words.

#define BINS 256 // And as many work-items in a group.

kernel void histogram(int n, global const uchar *data, global uint *bins) {
  local uint counts[BINS];
  int lane = get_local_id(0);
  counts[lane] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_global_id(0); i < n / 4; i += get_global_size(0)) {
    uchar4 word = ((global const uchar4 *)data)[i];
    atomic_inc(&counts[word.x]);
    atomic_inc(&counts[word.y]);
    atomic_inc(&counts[word.z]);
    atomic_inc(&counts[word.w]);
  }
  if (get_global_id(0) < n % 4)
    atomic_inc(&counts[data[n - 1 - lane]]);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&bins[lane], counts[lane]);
}
