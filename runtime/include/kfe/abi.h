/* The interface between code that KFE generates and libkfe. Programs do not
 * call it themselves. Every field is 8 bytes wide, so no struct has padding. */

#ifndef KFE_ABI_H
#define KFE_ABI_H

#include "kfe/packing.h"
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { KFE_ABI_VERSION = 2, KFE_MAX_LEVELS = 3 };

/* ---- Kernels: written by kfe-embed ---- */

/* Each work-item's copy of an extent starts a cache line. */
enum { KFE_COPY_ALIGNMENT = 64 };

/* In the CPU shape, a core has at most this many work-items. They are
 * neighbours. */
enum { KFE_ITEMS_PER_CORE = 4 };

/* In the GPU shape, this many work-items interleave their scratch memory. */
enum { KFE_INTERLEAVED_ITEMS = 32 };

enum { KFE_MAX_NARROW_COUNT = 1 << 30 };

/* The most that an iteration can have of private memory. */
enum { KFE_MAX_PRIVATE_BYTES = 64 << 20 };

enum kfe_parameter_kind {
  KFE_PARAM_BUFFER,       /* global pointer: the buffer of array `index` */
  KFE_PARAM_OFFSET,       /* long: bytes from that buffer to the array's base */
  KFE_PARAM_SCALAR,       /* the first `size` bytes of scalar slot `index` */
  KFE_PARAM_COUNT,        /* long: iterations of level `index` */
  KFE_PARAM_FIRST,        /* long: level 0 runs [first, first + count) */
  KFE_PARAM_BLOCK,        /* global pointer: all scalar slots, then each
                             array's offset; for loops with many live-ins */
  KFE_PARAM_PARTIALS,     /* global pointer: one state per work-group */
  KFE_PARAM_SCRATCH,      /* global pointer: `size` bytes per work-item */
  KFE_PARAM_COPIES,       /* global pointer: for each work-item of the first
                             kernel, room for the extent of array `index` */
  KFE_PARAM_COPY_COUNT,   /* long: the work-items of the first kernel */
  KFE_PARAM_EXTENT_BEGIN, /* long: bytes from array `index`'s base to the first
                             byte that the launch may touch */
  KFE_PARAM_EXTENT_BYTES, /* long: the length of that extent */
  KFE_PARAM_REAL,         /* as KFE_PARAM_SCALAR, but a float or double */
  KFE_PARAM_ARRAYS,       /* global pointer: for each work-item, `size` arrays
                             of as many bytes as scalar slot `index` says */
  KFE_PARAM_GROUP_SIZE,   /* long: the int in scalar slot `index`, which is the
                             size for dimension 0 of a work-group */
  KFE_PARAM_CLAIMS,       /* global pointer: which work-items have been taken */
  KFE_PARAM_LAUNCH,       /* long: what marks them as taken in this launch */
  KFE_PARAM_CARRIED       /* global pointer: `size` bytes for each iteration of
                             the first `index` levels, from kernel to kernel */
};

struct kfe_parameter {
  uint64_t kind, index, size;
};

/* Kernels stride over their work, so every launch geometry is correct. */
struct kfe_kernel {
  const char *name;
  const struct kfe_parameter *parameters;
  uint64_t parameter_count;
  /* The level that each NDRange dimension covers, or -1. With -1 in all, the
   * NDRange is one-dimensional and the kernel shares out the work itself. */
  int64_t level_of_dimension[KFE_MAX_LEVELS];
  /* Per level, the iterations that a work-item takes at a time. */
  uint64_t tile[KFE_MAX_LEVELS];
  /* The largest work-group that the kernel has local memory for, or 0. */
  uint64_t max_group_size;
  /* Per dimension, the work-group size to use if the device allows, else a
   * smaller one; or 0 for any. */
  uint64_t group[KFE_MAX_LEVELS];
  /* Whether SCRATCH, ARRAYS and COPIES are for each work-group, and not for
   * each work-item. */
  uint64_t has_group_memory;
  /* Null, or fills in the counts of the levels that the kernel has made of
   * inner loops. KFE_NOT_PARALLEL says that the kernel must not run. */
  void (*count_levels)(const uint64_t *scalars, uint64_t *counts);
  /* If not 0, a later variant is faster for launches with this many iterations
   * or more for each compute unit. */
  uint64_t max_iterations_per_unit;
  /* Likewise for launches whose COPIES come to at most this many bytes. */
  uint64_t few_copy_bytes;
};

