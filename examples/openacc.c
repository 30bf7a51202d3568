// Relaxes a plate with a hot edge. Build with --offload-openacc.

#include <math.h>
#include <stdio.h>

enum { SIDE = 300, STEPS = 50 };
static float plate[SIDE][SIDE], next[SIDE][SIDE];

int main(void) {
  for (int x = 0; x < SIDE; x++)
    plate[0][x] = 100;

  float change = 0;
#pragma acc data copy(plate) create(next)
  for (int step = 0; step < STEPS; step++) {
    change = 0;
#pragma acc parallel loop collapse(2) reduction(max : change)
    for (int y = 1; y < SIDE - 1; y++)
      for (int x = 1; x < SIDE - 1; x++) {
        next[y][x] = (plate[y - 1][x] + plate[y + 1][x] + plate[y][x - 1] +
                      plate[y][x + 1]) /
                     4;
        change = fmaxf(change, fabsf(next[y][x] - plate[y][x]));
      }
#pragma acc kernels
    for (int y = 1; y < SIDE - 1; y++)
      for (int x = 1; x < SIDE - 1; x++)
        plate[y][x] = next[y][x];
  }
  printf("last change %.3f, near the edge %.2f\n", change, plate[2][SIDE / 2]);
}
