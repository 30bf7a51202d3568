#ifndef KFE_BENCHMARKS_FINITE_VOLUME_MESH_H
#define KFE_BENCHMARKS_FINITE_VOLUME_MESH_H

// Each cell holds density, two components of momentum, and energy.
enum { FIELDS = 4 };

struct edge {
  int left, right; // Cells.
  double nx, ny;   // From left to right, and as long as the edge.
};

struct statistics {
  double time, residual, top_mach;
};

#endif // KFE_BENCHMARKS_FINITE_VOLUME_MESH_H