#define KFE_NOT_PARALLEL UINT64_MAX

enum kfe_variant_flags {
  KFE_VARIANT_GPU = 1 << 0,      /* the GPU shape, else the CPU shape */
  KFE_VARIANT_DISJOINT = 1 << 1, /* no written array may overlap another */
  KFE_VARIANT_FP64 = 1 << 2,
  KFE_VARIANT_ATOMICS64 = 1 << 3,
  KFE_VARIANT_LONG_CHUNKS = 1 << 4, /* best with few work-groups */
  /* How it should compare with the host's own code on the same cores. */
  KFE_VARIANT_MAY_LOSE = 1 << 5,   /* it may be far slower */
  KFE_VARIANT_FASTER = 1 << 6,     /* it has lanes, or avoids atomics */
  KFE_VARIANT_FAR_FASTER = 1 << 7, /* it has good lanes; the host has none */
  /* It has barriers under any control flow, as a team has. */
  KFE_VARIANT_TEAMS = 1 << 8,
  /* Its program may well flush subnormal numbers to zero. */
  KFE_VARIANT_FAST_MATH = 1 << 9,
  /* It has `pow` in lanes, which beats the C library's only in wide vectors. */
  KFE_VARIANT_POWERS = 1 << 10,
  /* It updates its atomic counter once for many iterations. */
  KFE_VARIANT_RESERVES = 1 << 11,
  /* A write may meet another array's access only if the two coincide, as
   * KFE_ACCESS_MAY_COINCIDE describes. */
  KFE_VARIANT_POINTWISE = 1 << 12
};

/* One way to run a loop: an OpenCL program whose kernels run in order. */
struct kfe_variant {
  const struct kfe_bundle *bundle;
  uint64_t place_in_bundle, source_bytes;
  const struct kfe_kernel *kernels;
  uint64_t kernel_count;
  uint64_t flags;
  uint64_t max_copy_bytes; /* limit on KFE_PARAM_EXTENT_BYTES, or 0 */
  /* If not 0, it has 32-bit indices. No access may be more bytes than this from
   * its array's base, and no level have over KFE_MAX_NARROW_COUNT iterations.
   */
  uint64_t max_reach;
};

struct kfe_program {
  const char *refusal;                /* why there are no variants, or null */
  const struct kfe_variant *variants; /* best first */
  uint64_t variant_count;
};

/* ---- Loops: written by kfe-extract ---- */

enum kfe_array_flags {
  /* Shares one buffer with the other pooled arrays. */
  KFE_ARRAY_POOLED = 1 << 0,
  /* All memory that is reached through pointers loaded in the loop. Its base
   * is the start of the pool's buffer, and its extent comes from spans. */
  KFE_ARRAY_POOL = 1 << 1,
  /* Filled by the runtime: a count, then for each merged span, in rising order,
   * its first host address and what to add to a host address in it to get an
   * offset into the pool. All are 64-bit integers. */
  KFE_ARRAY_POOL_TABLE = 1 << 2,
  /* Only the launcher touches it; no kernel takes it. */
  KFE_ARRAY_HOST_ONLY = 1 << 3
};

/* A pointer that the loop's addresses derive from. */
struct kfe_array {
  const char *name;
  uint64_t flags;
};

