// The pull of all bodies on each.

#include <math.h>

struct body {
  float x, y, z, mass;
};

struct vector {
  float x, y, z;
};

void n_body(int n, float softening, const struct body *bodies,
            struct vector *acceleration) {
#pragma kfe parallel
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    float ax = 0, ay = 0, az = 0;
    for (int j = 0; j < n; j++) {
      float dx = bodies[j].x - bodies[i].x;
      float dy = bodies[j].y - bodies[i].y;
      float dz = bodies[j].z - bodies[i].z;
      float inverse = 1 / sqrtf(dx * dx + dy * dy + dz * dz + softening);
      float pull = bodies[j].mass * inverse * inverse * inverse;
      ax += dx * pull;
      ay += dy * pull;
      az += dz * pull;
    }
    acceleration[i] = (struct vector){ax, ay, az};
  }
}
