// `declare reduction` and `inscan` run on the device.

// RUN: clang++ -O2 -fopenmp %s -o %t && %t > %t.expected
// RUN: kfe-c++ -O2 -Werror --offload-openmp -Rpass=kfe %s -o %t 2> %t.remarks
// RUN: FileCheck %s < %t.remarks
// RUN: env KFE_OFFLOAD=require KFE_PROFILE=%t.json %t 2>&1 | diff %t.expected -
// RUN: %{profile} 'not any(l["host_runs"] for l in loops)'
// RUN: env KFE_OFFLOAD=require KFE_MEMORY=copy KFE_SCHEDULE=gpu %t 2>&1 | diff %t.expected -
// RUN: env KFE_OFFLOAD=off %t 2>&1 | diff %t.expected -
// RUN: kfe-c++ -O0 -Werror --offload-openmp %s -o %t
// RUN: env KFE_OFFLOAD=require %t 2>&1 | diff %t.expected -

#include <complex>
#include <cstdio>
#include <numeric>

enum { N = 3000, PRIME = 1000003 };
static unsigned a[N], inclusive[N], exclusive[N];

struct Product {
  int unused;
  unsigned long residue;
  int factors;
};

static void multiply(Product &into, const Product &from) {
  into.residue = into.residue * from.residue % PRIME;
  into.factors += from.factors;
  into.unused += from.unused;
}

// clang-format off
#pragma omp declare reduction(times : Product : multiply(omp_out, omp_in)) \
    initializer(omp_priv = Product{0, 1, 0})
#pragma omp declare reduction(gcd : unsigned : omp_out = std::gcd(omp_out, omp_in))
#pragma omp declare reduction(* : std::complex<float> : omp_out *= omp_in) \
    initializer(omp_priv = 1)
// clang-format on

int main() {
  for (int i = 0; i < N; i++)
    a[i] = 6 * (i * 7919 % 1009 + 1);

  Product product{7, 5, 1};
  unsigned divisor = 36, sum = 0;
  // CHECK: :[[#@LINE+1]]:{{.*}} the host runs the part that must keep its order
#pragma omp parallel for reduction(times : product) reduction(gcd : divisor)   \
    reduction(+ : sum)
  for (int i = 0; i < N; i++) {
    product.residue = product.residue * a[i] % PRIME;
    product.factors++;
    divisor = std::gcd(divisor, a[i]);
    sum += a[i];
  }
  std::printf("%d %lu %d %u %u\n", product.unused, product.residue,
              product.factors, divisor, sum);

  std::complex<float> turn = 2;
#pragma omp parallel for reduction(* : turn)
  for (int i = 0; i < N - 1; i++)
    turn *= std::complex<float>(a[i] % 4 == 0, a[i] % 4 != 0);
  std::printf("%d %d\n", int(turn.real()), int(turn.imag()));

  unsigned total = 0, mask = 0;
  // CHECK: :[[#@LINE+1]]:{{.*}} it has running totals
#pragma omp parallel for reduction(inscan, + : total)
  for (int i = 0; i < N; i++) {
    total += a[i];
#pragma omp scan inclusive(total)
    inclusive[i] = total;
  }
#pragma omp parallel for reduction(inscan, ^ : mask)
  for (int i = 0; i < N; i++) {
    exclusive[i] = mask;
#pragma omp scan exclusive(mask)
    mask ^= a[i];
  }
  unsigned hash = 0;
  for (int i = 0; i < N; i++)
    hash = hash * 31 + inclusive[i] + 3 * exclusive[i];
  std::printf("%u %u\n", total, hash);
}
