/* The part of the interface between generated code and libkfe that serves an
 * OpenMP loop in a region which libomp's threads run. */

#ifndef KFE_SHARE_H
#define KFE_SHARE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum kfe_share_flags {
  /* Without these two the schedule is static. */
  KFE_SHARE_DYNAMIC = 1 << 0,
  KFE_SHARE_RUNTIME = 1 << 1,
  /* It cannot deadlock if the threads wait for each other here. */
  KFE_SHARE_MAY_WAIT = 1 << 2,
  /* Threads with the same inputs can run each other's iterations. */
  KFE_SHARE_INTERCHANGEABLE = 1 << 3,
  /* It can run all the iterations at once, but no part of them. */
  KFE_SHARE_ONLY_WHOLE = 1 << 4,
  /* It can run several chunks at once. */
  KFE_SHARE_TAKES_CHUNKS = 1 << 5
};

/* One thread at one worksharing loop. */
struct kfe_share {
  /* These are the same in every thread. */
  uint64_t flags, iterations;
  uint64_t work_each; /* a guess at one iteration's operations */
  uint64_t chunk;     /* 0 for a static schedule without a chunk size */
  const uint64_t *inputs;
  uint64_t input_count;

  /* What to run next: `chunks` runs of `count` iterations, which start at
   * `first` and then `stride` apart. */
  uint64_t first, count, chunks, stride;
  uint64_t has_last; /* whether the thread has had the last iteration */

  uint64_t runtime_state[16];
};

struct kfe_loop;

/* Returns 0 if the team is to leave the loop to libomp, which is then a host
 * run of `loop` for that kfe_host_cause. */
int kfe_share_begin(struct kfe_share *share, struct kfe_loop *loop,
                    uint64_t cause);

/* Returns 0 once the thread has no more to run. */
int kfe_share_next(struct kfe_share *share);

/* The device has not taken those iterations. Returns 0 if the thread must run
 * them itself. */
int kfe_share_decline(struct kfe_share *share);

/* Returns 0 if the thread is to leave the loop to libomp after all. */
int kfe_share_end(struct kfe_share *share);

/* The number of tasks that a `taskloop` should have, or 0 for its own. */
uint64_t kfe_task_count(uint64_t iterations, uint64_t work_each);

#ifdef __cplusplus
}
#endif

#endif /* KFE_SHARE_H */
