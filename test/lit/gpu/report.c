// The report, on loops whose faults only a GPU would show.

// REQUIRES: simulator
// RUN: %kfe-source/scripts/gpu-report --build %kfe-lib/.. %s | FileCheck %s

// An atomic addition of floats is one instruction on NVIDIA's devices. Elsewhere it
// starts from the old value.
// RUN: kfe-run --emit=opencl %s > %t.cl
// RUN: FileCheck %s --check-prefix=SOURCE < %t.cl
// SOURCE: expected = KFE_PEEK(
// RUN: clang -O2 -S --target=nvptx64-nvidia-nvcl -march=sm_90 -nogpulib %t.cl -o - \
// RUN:   | FileCheck %s --check-prefix=PTX
// PTX-DAG: atom.global.add.f32
// PTX-DAG: shfl.sync.down

enum { N = 1 << 15, LENGTH = 400, SIDE = 1024 };
// On the host these start where malloc's large blocks do, in the middle of a sector.
_Alignas(128) struct {
  char header[16];
  int cells[SIDE][SIDE];
} first, second;
#define in first.cells
#define out second.cells
float sums[N];

int main(int count, char **arguments) {
  // A warp's 32 words take four sectors, for each of the array's stores and loads.
  // CHECK: main_[[#@LINE+2]]_gpu | 32,768 | 3,204 |
#pragma kfe parallel
  for (int i = 0; i < N; i++) {
    unsigned line[LENGTH], x = i;
    for (int j = 0; j < LENGTH; j++)
      line[j] = x = x * x + j;
    for (int j = LENGTH; j > 0; j--)
      x = x * x + line[(j - count) % LENGTH];
    in[i / SIDE][i % SIDE] = x;
  }

  // CHECK: main_[[#@LINE+2]]_gpu | 1,048,576 | 8 |
#pragma kfe parallel
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++)
      out[j][i] = in[i][j];

  int total = 0;
#pragma kfe parallel
  for (int i = 0; i < N; i++) {
    total += in[0][i % SIDE];
#pragma kfe atomic
    sums[i * 7 % N] += i;
  }
  return total + out[1][2] == 1;
}
