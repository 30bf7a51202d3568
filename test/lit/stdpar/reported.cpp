// RUN: kfe-c++ --offload-stdpar -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=warning:
// RUN: kfe-c++ -c %s -o %t.o 2>&1 | grep 'use --offload-stdpar' | count 1

#include <algorithm>
#include <cstdio>
#include <execution>
#include <list>

void reported(std::list<int> &List, int *First, int *Last) {
  using namespace std::execution;
  // CHECK: reported.cpp:[[#@LINE+1]]:{{.*}} warning: kfe: this call of 'std::fill' stays
  std::fill(par, List.begin(), List.end(), 1);
  // CHECK: reported.cpp:[[#@LINE+1]]:{{.*}} warning: kfe: this call of 'std::rotate' stays
  std::rotate(par, First, First + 1, Last);
  // CHECK: reported.cpp:[[#@LINE+1]]:{{.*}} warning: kfe: this loop stays on the host
  std::for_each(par, First, Last, [](int X) { std::printf("%d", X); });
  std::fill(seq, First, Last, 1);
}