enum kfe_access_flags {
  KFE_ACCESS_READ = 1 << 0,
  KFE_ACCESS_WRITE = 1 << 1,
  /* An atomic update or part of a section reduction: iterations may share. */
  KFE_ACCESS_SHARED = 1 << 2,
  /* [begin, end) holds every byte that it touches. Without this flag only the
   * inspector can tell. */
  KFE_ACCESS_BOUNDED = 1 << 3,
  /* All of [begin, end) lies in the user's object. Without this flag, some or
   * all of it may be unmapped or another object's. */
  KFE_ACCESS_INSIDE = 1 << 4,
  /* Its addresses are among origin + sum(stride * k), 0 <= k < count. */
  KFE_ACCESS_AFFINE = 1 << 5,
  /* With AFFINE: it touches every one of those addresses. */
  KFE_ACCESS_CERTAIN = 1 << 6,
  /* The launcher does it on the host: a read before the launch, or the write of
   * a scalar's final value after it. */
  KFE_ACCESS_ON_HOST = 1 << 7,
  /* The inspector finds its exact bounds. */
  KFE_ACCESS_INSPECTED = 1 << 8,
  /* The inspector reads this memory to find other addresses. */
  KFE_ACCESS_ADDRESS_INPUT = 1 << 9,
  /* From an `out` clause: the loop writes all of [begin, end), and reads none
   * of it first. It is no access of its own. */
  KFE_ACCESS_OVERWRITES = 1 << 10,
  /* With INSPECTED: the inspector ignores a guard, so its bounds are not
     INSIDE. */
  KFE_ACCESS_SPECULATED = 1 << 11,
  /* With ADDRESS_INPUT: what it reads only goes into the inspector's results,
   * so stale values cannot lead the inspector astray. */
  KFE_ACCESS_LEAF_INPUT = 1 << 12,
  /* A write whose subscript has fewer values than the loop has iterations. */
  KFE_ACCESS_MAY_COLLIDE = 1 << 13,
  /* With ON_HOST: each iteration has its own copy of [begin, end). It is no
   * access of its own. */
  KFE_ACCESS_PRIVATE = 1 << 14,
  /* Where it falls in such a range, it goes to the copy. No other access may
   * fall there. */
  KFE_ACCESS_KNOWS_PRIVATE = 1 << 15,
  /* Its size is a power of two, and its addresses are multiples of that. */
  KFE_ACCESS_ALIGNED = 1 << 16,
  /* Its array's only access. It has the subscript of the loop's only write, and
   * an axis for each loop around it, and is read only for that write. The two
   * count as disjoint if they coincide and repeat no element. */
  KFE_ACCESS_IN_PLACE = 1 << 17,
  /* Its axes are the loops around it, outermost first. Two such accesses
   * coincide if they have the same origin, size and axes, and repeat no
   * element.
   */
  KFE_ACCESS_MAY_COINCIDE = 1 << 18
};

struct kfe_axis {
  int64_t stride; /* bytes */
  uint64_t count;
};

/* One load, store or atomic update of the loop's body, at one launch. With
 * BOUNDED, end <= begin means that it never happens. */
struct kfe_access {
  uint64_t array, flags, size;
  uint64_t begin, end, origin; /* host addresses */
  /* With AFFINE: one axis per parallel level, then any for inner loops. */
  const struct kfe_axis *axes;
  uint64_t axis_count;
};

struct kfe_check;
struct kfe_launch;
struct kfe_spans;

struct kfe_range {
  uint64_t begin, end;
};

enum kfe_loop_flags {
  /* It is OpenMP's, so a host run uses libomp's threads. */
  KFE_LOOP_THREADED = 1 << 0,
  /* It has floating-point arithmetic. */
  KFE_LOOP_COMPUTES_REALS = 1 << 1,
  /* The compiler's flags leave open whether subnormal numbers are flushed. */
  KFE_LOOP_FAST_MATH = 1 << 2,
  /* A NaN can replace one of its minima or maxima, and the result must be that
   * of the sequential order. */
  KFE_LOOP_TAKES_NAN = 1 << 3,
  /* Nobody has asserted that its iterations are independent. */
  KFE_LOOP_NEEDS_PROOF = 1 << 4,
  KFE_LOOP_HAS_ATOMICS = 1 << 5,
  /* Its last order flag says that a check has failed, which only a run on the
   * host can report. */
  KFE_LOOP_HAS_CHECKS = 1 << 6,
  /* That run may end early, and the program then see how far it has come. */
  KFE_LOOP_MAY_STOP = 1 << 7,
  /* It is in an OpenMP `target` region, or in an OpenACC construct. */
  KFE_LOOP_TARGET = 1 << 8,
  /* A device whose arithmetic is IEEE 754's gives the same bits as the host,
   * apart from the order of atomic updates. */
  KFE_LOOP_EXACT = 1 << 9,
  /* Nobody has asked for it to run on a device, so a host run is no failure. */
  KFE_LOOP_TENTATIVE = 1 << 10
};

