// Compares each 16x16 block of an image with the blocks to its right in
// another.

#include <stdlib.h>

void block_matching(int n, const unsigned char *left,
                    const unsigned char *right, int *least) {
  const int width = 16 * n + 64;
#pragma kfe parallel
  for (int row = 0; row < n; row++)
    for (int column = 0; column < n; column++) {
      const int corner = 16 * (row * width + column);
      int best = 1 << 30;
      for (int shift = 0; shift < 64; shift++) {
        int sum = 0;
        for (int y = 0; y < 16; y++)
          for (int x = 0; x < 16; x++)
            sum += abs(left[corner + y * width + x] -
                       right[corner + y * width + x + shift]);
        best = sum < best ? sum : best;
      }
      least[row * n + column] = best;
    }
}
