// Every transformation, by name.

#ifndef KFE_PASS_SCHEDULE_CATALOGUE_H
#define KFE_PASS_SCHEDULE_CATALOGUE_H

#include "pass/schedule/transform/Transformation.h"

namespace kfe::schedule {

struct CatalogueEntry {
  const Transformation &Kind;
  /// What `opt` runs it for.
  const Target &Device = CPUTarget;
};

llvm::ArrayRef<CatalogueEntry> catalogue();

/// Returns null if there is none of that name.
const CatalogueEntry *findTransformation(llvm::StringRef Name);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_CATALOGUE_H
