// Explicit time steps of the heat equation in a cube with insulated walls.

static void advance(int n, double now[n][n][n], double next[n][n][n]) {
#pragma kfe parallel collapse(3)
#pragma omp parallel for
  for (int z = 0; z < n; z++)
    for (int y = 0; y < n; y++)
      for (int x = 0; x < n; x++) {
        double around =
            now[z][y][x > 0 ? x - 1 : x] + now[z][y][x < n - 1 ? x + 1 : x] +
            now[z][y > 0 ? y - 1 : y][x] + now[z][y < n - 1 ? y + 1 : y][x] +
            now[z > 0 ? z - 1 : z][y][x] + now[z < n - 1 ? z + 1 : z][y][x];
        next[z][y][x] = 0.4 * now[z][y][x] + 0.1 * around;
      }
}

void heat_3d(int n, int steps, double heat[n][n][n], double spare[n][n][n]) {
  for (int step = 0; step < steps; step += 2) {
    advance(n, heat, spare);
    advance(n, spare, heat);
  }
}
