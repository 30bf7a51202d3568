// The Euler equations of gas flow on an unstructured mesh, with Rusanov's flux
// and explicit time steps.

#include "mesh.h"

#include <math.h>
#include <stdlib.h>

static const double GAMMA = 1.4, COURANT = 0.1;

struct flow {
  double u, v, pressure, sound;
};

static struct flow flow_of(const double *q) {
  double u = q[1] / q[0], v = q[2] / q[0];
  double pressure = (GAMMA - 1) * (q[3] - 0.5 * q[0] * (u * u + v * v));
  return (struct flow){u, v, pressure, sqrt(GAMMA * pressure / q[0])};
}

static double stable_step(int cells, const double *area, const double *q,
                          struct flow *flows, double *top_mach) {
  double step = INFINITY, mach = 0;
#pragma kfe parallel
#pragma omp parallel for reduction(min : step) reduction(max : mach)
  for (int c = 0; c < cells; c++) {
    struct flow f = flow_of(&q[c * FIELDS]);
    double speed = sqrt(f.u * f.u + f.v * f.v);
    flows[c] = f;
    step = fmin(step, COURANT * sqrt(area[c]) / (speed + f.sound));
    mach = fmax(mach, speed / f.sound);
  }
  *top_mach = mach;
  return step;
}

static void add_fluxes(int count, const struct edge *edges, const double *q,
                       const struct flow *flows, double *gain) {
#pragma kfe parallel
#pragma omp parallel for
  for (int i = 0; i < count; i++) {
    struct edge e = edges[i];
    struct flow a = flows[e.left], b = flows[e.right];
    double length = sqrt(e.nx * e.nx + e.ny * e.ny);
    double across_a = a.u * e.nx + a.v * e.ny,
           across_b = b.u * e.nx + b.v * e.ny;
    double wave = fmax(fabs(across_a) + a.sound * length,
                       fabs(across_b) + b.sound * length);
    double pressure = a.pressure + b.pressure;
    double push[FIELDS] = {0, pressure * e.nx, pressure * e.ny,
                           a.pressure * across_a + b.pressure * across_b};
    for (int k = 0; k < FIELDS; k++) {
      double qa = q[e.left * FIELDS + k], qb = q[e.right * FIELDS + k];
      double flux =
          0.5 * (qa * across_a + qb * across_b + push[k] - wave * (qb - qa));
#pragma kfe atomic
#pragma omp atomic
      gain[e.left * FIELDS + k] -= flux;
#pragma kfe atomic
#pragma omp atomic
      gain[e.right * FIELDS + k] += flux;
    }
  }
}

static double apply_gains(int cells, double step, const double *area,
                          double *gain, double *q) {
  double squares = 0;
#pragma kfe parallel
#pragma omp parallel for reduction(+ : squares)
  for (int c = 0; c < cells; c++)
    for (int k = 0; k < FIELDS; k++) {
      double change = step / area[c] * gain[c * FIELDS + k];
      q[c * FIELDS + k] += change;
      gain[c * FIELDS + k] = 0;
      squares += change * change;
    }
  return sqrt(squares / cells);
}

struct statistics finite_volume(int steps, int cells, const double *area,
                                int edge_count, const struct edge *edges,
                                double *q) {
  struct flow *flows = malloc(cells * sizeof *flows);
  double *gain = calloc(cells, FIELDS * sizeof *gain);
  struct statistics result = {0, 0, 0};
  for (int s = 0; s < steps; s++) {
    double step = stable_step(cells, area, q, flows, &result.top_mach);
    add_fluxes(edge_count, edges, q, flows, gain);
    result.residual = apply_gains(cells, step, area, gain, q);
    result.time += step;
  }
  free(flows);
  free(gain);
  return result;
}
