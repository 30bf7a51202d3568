// Particles walk at random in a periodic box of side x side x side unit cells.
// After each step, every cell counts its particles into a running total.

#include <math.h>
#include <stdint.h>

struct particle {
  float x, y, z;
};

// Uniform in [-1, 1). It is a hash, so iterations share no generator.
static float noise(uint32_t particle, uint32_t draw) {
  uint32_t h = particle * 0x9e3779b9u + draw * 0x7f4a7c15u;
  h = (h ^ h >> 16) * 0x85ebca6bu;
  h = (h ^ h >> 13) * 0xc2b2ae35u;
  return (int32_t)((h ^ h >> 16) >> 8) * 0x1p-23f - 1;
}

static int cell_of(float position, int side) {
  int cell = (int)floorf(position) % side;
  return cell < 0 ? cell + side : cell;
}

void diffusion(int n, int side, int steps, float stride,
               struct particle *particles, int *visits) {
  for (int step = 0; step < steps; step++) {
#pragma kfe parallel
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
      particles[i].x += stride * noise(i, 3 * step);
      particles[i].y += stride * noise(i, 3 * step + 1);
      particles[i].z += stride * noise(i, 3 * step + 2);
    }
#pragma kfe parallel
#pragma omp parallel for reduction(+ : visits[0 : side * side * side])
    for (int i = 0; i < n; i++) {
      struct particle p = particles[i];
      int column = cell_of(p.z, side) * side + cell_of(p.y, side);
#pragma kfe atomic
      visits[column * side + cell_of(p.x, side)]++;
    }
  }
}
