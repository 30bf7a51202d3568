// Opening a device and building kernels leave no mark on the process. Each run
// starts with empty caches, as the driver's compiler is the usual culprit.
//
// RUN: %{expect}
// RUN: kfe-cc -O2 %{flags} %s -o %t
// DEFINE: %{cold} = rm -rf %t.cache && %{shared} XDG_CACHE_HOME=%t.cache
// RUN: %{cold} timeout 100 %t %{same}
// RUN: %{profile} 'programs_built == 2'
//
// RUN: kfe-cc -O1 -fsanitize=address -DRETURNS %{flags} %s -o %t.asan
// RUN: %{cold} %t.asan %{same}
//
// A driver's compiler that crashes takes only kfe-build with it.
// RUN: rm -rf %t.lib && mkdir -p %t.lib/kfe-2 && cp %kfe-lib/libkfe.so.2 %t.lib
// RUN: printf '#!/bin/sh\nkill -SEGV $$\n' > %t.lib/kfe-2/kfe-build && chmod +x %t.lib/kfe-2/*
// RUN: %{cold} KFE_OFFLOAD=prefer LD_LIBRARY_PATH=%t.lib %t 2> %t.err | diff %t.expected -
// RUN: FileCheck %s < %t.err
// CHECK: this loop runs on the host: {{.*}}its compiler ended with SIGSEGV

#include "loops.h"
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 1000 };
static volatile sig_atomic_t caught[NSIG];
static const int watched[] = {SIGINT,  SIGTERM, SIGHUP,  SIGUSR1,
                              SIGUSR2, SIGCHLD, SIGPIPE, SIGABRT};
enum { WATCHED = sizeof watched / sizeof *watched };

static void count(int signal) { caught[signal]++; }

static void *launch(void *data) {
  blend(N, data, data);
  return NULL;
}

static void *finish(void *data) {
  usleep(50000);
  printf("%u\n", total(N, data));
  free(data);
  return NULL;
}

int main(void) {
  for (int k = 0; k < WATCHED; k++)
    signal(watched[k], count);

  unsigned *data = numbers(N);
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN + (48 << 10));
  pthread_t thread;
  pthread_create(&thread, &small, launch, data);
  pthread_join(thread, NULL);
  printf("children %d %d\n", caught[SIGCHLD], (int)wait(NULL));

  // No thread of the driver's may take a signal that the program has blocked.
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGALRM);
  pthread_sigmask(SIG_BLOCK, &blocked, NULL);
  kill(getpid(), SIGALRM);
  int pending;
  sigwait(&blocked, &pending);
  printf("waited for %d\n", pending);

  for (int k = 0; k < WATCHED; k++) {
    raise(watched[k]);
    printf("signal %d: %d\n", watched[k], caught[watched[k]]);
  }

#ifdef RETURNS
  finish(data);
#else
  pthread_create(&thread, NULL, finish, data);
  pthread_exit(NULL);
#endif
}
