/* The calls that kfe-divert-allocator adds to a program's own `operator new`,
 * `malloc` and their kin, so that those serve neither libkfe nor the driver. */

#ifndef KFE_ALLOCATOR_H
#define KFE_ALLOCATOR_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Returns `count * size` zeroed bytes if libkfe or the driver is asking, and
 * null if the program is. */
void *kfe_allocate(uint64_t count, uint64_t size, uint64_t alignment);

/* As realloc, if `block` is from kfe_allocate or is null. Otherwise, or if
 * kfe_allocate does, it returns null. */
void *kfe_reallocate(void *block, uint64_t size);

/* Frees `block` and returns it if it is from kfe_allocate, else returns null.
 */
void *kfe_deallocate(void *block);

#ifdef __cplusplus
}
#endif

#endif /* KFE_ALLOCATOR_H */
