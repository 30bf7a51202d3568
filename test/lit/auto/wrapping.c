// A loop has no inspector just because its index could wrap. A launch in which
// it does runs on the host.

// RUN: clang -O2 %s -o %t && %t > %t.expected
// RUN: kfe-cc -O2 --offload-auto %s -o %t
// RUN: env KFE_OFFLOAD=prefer KFE_MEMORY=copy KFE_PROFILE=%t.json %t 2>&1 | diff %t.expected -
// RUN: %{profile} 'len(loops) == 1' 'loops[0]["device_runs"] == 1' 'loops[0]["host_runs"] == 1'

#include <stdio.h>
#include <sys/mman.h>

enum { N = 20000 };
static int sums[N];

void add(unsigned first, const char *ring) {
  for (int i = 0; i < N; i++)
    sums[i] += ring[first + i];
}

#pragma kfe serial
int main(void) {
  char *ring = mmap(NULL, 1UL << 32, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  for (int i = -N; i < 2 * N; i++)
    ring[(unsigned)i] = i % 100;
  add(7, ring);
  add(-150, ring);
  printf("%d %d %d\n", sums[0], sums[160], sums[N - 1]);
}
