// Sixteen bodies in the lanes of a vector; each other body is broadcast.

kernel void n_body(int n, float softening, global const float *bodies,
                   global float *acceleration) {
  long first = get_global_id(0) * 16;
  float lanes[3][16];
  for (int lane = 0; lane < 16; lane++)
    for (int axis = 0; axis < 3; axis++)
      lanes[axis][lane] = bodies[4 * min(first + lane, n - 1L) + axis];
  float16 x = vload16(0, lanes[0]), y = vload16(0, lanes[1]);
  float16 z = vload16(0, lanes[2]), ax = 0, ay = 0, az = 0;
  for (long j = 0; j < n; j++) {
    global const float *other = bodies + 4 * j;
    float16 dx = other[0] - x, dy = other[1] - y, dz = other[2] - z;
    float16 inverse = 1 / sqrt(dx * dx + dy * dy + dz * dz + softening);
    float16 pull = other[3] * inverse * inverse * inverse;
    ax += dx * pull;
    ay += dy * pull;
    az += dz * pull;
  }
  vstore16(ax, 0, lanes[0]);
  vstore16(ay, 0, lanes[1]);
  vstore16(az, 0, lanes[2]);
  for (int lane = 0; lane < 16 && first + lane < n; lane++)
    for (int axis = 0; axis < 3; axis++)
      acceleration[3 * (first + lane) + axis] = lanes[axis][lane];
}
