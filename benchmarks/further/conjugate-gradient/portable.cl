// Each dot product is fused into the kernel that makes its operands. The host
// adds the work-groups' sums.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define GROUP 256
#define FOR_EACH(i, n)                                                         \
  for (int i = get_global_id(0); i < n; i += get_global_size(0))

void add_up(double sum, local double *sums, global double *partial) {
  int lane = get_local_id(0);
  sums[lane] = sum;
  for (int width = GROUP / 2; width > 0; width /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < width)
      sums[lane] += sums[lane + width];
  }
  if (lane == 0)
    partial[get_group_id(0)] = sums[0];
}

kernel void begin(int n, global const double *b, global double *x,
                  global double *r, global double *p, global double *partial) {
  local double sums[GROUP];
  double sum = 0;
  FOR_EACH(i, n) {
    x[i] = 0;
    r[i] = p[i] = b[i];
    sum += b[i] * b[i];
  }
  add_up(sum, sums, partial);
}

kernel void multiply(int n, global const int *start, global const int *column,
                     global const double *value, global const double *p,
                     global double *q, global double *partial) {
  local double sums[GROUP];
  double sum = 0;
  FOR_EACH(i, n) {
    double row = 0;
    for (int j = start[i]; j < start[i + 1]; j++)
      row += value[j] * p[column[j]];
    q[i] = row;
    sum += p[i] * row;
  }
  add_up(sum, sums, partial);
}

kernel void advance(int n, double alpha, global const double *p,
                    global const double *q, global double *x, global double *r,
                    global double *partial) {
  local double sums[GROUP];
  double sum = 0;
  FOR_EACH(i, n) {
    x[i] += alpha * p[i];
    r[i] -= alpha * q[i];
    sum += r[i] * r[i];
  }
  add_up(sum, sums, partial);
}

kernel void turn(int n, double beta, global const double *r, global double *p) {
  int i = get_global_id(0);
  if (i < n)
    p[i] = r[i] + beta * p[i];
}
