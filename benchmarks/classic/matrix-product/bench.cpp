#include "kfe/bench.h"

#include <clblast_c.h>

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({1024, 1000, 2206, 75});
  auto X = B.array<float>("a", Role::Input, N * N, -1, 1);
  auto Y = B.array<float>("b", Role::Input, N * N, -1, 1);
  auto Product = B.array<float>("c", Role::Output, N * N);
  B.Needs = {.Flops = 2.0 * N * N * N};

  B.program<void(int, const float *, const float *, float *)>(
      "matrix_product", [=](auto *Multiply) { Multiply(N, X, Y, Product); });
  B.importOpenMP();
  B.build("polly", Compiler::Clang,
          {"-mllvm", "-polly", "-mllvm", "-polly-parallel", "-lgomp"});
  B.rival("portable", [=](Device &D) {
    D.launch("matrix_product", {N, N}, {16, 16}, N, X, Y, Product);
  });

  auto Panels = B.array<float>("panels", Role::Scratch, tiles(N, 16) * 16 * N);
  B.rival("tuned", [=](Device &D) {
    constexpr int Band = 48;
    D.launch("pack", {tiles(N, 16)}, {1}, N, Y, Panels);
    D.launch("matrix_product", {tiles(N, Band)}, {1}, N, Band, X, Panels,
             Product);
  });

  // A failure leaves C unwritten, which the check reports.
  B.rival("clblast", [=](Device &D) {
    cl_command_queue Queue = D.queue();
    CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo,
                 N, N, N, 1, D.buffer(X), 0, N, D.buffer(Y), 0, N, 0,
                 D.buffer(Product), 0, N, &Queue, nullptr);
  });
}
