/* The calls to libkfe that kfe-place-transfers adds, besides kfe_sync. */

#ifndef KFE_TRANSFERS_H
#define KFE_TRANSFERS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum kfe_touch_kind {
  KFE_TOUCH_READ,
  KFE_TOUCH_WRITE,    /* may read or write any of it */
  KFE_TOUCH_OVERWRITE /* its current contents will never be read */
};

/* While this is zero, no thread needs kfe_sync or kfe_touch. */
extern uint64_t kfe_is_resident;

/* Like kfe_sync, for one range, which need not be mapped. The range of all
 * addresses also waits for every launch. */
void kfe_touch(const void *begin, uint64_t size, uint64_t kind);

/* Like kfe_sync if writing to a standard stream may run the program's own code
 * or touch its memory. */
void kfe_before_output(void);

/* Generated code sets this to 1 when it has mapped memory. */
extern uint64_t kfe_has_mapped;

enum kfe_data_action {
  KFE_DATA_ENTER,
  KFE_DATA_EXIT,
  KFE_DATA_UPDATE_HOST,
  KFE_DATA_UPDATE_DEVICE
};

enum kfe_direction { KFE_IN, KFE_OUT, KFE_INOUT, KFE_SCRATCH };

/* One section of a `data`, `enter`, `exit` or `update` directive. */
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

/* The number of sections in the present table. While this and kfe_is_resident
 * are zero, no thread needs kfe_release. */
extern uint64_t kfe_stay_count;

#ifdef __cplusplus
}
#endif

#endif /* KFE_TRANSFERS_H */
