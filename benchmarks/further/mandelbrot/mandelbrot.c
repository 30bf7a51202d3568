void mandelbrot(int n, int limit, int *escape) {
#pragma kfe parallel collapse(2)
#pragma omp parallel for schedule(dynamic)
  for (int row = 0; row < n; row++)
    for (int column = 0; column < n; column++) {
      float cx = -2 + 2.5f * column / n, cy = -1.25f + 2.5f * row / n;
      float x = 0, y = 0;
      int count = 0;
      while (count < limit && x * x + y * y <= 4) {
        float next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
        count++;
      }
      escape[row * n + column] = count;
    }
}
