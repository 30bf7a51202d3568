// Allocates and frees small objects, in a file that KFE has work to do in.

#include <pthread.h>
#include <stdlib.h>

enum { LIVE = 256, MOST_THREADS = 2 };

struct job {
  int times;
  long checksum;
};

static void *churn(void *argument) {
  struct job *job = argument;
  int sizes[LIVE], *objects[LIVE] = {0};
#pragma kfe parallel
  for (int i = 0; i < LIVE; i++)
    sizes[i] = 8 + i * 37 % 200;

  long checksum = 0;
  for (int time = 0; time < job->times + LIVE; time++) {
    int **slot = &objects[time % LIVE];
    checksum += *slot ? **slot : 0;
    free(*slot);
    *slot = time < job->times ? malloc(sizes[time / 3 % LIVE]) : NULL;
    if (*slot)
      **slot = time;
  }
  job->checksum = checksum;
  return NULL;
}

void allocate(int times, int threads, long *checksums) {
  struct job jobs[MOST_THREADS];
  pthread_t workers[MOST_THREADS];
  for (int t = 0; t < threads; t++) {
    jobs[t].times = times;
    pthread_create(&workers[t], NULL, churn, &jobs[t]);
  }
  for (int t = 0; t < threads; t++) {
    pthread_join(workers[t], NULL);
    checksums[t] = jobs[t].checksum;
  }
}
