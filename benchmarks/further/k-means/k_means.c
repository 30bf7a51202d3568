// One round of Lloyd's algorithm: labels each point with its nearest centre,
// and counts each centre's points.

#include <float.h>

enum { FEATURES = 8 };

void k_means(int n, int k, const float *points, const float *centres,
             int *label, int *members) {
#pragma kfe parallel
#pragma omp parallel for reduction(+ : members[0 : k])
  for (int i = 0; i < n; i++) {
    float best = FLT_MAX;
    int nearest = 0;
    for (int c = 0; c < k; c++) {
      float distance = 0;
      for (int f = 0; f < FEATURES; f++) {
        float gap = points[i * FEATURES + f] - centres[c * FEATURES + f];
        distance += gap * gap;
      }
      if (distance < best) {
        best = distance;
        nearest = c;
      }
    }
    label[i] = nearest;
#pragma kfe atomic
    members[nearest]++;
  }
}