struct kfe_loop {
  uint64_t abi_version;
  void *runtime_state; /* null at first; libkfe's to use */
  const char *file;
  uint64_t line;
  const char *name;
  const char *refusal; /* why it was not extracted; if set, the rest is zero */
  const struct kfe_program *program;
  uint64_t levels;
  uint64_t group[KFE_MAX_LEVELS]; /* per level: preferred size, or 0 */
  const struct kfe_array *arrays;
  uint64_t array_count, access_count, scalar_count;
  /* The 8-byte slots of the reduction state, and the function that folds one
   * work-group's state into another. */
  uint64_t state_count;
  void (*combine)(uint64_t *state, const uint64_t *partial);
  /* Null, or runs the address computations of [first, first + count) of level 0
   * on the host. Sets ranges[k] for each INSPECTED access k, and reports the
   * pool's through kfe_span. If k is an address input, but no leaf and not of
   * the pool, ranges[access_count + k] is where it may read. To read elsewhere,
   * the inspector sets that range's end to 0 and returns. */
  void (*inspect)(const struct kfe_launch *launch, struct kfe_range *ranges,
                  struct kfe_spans *spans, uint64_t first, uint64_t count);
  const uint8_t *inspector_scalars; /* per scalar slot: whether it reads it */
  uint64_t inspector_percent;       /* its work, as a share of the loop's */
  const struct kfe_check *check;    /* null, or see kfe/check.h */
  /* For a fused loop, the loops that it stands for. It runs only if no two
   * iterations can conflict; else kfe_launch returns 0 and does nothing. */
  struct kfe_loop *const *members;
  uint64_t member_count;
  uint64_t flags;
  /* Null, or per state slot: whether a result other than zero in its first byte
   * says that the host must run the loop again, in order. */
  const uint8_t *order_flags;
  /* libkfe's, and zero at first: so many more launches with at most that much
   * work count as below kfe_min_work. */
  uint64_t skip_count, skip_work;
  /* Its outputs end in a kfe_launch; see kfe/formula.h. */
  const uint8_t *formula;
  /* If not null, the fields that forEachPackedField lists hold offsets into it,
   * until libkfe has set pack_state. */
  struct kfe_pack *pack;
  uint64_t pack_state;
};

/* What an `in`, `out` or `inout` clause states. Only KFE_CHECK reads it. */
struct kfe_section {
  uint64_t array, is_out;
  uint64_t begin, bytes;
};

struct kfe_launch {
  uint64_t counts[KFE_MAX_LEVELS]; /* outermost first; none is zero */
  uint64_t work;                   /* estimated scalar operations in all */
  const uint64_t *bases;           /* each array's host address */
  const struct kfe_access *accesses;
  /* The first state_count slots are the state that every work-item starts
   * from. Folding that state into another changes nothing. */
  const uint64_t *scalars;
  uint64_t *state; /* each work-group's final state is folded into this */
  const struct kfe_section *sections;
  uint64_t section_count;
};

enum kfe_host_cause {
  KFE_HOST_REFUSED, /* the compiler has warned of kfe_loop.refusal */
  KFE_HOST_IF_FALSE,
  KFE_HOST_EMPTY,
  KFE_HOST_UNCOUNTED,   /* at this launch the counter wraps or never ends */
  KFE_HOST_HANDED_OVER, /* see kfe_hand_over */
  KFE_HOST_UNFORESEEN,  /* as REFUSED, but the compiler has not warned */
  KFE_HOST_ROUNDING,    /* see kfe_rounds_as_devices */
  KFE_HOST_IN_ORDER,    /* OpenMP promises an order that the loop can observe */
  KFE_HOST_CHECK_FAILS, /* it is about to complain, throw or end the program */
  KFE_HOST_THREADS_DIFFER, /* see KFE_SHARE_ONLY_WHOLE */
  KFE_HOST_UNPROVEN,  /* the compiler's proof does not hold for these sizes */
  KFE_HOST_NO_BUFFER, /* there is no room for what its stages pass on */
  KFE_HOST_NO_TOTALS  /* the launch that totals its blocks has been declined */
};

