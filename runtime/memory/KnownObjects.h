// What the program has told libkfe of its arrays, apart from data regions.

#ifndef KFE_RUNTIME_MEMORY_KNOWNOBJECTS_H
#define KFE_RUNTIME_MEMORY_KNOWNOBJECTS_H

#include "kfe/abi.h"
#include "runtime/memory/SectionTable.h"

namespace kfe::runtime {

struct KnownObjects {
  /// The launch's accesses. One that has no bounds gets those of its object, if
  /// that is known, which spares an inspection. A block that is not mapped must
  /// have at most \p MaxBytes.
  std::vector<kfe_access> bound(const kfe_loop &Loop,
                                const struct kfe_launch &Launch,
                                uint64_t MaxBytes) const;

  /// The sections of OpenMP's `map` clauses.
  SectionTable Mapped;

  struct Block {
    Range Bytes;
    bool IsOnHeap;
  };
  /// By their starts, the blocks that unseen code cannot reach.
  std::map<uint64_t, Block> Hidden;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_MEMORY_KNOWNOBJECTS_H
