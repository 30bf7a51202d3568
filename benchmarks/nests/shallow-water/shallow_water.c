// Rusanov's scheme for shallow water that carries two tracers, with five
// numbers in each cell.

#include <math.h>

enum { FIELDS = 5 };

static void flux(const double *left, const double *right, int axis,
                 double *out) {
  double u = left[axis] / left[0], v = right[axis] / right[0];
  double speed = fmax(fabs(u) + sqrt(left[0]), fabs(v) + sqrt(right[0]));
  for (int f = 0; f < FIELDS; f++)
    out[f] = 0.5 * (u * left[f] + v * right[f] - speed * (right[f] - left[f]));
  out[axis] += 0.25 * (left[0] * left[0] + right[0] * right[0]);
}

void shallow_water(int n, double q[n][n][FIELDS], double change[n][n][FIELDS]) {
#pragma kfe parallel
#pragma omp parallel for
  for (int y = 1; y < n - 1; y++)
    for (int x = 1; x < n - 1; x++) {
      double west[FIELDS], east[FIELDS], south[FIELDS], north[FIELDS];
      flux(q[y][x - 1], q[y][x], 1, west);
      flux(q[y][x], q[y][x + 1], 1, east);
      flux(q[y - 1][x], q[y][x], 2, south);
      flux(q[y][x], q[y + 1][x], 2, north);
      for (int f = 0; f < FIELDS; f++)
        change[y][x][f] = west[f] - east[f] + south[f] - north[f];
    }
#pragma kfe parallel
#pragma omp parallel for
  for (int y = 1; y < n - 1; y++)
    for (int x = 1; x < n - 1; x++)
      for (int f = 0; f < FIELDS; f++)
        q[y][x][f] += 0.1 * change[y][x][f];
}