/* Host memory in which the stages of a loop pass values on, or null. */
void *kfe_allocate_buffer(uint64_t bytes);
void kfe_free_buffer(void *buffer, uint64_t bytes);

/* The inputs are those of the loop's formula. Returns 1 if the device takes the
 * loop. Its writes may then be pending until kfe_sync, but `state` is final.
 * Returns 0 if the caller must run the loop; host memory is then current, and
 * the host may write any of it. */
int kfe_launch(struct kfe_loop *loop, const uint64_t *inputs);

/* Calls `handler`, which ends the program because a check has failed. So does
 * an exception that leaves it. */
void kfe_fail(void (*handler)(const uint64_t *), const uint64_t *inputs);

/* Whether this thread rounds to nearest, with no floating-point trap enabled.
 */
int kfe_rounds_as_devices(void);

/* The caller is about to run the loop itself; as when kfe_launch returns 0. */
void kfe_run_on_host(struct kfe_loop *loop, uint64_t cause);

/* Unless kfe_is_timing is zero: a run on the host has ended. Null stands for
 * the loop that this thread began last. */
void kfe_end_host_run(struct kfe_loop *loop);
extern uint64_t kfe_is_timing;

/* A launch whose work is below this may run on the host without a call to
 * libkfe. It is zero whenever libkfe needs to see every launch. */
extern uint64_t kfe_min_work;
/* That threshold is this many times higher for a loop that has threads. */
enum { KFE_THREADED_FACTOR = 8 };

/* Generated code sets this to 1 when it starts an OpenMP parallel region. */
extern uint64_t kfe_has_forked;

/* A point just before a loop in an imported OpenMP region. */
struct kfe_handover {
  struct kfe_loop *const *loops; /* the region's */
  uint64_t loop_count;
  uint64_t large_launches, idle_visits,
      largest_count; /* zero at first; libkfe's */
};

/* Whether libomp should run the rest of the region, starting with a loop of
 * `count` iterations. */
int kfe_hand_over(struct kfe_handover *point, uint64_t count);

/* Access `access` touches [begin, end) through the loaded pointer `base`. */
void kfe_span(struct kfe_spans *spans, uint64_t access, uint64_t base,
              uint64_t begin, uint64_t end);

/* Whether this inspection is known to have met `key` before. Its first word
 * names a loop, is not zero, and decides how many words there are. */
enum { KFE_KEY_WORDS = 8 };
int kfe_seen(struct kfe_spans *spans, const uint64_t *key, uint64_t words);

/* Reads the current value of memory, wherever it lives. kfe_peek is for reads
 * that the loop may never make: it gives zeros where memory is unreadable. */
void kfe_load(void *to, const void *from, uint64_t size);
void kfe_peek(void *to, const void *from, uint64_t size);

/* Writes memory, wherever it lives. */
void kfe_store(void *to, const void *from, uint64_t size);

/* ---- Transfers: called where kfe-place-transfers decides ---- */

/* Ends this thread's launches: the host may then read or write any memory
 * outside `data` regions. */
void kfe_sync(void);

#ifdef __cplusplus
}

/* Calls `visit` with each field that points to constants. */
template <typename Visitor> void forEachPackedField(Visitor visit) {
  [&](auto... fields) {
    (visit(fields), ...);
  }(&kfe_loop::file, &kfe_loop::name, &kfe_loop::refusal, &kfe_loop::program,
    &kfe_loop::arrays, &kfe_loop::inspector_scalars, &kfe_loop::check,
    &kfe_loop::members, &kfe_loop::order_flags, &kfe_loop::formula);
}
#endif

#endif /* KFE_ABI_H */
