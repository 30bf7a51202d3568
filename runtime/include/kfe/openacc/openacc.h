/* OpenACC's run-time routines. There is one device, which shares the host's
 * addresses, and one queue, which keeps the program's order. */

#ifndef KFE_OPENACC_H
#define KFE_OPENACC_H

/* Many of the parameters have no use here. */
#pragma GCC system_header

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* KFE can see into these, so a call leaves data on the device. */
#define KFE_INLINE static __inline__ __attribute__((unused))

/* ---- Devices ---- */

/* All the types after acc_device_host stand for KFE's device. */
typedef enum acc_device_t {
  acc_device_none,
  acc_device_host,
  acc_device_default,
  acc_device_current,
  acc_device_not_host,
  acc_device_opencl,
  acc_device_nvidia,
  acc_device_radeon
} acc_device_t;

typedef enum acc_device_property_t {
  acc_property_memory = 1,
  acc_property_free_memory,
  acc_property_shared_memory_support,
  acc_property_name,
  acc_property_vendor,
  acc_property_driver
} acc_device_property_t;

int acc_get_num_devices(acc_device_t type);
acc_device_t acc_get_device_type(void);
void acc_set_device_type(acc_device_t type);
int acc_get_device_num(acc_device_t type);
void acc_set_device_num(int number, acc_device_t type);
size_t acc_get_property(int number, acc_device_t type,
                        acc_device_property_t property);
const char *acc_get_property_string(int number, acc_device_t type,
                                    acc_device_property_t property);

KFE_INLINE void acc_init(acc_device_t type) {}
KFE_INLINE void acc_init_device(int number, acc_device_t type) {}
KFE_INLINE void acc_shutdown(acc_device_t type) {}
KFE_INLINE void acc_shutdown_device(int number, acc_device_t type) {}

KFE_INLINE int acc_on_device(acc_device_t type) {
  return type == acc_device_host;
}
/* What that becomes inside a compute construct. */
KFE_INLINE int kfe_acc_on_device(acc_device_t type) {
  return type > acc_device_host;
}

/* ---- Queues ---- */

enum { acc_async_noval = -1, acc_async_sync = -2, acc_async_default = -3 };

int acc_get_default_async(void);
void acc_set_default_async(int queue);

KFE_INLINE int acc_async_test(int queue) { return 1; }
KFE_INLINE int acc_async_test_device(int queue, int number) { return 1; }
KFE_INLINE int acc_async_test_all(void) { return 1; }
KFE_INLINE int acc_async_test_all_device(int number) { return 1; }
KFE_INLINE void acc_wait(int queue) {}
KFE_INLINE void acc_wait_device(int queue, int number) {}
KFE_INLINE void acc_wait_async(int awaited, int queue) {}
KFE_INLINE void acc_wait_device_async(int awaited, int queue, int number) {}
KFE_INLINE void acc_wait_all(void) {}
KFE_INLINE void acc_wait_all_device(int number) {}
KFE_INLINE void acc_wait_all_async(int queue) {}
KFE_INLINE void acc_wait_all_device_async(int queue, int number) {}
KFE_INLINE int acc_wait_any(int count, int queues[]) {
  int first = 0;
  while (first < count && queues[first] == acc_async_sync)
    first++;
  return first < count ? first : -1;
}
#define acc_async_wait acc_wait
#define acc_async_wait_all acc_wait_all

/* ---- Data ---- */

void *acc_malloc(size_t bytes);
void acc_free(void *device);
void *acc_copyin(void *host, size_t bytes);
void acc_copyout(void *host, size_t bytes);
void acc_copyout_finalize(void *host, size_t bytes);
void acc_delete(void *host, size_t bytes);
void acc_delete_finalize(void *host, size_t bytes);
void acc_update_device(void *host, size_t bytes);
void acc_update_self(void *host, size_t bytes);
void acc_memcpy_device(void *to, void *from, size_t bytes);

/* Copies are lazy, so these need no code of their own. */
#define acc_create acc_copyin
#define acc_pcopyin acc_copyin
#define acc_pcreate acc_copyin
#define acc_present_or_copyin acc_copyin
#define acc_present_or_create acc_copyin
#define acc_memcpy_to_device acc_memcpy_device
#define acc_memcpy_from_device acc_memcpy_device

#define KFE_ASYNC(name)                                                        \
  KFE_INLINE void name##_async(void *host, size_t bytes, int queue) {          \
    name(host, bytes);                                                         \
  }
KFE_ASYNC(acc_copyin)
KFE_ASYNC(acc_create)
KFE_ASYNC(acc_copyout)
KFE_ASYNC(acc_copyout_finalize)
KFE_ASYNC(acc_delete)
KFE_ASYNC(acc_delete_finalize)
KFE_ASYNC(acc_update_device)
KFE_ASYNC(acc_update_self)

KFE_INLINE void acc_memcpy_device_async(void *to, void *from, size_t bytes,
                                        int queue) {
  acc_memcpy_device(to, from, bytes);
}
KFE_INLINE void acc_memcpy_d2d(void *to, void *from, size_t bytes,
                               int to_number, int from_number) {
  acc_memcpy_device(to, from, bytes);
}
#define acc_memcpy_to_device_async acc_memcpy_device_async
#define acc_memcpy_from_device_async acc_memcpy_device_async

KFE_INLINE int acc_is_present(void *host, size_t bytes) { return 1; }
KFE_INLINE void *acc_deviceptr(void *host) { return host; }
KFE_INLINE void *acc_hostptr(void *device) { return device; }
KFE_INLINE void acc_attach(void *pointer) {}
KFE_INLINE void acc_attach_async(void *pointer, int queue) {}
#define acc_detach acc_attach
#define acc_detach_finalize acc_attach
#define acc_detach_async acc_attach_async
#define acc_detach_finalize_async acc_attach_async

#define KFE_NEEDS_TWO_ADDRESSES                                                \
  __attribute__((unavailable("KFE's device has the host's addresses; use "     \
                             "acc_create and acc_delete")))
void acc_map_data(void *host, void *device,
                  size_t bytes) KFE_NEEDS_TWO_ADDRESSES;
void acc_unmap_data(void *host) KFE_NEEDS_TWO_ADDRESSES;

#undef KFE_INLINE
#undef KFE_ASYNC
#undef KFE_NEEDS_TWO_ADDRESSES

#ifdef __cplusplus
}
#endif

#endif /* KFE_OPENACC_H */
