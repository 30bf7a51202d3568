// Pointers to an iteration's own variables, kept in its own memory.
// RUN: clang %{expect}
// RUN: kfe-cc -O2 %{flags} %s -o %t && %{check}

#include <stdio.h>

typedef struct {
  int items[16], *top;
} Stack;

int main(void) {
  static int out[100];
#pragma kfe parallel
  for (int i = 0; i < 100; i++) {
    Stack stack;
    stack.top = stack.items;
    for (int k = 0; k <= i % 9; k++)
      *stack.top++ = k * i;
    int low = i, pair[2] = {3, 4};
    int *targets[] = {&low, pair + 1, NULL, stack.top - 1};
    if (targets[i % 4])
      *targets[i % 4] += 7;
    out[i] = stack.top[-1] + stack.items[i % (stack.top - stack.items)] +
             low * pair[1];
  }
  for (int i = 0; i < 100; i++)
    printf("%d\n", out[i]);
}
