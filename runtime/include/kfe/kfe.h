/* What tools and programs may call in libkfe. */

#ifndef KFE_KFE_H
#define KFE_KFE_H

#ifdef __cplusplus
extern "C" {
#endif

/* Prints every OpenCL device to standard output, and marks the one that loops
 * would run on. Returns an exit status. */
int kfe_list_devices(void);

#ifdef __cplusplus
}
#endif

#endif /* KFE_KFE_H */
