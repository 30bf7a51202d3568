// What the promise allows is not reported, and checking changes no result.
// RUN: clang -O2 -w %s -o %t.sequential -lm && %t.sequential > %t.expected
// RUN: kfe-cc -O2 %s -o %t -lm
// RUN: env KFE_CHECK=1 KFE_OFFLOAD=require KFE_MEMORY=copy %t 2>&1 | diff %t.expected -

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct Padded {
  double weight;
  char tag;
};

int main(int argc, char **argv) {
  int n = 99 + argc, count = 0, bins[4] = {0};
  int *order = malloc(n * sizeof *order), *marks = calloc(n, sizeof *marks);
  int *twice = calloc(n, sizeof *twice), *kept = calloc(n, sizeof *kept);
  struct Padded *records = malloc(n * sizeof *records);
  for (int i = 0; i < n; i++)
    order[i] = i * 37 % n;

#pragma kfe parallel reduction(+ : bins) out(records[0 : n]) inout(kept[0 : n])
  for (int i = 0; i < n; i++) {
    marks[order[i] / 10] = 1;
    bins[order[i] % 4]++;
    twice[order[i]] += 1;
    twice[order[i] * 101 % n] += 2;
    records[order[i]].weight = erf(i) > 0.5;
    records[order[i]].tag = 'a';
    int slot;
#pragma kfe atomic
    slot = count++;
    kept[slot] = i;
  }

  // Launches of both kinds, the host and an update each fill a part.
  int *pieces = malloc(4 * n * sizeof *pieces);
#pragma kfe data out(pieces[0 : 4 * n], records[0 : n])
  {
#pragma kfe parallel
    for (int i = 0; i < n; i++) {
      records[order[i]].weight = 1;
      for (int j = 0; j < 2; j++)
        pieces[2 * order[i] + j] = i;
    }
#pragma kfe parallel
    for (int i = 0; i < n; i++)
      records[i].tag = pieces[i];
#pragma kfe parallel if (argc > 9)
    for (int i = 2 * n; i < 3 * n; i++)
      pieces[i] = i;
    for (int i = 3 * n; i < 4 * n; i++)
      pieces[i] = 1;
#pragma kfe update device(pieces[3 * n : n])
  }

  long sum = count + bins[0] + 3 * bins[3];
  for (int i = 0; i < n; i++)
    sum += pieces[4 * i] + marks[i] + twice[i] + kept[i] + records[i].weight +
           records[i].tag;
  printf("%ld\n", sum);
}
