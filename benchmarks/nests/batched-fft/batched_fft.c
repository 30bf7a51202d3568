// Decimation in frequency over many short signals, whose real and imaginary
// parts lie apart. The results stay in bit-reversed order.

void batched_fft(int count, int n, float *re, float *im, const float *cosines,
                 const float *sines) {
#pragma kfe parallel
#pragma omp parallel for
  for (int signal = 0; signal < count; signal++)
    for (int span = n / 2, turn = 1; span > 0; span /= 2, turn *= 2)
      for (int start = 0; start < n; start += 2 * span)
        for (int k = 0; k < span; k++) {
          int p = signal * n + start + k, q = p + span;
          float x = re[p] - re[q], y = im[p] - im[q];
          re[p] += re[q];
          im[p] += im[q];
          re[q] = x * cosines[k * turn] + y * sines[k * turn];
          im[q] = y * cosines[k * turn] - x * sines[k * turn];
        }
}
