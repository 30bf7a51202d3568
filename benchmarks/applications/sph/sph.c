// One step of smoothed-particle hydrodynamics: densities, then pressure forces.
// Particles have unit mass and a reach of one cell, and lie in a box of side x
// side x side cells.

#include <math.h>
#include <stdlib.h>

static const float POLY6 = 1.5666815f; // 315 / (64 pi)
static const float SPIKY = 14.323945f; // 45 / pi
static const float STIFFNESS = 2, REST_DENSITY = 8;

struct vector {
  float x, y, z;
};

// Cell c lists its `count[c]` particles from `members[c * capacity]` on.
struct grid {
  int side, capacity;
  int *count, *members;
};

// Clauses spare KFE a pass over all neighbours, to find the arrays' extents.
#ifdef CLAUSES
#define CELLS (g.side * g.side * g.side)
#define READS(...)                                                             \
  in(g.count [0:CELLS], g.members [0:CELLS * g.capacity], __VA_ARGS__)
#else
#define READS(...)
#endif

static int cell_at(struct grid g, int x, int y, int z) {
  return (z * g.side + y) * g.side + x;
}

static int before(float position) {
  return position < 1 ? 0 : (int)position - 1;
}

static int after(struct grid g, float position) {
  return position >= g.side - 1 ? g.side - 1 : (int)position + 1;
}

static void fill_cells(int n, const struct vector *at, struct grid g) {
  // Where a particle goes depends on the loop's own writes, so KFE must be
  // told.
#pragma kfe parallel inout(g.members[0 : g.side * g.side * g.side * g.capacity])
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    int cell = cell_at(g, at[i].x, at[i].y, at[i].z), slot;
#pragma kfe atomic
#pragma omp atomic capture
    slot = g.count[cell]++;
    g.members[cell * g.capacity + slot] = i;
  }
}

static void find_densities(int n, const struct vector *at, struct grid g,
                           float *density) {
#pragma kfe parallel READS(at[0 : n])
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    struct vector p = at[i];
    float sum = 0;
    for (int z = before(p.z); z <= after(g, p.z); z++)
      for (int y = before(p.y); y <= after(g, p.y); y++)
        for (int x = before(p.x); x <= after(g, p.x); x++) {
          int cell = cell_at(g, x, y, z);
          for (int slot = 0; slot < g.count[cell]; slot++) {
            struct vector q = at[g.members[cell * g.capacity + slot]];
            float dx = p.x - q.x, dy = p.y - q.y, dz = p.z - q.z;
            float inside = 1 - (dx * dx + dy * dy + dz * dz);
            if (inside > 0)
              sum += inside * inside * inside;
          }
        }
    density[i] = POLY6 * sum;
  }
}

static float pressure_term(float density) {
  return STIFFNESS * (density - REST_DENSITY) / (density * density);
}

static void find_forces(int n, const struct vector *at, struct grid g,
                        const float *density, struct vector *force) {
#pragma kfe parallel READS(at[0 : n], density[0 : n])
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    struct vector p = at[i], sum = {0, 0, 0};
    float own = pressure_term(density[i]);
    for (int z = before(p.z); z <= after(g, p.z); z++)
      for (int y = before(p.y); y <= after(g, p.y); y++)
        for (int x = before(p.x); x <= after(g, p.x); x++) {
          int cell = cell_at(g, x, y, z);
          for (int slot = 0; slot < g.count[cell]; slot++) {
            int j = g.members[cell * g.capacity + slot];
            float dx = p.x - at[j].x, dy = p.y - at[j].y, dz = p.z - at[j].z;
            float square = dx * dx + dy * dy + dz * dz;
            if (square > 0 && square < 1) {
              float r = sqrtf(square);
              float push = SPIKY * (own + pressure_term(density[j])) * (1 - r) *
                           (1 - r) / r;
              sum.x += push * dx;
              sum.y += push * dy;
              sum.z += push * dz;
            }
          }
        }
    force[i] = sum;
  }
}

// No cell may hold more than `capacity` particles.
void sph(int n, int side, int capacity, const struct vector *at, float *density,
         struct vector *force) {
  int cells = side * side * side;
  struct grid g = {side, capacity, calloc(cells, sizeof(int)),
                   malloc(sizeof(int) * cells * capacity)};
  fill_cells(n, at, g);
  find_densities(n, at, g, density);
  find_forces(n, at, g, density, force);
  free(g.count);
  free(g.members);
}
