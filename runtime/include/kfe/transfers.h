/* The calls to libkfe that kfe-place-transfers adds, besides kfe_sync. */

#ifndef KFE_TRANSFERS_H
#define KFE_TRANSFERS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum kfe_touch_kind {
  KFE_TOUCH_READ,
  KFE_TOUCH_WRITE,     /* may read or write any of it */
  KFE_TOUCH_OVERWRITE, /* its current contents will never be read */
  KFE_TOUCH_CLEAR      /* the same, and all of it is about to be zero */
};

/* While this is zero, no thread needs kfe_sync or kfe_touch. */
extern uint64_t kfe_is_resident;

enum kfe_fetch_cause {
  KFE_FETCH_ACCESS,
  KFE_FETCH_LOOP,
  KFE_FETCH_CALL,
  KFE_FETCH_RETURN,
  KFE_FETCH_THREADS,
  KFE_FETCH_LAUNCH,
  KFE_FETCH_INSPECTION,
  KFE_FETCH_PROOF,
  KFE_FETCH_DIRECTIVE
};

/* For the profile: where this thread's next call of libkfe comes from. */
void kfe_note_site(const char *file, uint64_t line, uint64_t cause);

/* Like kfe_sync, for one range, which need not be readable. */
void kfe_touch(const void *begin, uint64_t size, uint64_t kind);

/* The allocator has returned a block that has no contents yet. */
void kfe_new_block(const void *begin, uint64_t size);

/* Like kfe_sync, but OpenMP's mapped sections may stay on the device. So may
 * hidden blocks, if the caller goes on telling what it touches. */
void kfe_leave(uint64_t keeps_hidden);

/* Only code that tells what it touches can reach this block, until it is freed.
 */
void kfe_hide(const void *block, uint64_t size, uint64_t is_on_heap);
void kfe_unhide(const void *block);

/* Waits for every launch, so that a clock times it. */
void kfe_finish(void);

/* ---- Calls to libraries ---- */

/* Like kfe_sync if I/O or a message could show a launch's memory. */
void kfe_before_exchange(void);

/* The same, and also if the stream may run the program's own code or touch its
 * memory. It is stdout, a FILE, or libstdc++'s std::ostream. */
void kfe_before_output(void);
void kfe_before_stream(void *file);
void kfe_before_ostream(const void *stream);

/* Like kfe_sync in an OpenMP team. */
void kfe_before_taskwait(void);

/* Precedes a barrier, and goes on both sides of a parallel region whose threads
 * tell what they touch. Like kfe_sync, unless they can share what is on the
 * device. */
void kfe_meet_team(void);

/* Touches a string, which need not be readable or have an end. */
void kfe_touch_text(const char *text);

enum kfe_message_flags { KFE_MESSAGE_RECEIVED = 1, KFE_MESSAGE_FORTRAN = 2 };

/* Touches the buffer of an MPI call. */
void kfe_touch_message(const void *buffer, int64_t count, uint64_t type,
                       uint64_t flags);
/* These follow a call that starts a message, and precede one that may end it.
 */
void kfe_post_request(const void *buffer, int64_t count, uint64_t type,
                      uint64_t flags, const void *request,
                      uint64_t request_bytes);
void kfe_before_completion(const void *requests, int64_t count);

/* ---- Directives, and the life of memory ---- */

/* Generated code sets this to 1 when it has mapped memory. */
extern uint64_t kfe_has_mapped;

enum kfe_data_action {
  KFE_DATA_ENTER,
  KFE_DATA_EXIT,
  KFE_DATA_UPDATE_HOST,
  KFE_DATA_UPDATE_DEVICE,
  /* OpenMP's. When a section is unmapped, KFE_OUT asks for its results, and
   * KFE_SCRATCH gives them up. */
  KFE_DATA_MAP,
  KFE_DATA_UNMAP,
  KFE_DATA_DELETE, /* unmaps all that it meets, whatever the counts */
  KFE_DATA_MAP_FROM,
  KFE_DATA_MAP_TO
};

enum kfe_direction { KFE_IN, KFE_OUT, KFE_INOUT, KFE_SCRATCH };

/* One section of a directive. */
struct kfe_directive {
  uint64_t action, direction;
  const char *name;
  const char *file;
  uint64_t line;
};

/* `base` is the address of the array's element 0. */
void kfe_data(const struct kfe_directive *directive, const void *base,
              const void *begin, uint64_t size);

enum kfe_release_kind {
  KFE_RELEASE_SIZED,   /* `size` is the block's, or 0 if nobody knows */
  KFE_RELEASE_FREE,    /* the C allocator knows the size */
  KFE_RELEASE_REALLOC, /* the same, and the contents still matter */
  KFE_RELEASE_UNMAP    /* `size` is the block's, and the contents matter */
};

/* A block's life is about to end. Its sections leave the present table, and
 * results that are pending in it are dropped. */
void kfe_release(void *block, uint64_t size, uint64_t kind);

/* The number of present and mapped sections. While this and kfe_is_resident
 * are zero, no thread needs kfe_release. */
extern uint64_t kfe_stay_count;

#ifdef __cplusplus
}
#endif

#endif /* KFE_TRANSFERS_H */
