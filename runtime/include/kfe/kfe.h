/* What tools and programs may call in libkfe. */

#ifndef KFE_KFE_H
#define KFE_KFE_H

#ifdef __cplusplus
extern "C" {
#endif

/* Prints every OpenCL device to standard output, and marks the one that loops
 * would run on. Returns an exit status. */
int kfe_list_devices(void);

/* Builds the kernels of these ELF files for that device, into the cache.
 * Returns an exit status. */
int kfe_prebuild(const char *const *paths, int count);

#ifdef __cplusplus
}
#endif

#endif /* KFE_KFE_H */
