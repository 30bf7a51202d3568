// Threads, fork, exit handlers, errno, SIGFPE and unloaded libraries.
//
// RUN: clang -w -shared -fPIC -DLIBRARY %{flags} %s -o %t.plain.so
// RUN: clang -w %{flags} %s -o %t.sequential && %t.sequential %t.plain.so > %t.expected
// RUN: kfe-cc -O2 -shared -fPIC -DLIBRARY %{flags} %s -o %t.so
// RUN: kfe-cc -O2 %{flags} %s -o %t
// RUN: %t %t.so 2> %t.err | diff %t.expected -
// RUN: env KFE_OFFLOAD=prefer %t %t.so 2> %t.err | diff %t.expected -
// RUN: env KFE_OFFLOAD=prefer KFE_MEMORY=copy KFE_PROFILE=%t.json %t %t.so 2> %t.err | diff %t.expected -
// RUN: FileCheck %s --implicit-check-not=kfe: < %t.err
// RUN: %{profile} 'sum(l["device_runs"] for l in loops) == 4 * 10 * 2 + 3 + 1'
//
// CHECK: kfe: warning: {{.*}} does not work in a forked child
// CHECK: kfe: warning: {{.*}} the program is exiting

#include "loops.h"

enum { N = 200000 };

#ifdef LIBRARY

void advance(unsigned *a) { blend(N, a, a); }

#else

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static unsigned *input, *data;

static void *work(void *own) {
  for (int round = 0; round < 10; round++) {
    someOf(N, input, own);
    blend(N, own, own);
    ((unsigned *)own)[round] = round;
  }
  return NULL;
}

static void atEnd(void) {
  blend(N, data, data);
  show(N, data);
}

int main(int argc, char **argv) {
  (void)argc;
  atexit(atEnd);
  input = numbers(N), data = numbers(N);
  pthread_t threads[4];
  unsigned *own[4];
  for (int t = 0; t < 4; t++)
    pthread_create(&threads[t], NULL, work, own[t] = numbers(N));
  for (int t = 0; t < 4; t++) {
    pthread_join(threads[t], NULL);
    show(N, own[t]);
  }

  for (int round = 0; round < 3; round++) {
    void *library = dlopen(argv[1], RTLD_NOW);
    void (*advance)(unsigned *) = dlsym(library, "advance");
    errno = EDOM;
    advance(data);
    printf("errno %d\n", errno == EDOM);
    dlclose(library);
  }

#pragma kfe data inout(data[0 : N])
  {
    blend(N, data, data);
    fflush(stdout);
    if (fork() == 0) {
      printf("child %u\n", total(N, data));
      fflush(stdout);
      _exit(0);
    }
    wait(NULL);
  }

  struct sigaction action;
  sigaction(SIGFPE, NULL, &action);
  printf("default SIGFPE %d\n", action.sa_handler == SIG_DFL);
}

#endif
