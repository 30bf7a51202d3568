// What the specification promises, where a sequential build would differ.

// RUN: kfe-cc -O0 -Werror --offload-openacc %s -o %t.plain
// RUN: kfe-c++ -xc++ -O2 -Werror --offload-openacc %s -o %t
// RUN: env KFE_OFFLOAD=off %t.plain
// RUN: env KFE_OFFLOAD=require %t.plain
// RUN: env KFE_OFFLOAD=require KFE_MEMORY=copy KFE_SCHEDULE=gpu %t

#include <assert.h>
#include <openacc.h>
#include <stdlib.h>

enum { N = 3000 };
static int a[N], b[N];

static void private_copies(int *line, int length) {
  int scale = 2, shared = 0, table[2] = {5, 7}, work[4] = {9, 9, 9, 9};
#pragma acc parallel firstprivate(table, line[1 : 2]) private(work) copy(shared)
  {
    scale *= 3;
    table[1] += line[2]++;
    shared = acc_on_device(acc_device_not_host);
#pragma acc loop gang
    for (int i = 0; i < N; i++) {
      for (int k = 0; k < 4; k++)
        work[k] = i + k;
      a[i] = work[i % 4] * scale + table[1] + line[2];
    }
  }
  assert(scale == 2 && table[1] == 7 && work[0] == 9 && line[2] == 1);
  assert(shared && !acc_on_device(acc_device_not_host) && a[5] == 36 + 8 + 2);

#pragma acc parallel loop private(line[0 : length])
  for (int i = 0; i < N; i++) {
    if (i == 0)
      continue;
    for (int k = 0; k < length; k++)
      line[k] = i * k;
    b[i] = line[i % length];
  }
  assert(line[2] == 1 && b[8] == 16);
}

// The gang starts from the identity, and its result joins the earlier value.
static void gang_reductions(void) {
  double sum = 0.5;
  int seen = -1, most = 2 * N, all = 0;
  unsigned char product = 100;
#pragma acc parallel reduction(+ : sum) reduction(max : most) copy(seen)       \
    reduction(&& : all) reduction(* : product)
  {
    seen = (int)(sum * 2) + product;
    sum = 10, most = 0, all = 1, product = 3;
#pragma acc loop
    for (int i = 0; i < N; i++) {
      sum += 1;
      most = i > most ? i : most;
    }
  }
  assert(seen == 1 && sum == N + 10.5 && most == 2 * N && !all);
  assert(product == 44);
}

static void reductions_and_atomics(void) {
  int bins[4] = {0}, next = 0, last = -1, swapped = 0;
  short odd = 0;
#pragma acc parallel loop reduction(+ : bins[0 : 4]) copy(next, odd)
  for (int i = 0; i < N; i++) {
    bins[i % 4]++;
#pragma acc atomic capture
    {
      a[i] = next;
      next += 2;
    }
#pragma acc atomic
    odd += i & 1;
  }
  assert(bins[3] == N / 4 && next == 2 * N && odd == N / 2);

  int counts[8] = {0};
#pragma acc parallel reduction(+ : counts)
#pragma acc loop
  for (int i = 0; i < N; i++)
    counts[a[i] % 8]++;
  assert(counts[6] == N / 4);

#pragma acc parallel loop copy(last) reduction(+ : swapped)
  for (int i = 0; i < N; i++) {
    int old;
#pragma acc atomic capture
    {
      old = last;
      last = a[i];
    }
    swapped += old;
  }
  assert(swapped + last == N * (N - 1) - 1);
}

static void routines(void) {
  int *device = (int *)acc_malloc(sizeof a);
  acc_memcpy_to_device(device, b, sizeof b);
  acc_create(a, sizeof a);
#pragma acc parallel loop deviceptr(device) present(a) async(3)
  for (int i = 0; i < N; i++)
    a[i] = device[i] += i;
  acc_wait(3);
  acc_memcpy_from_device(b, device, sizeof b);
  acc_copyout(a, sizeof a);
  acc_free(device);
  assert(a[8] == 24 && b[8] == 24);
#pragma acc set default_async(4)
  assert(acc_get_default_async() == 4 && _OPENACC == 201811);
}

int main(void) {
  int line[] = {1, 1, 1};
  private_copies(line, 3);
  gang_reductions();
  reductions_and_atomics();
  routines();
}
