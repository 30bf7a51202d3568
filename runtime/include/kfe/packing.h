/* How a program holds its kernels and tables in little room. */

#ifndef KFE_PACKING_H
#define KFE_PACKING_H

#include <stdint.h>

/* ---- Kernels: written by kfe-embed ---- */

/* The OpenCL C of several variants, which compresses far better together. A
 * kfe_source for each follows, and then their texts, in shorthand, in one
 * Zstandard frame. */
struct kfe_bundle {
  uint64_t count, stored_bytes;
};

struct kfe_source {
  uint64_t flags, bytes; /* the flags are the variant's */
};

/* The ELF section that has all bundles, each aligned to 8 bytes. */
#define KFE_KERNEL_SECTION "kfe_kernels"

/* Copies of the same code differ in the numbers that end their variables'
 * names. Shorthand makes them alike, which halves the compressed size. It is
 * ASCII and these codes. They use a list of names, in which the latest comes
 * first. */
enum kfe_shorthand {
  /* The word before is a new name. */
  KFE_NEW_NAME = 1,
  /* So it is, with a number added: one more than the latest that a new name had
   * after this word, or else 2. */
  KFE_NEXT_NAME = 2,
  /* The name at place `code - KFE_KNOWN_NAME`, which moves to the front. */
  KFE_KNOWN_NAME = 0x80,
  /* The next such code counts from KFE_FAR_PLACES further on. */
  KFE_FAR_NAME = 0xff,
  KFE_FAR_PLACES = KFE_FAR_NAME - KFE_KNOWN_NAME
};

/* ---- Tables: written by kfe-pack ---- */

enum kfe_slot_kind {
  KFE_SLOT_DATA,
  KFE_SLOT_INTERNAL, /* a pointer: so many bytes from this slot */
  KFE_SLOT_EXTERNAL  /* a pointer: the one with this index in `externals` */
};

/* The constants that a module's loops point to. */
struct kfe_pack {
  /* One Zstandard frame: the 8-byte slots, then a byte with each one's kind. */
  const uint8_t *stored;
  uint64_t stored_bytes, slot_count;
  const void *const *externals;
  uint64_t runtime_state[2]; /* zero at first; libkfe's to use */
};

#endif /* KFE_PACKING_H */
