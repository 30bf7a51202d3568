/* Lets libkfe run iterations on the host without changing memory: for
 * KFE_CHECK=1, for proofs, and to sample their work. kfe-add-checks writes the
 * tables and the calls. */

#ifndef KFE_CHECK_H
#define KFE_CHECK_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One load, store or atomic update of an array. */
struct kfe_site {
  uint64_t array;
  uint64_t flags; /* KFE_ACCESS_READ, KFE_ACCESS_WRITE or KFE_ACCESS_SHARED */
  uint64_t size, alignment;
  uint64_t depth; /* the parallel loops around it, inside one iteration */
  uint64_t is_address_input; /* whether what it reads can decide an address or a
                                branch */
  const char *file;
  uint64_t line;
};

/* A site may use any address from `begin`, and before `begin + starts`, without
 * asking. It adds `shift` to it. */
struct kfe_window {
  uint64_t begin, starts, shift;
};

struct kfe_checker;

struct kfe_check {
  const struct kfe_site *sites;
  uint64_t site_count;
  /* Null, or per scalar slot: whether it can decide an address or a branch. */
  const uint8_t *address_scalars;
  /* Runs one iteration, and touches memory only where its site's window or
   * kfe_check_access says. */
  void (*iterate)(struct kfe_checker *checker, const struct kfe_window *windows,
                  const uint64_t *indices, const uint64_t *bases,
                  const uint64_t *scalars, int64_t *budget);
  /* Whether data decides how much work an iteration has. If so, `iterate` takes
   * that work from its budget, and gives up once this is negative. */
  uint64_t counts_work;
};

/* Returns the address to use in place of `address`, or null to abandon the
 * iteration. For a store, `value` holds what it is about to store. */
void *kfe_check_access(struct kfe_checker *checker, uint64_t site,
                       uint64_t address, const void *value);

/* The site is about to touch each of these bytes, in a sequential loop. This
 * may open its window on them. */
void kfe_check_run(struct kfe_checker *checker, uint64_t site, uint64_t begin,
                   uint64_t bytes);

/* An inner parallel loop, `depth` deep, begins the trip with that number. */
void kfe_check_trip(struct kfe_checker *checker, uint64_t depth, uint64_t trip);

#ifdef __cplusplus
}
#endif

#endif /* KFE_CHECK_H */
