#include "runtime/process/MPI.h"
#include <dlfcn.h>
#include <optional>

using namespace kfe::runtime;

namespace {
struct Extent {
  int64_t Lower, Bytes;
};

/// MPI_Type_get_extent or its kin, in both languages. A handle of C's is an int
/// or a pointer, and is passed in a register either way.
class Query {
public:
  Query(const char *InC, const char *InFortran)
      : C(reinterpret_cast<decltype(C)>(dlsym(RTLD_DEFAULT, InC))),
        Fortran(reinterpret_cast<decltype(Fortran)>(
            dlsym(RTLD_DEFAULT, InFortran))) {}

  std::optional<Extent> of(uint64_t Type, bool IsFortran) const {
    Extent Answer;
    int Handle = int(Type), Error = 1;
    if (IsFortran && Fortran)
      Fortran(&Handle, &Answer.Lower, &Answer.Bytes, &Error);
    else if (!IsFortran && C)
      Error = C(Type, &Answer.Lower, &Answer.Bytes);
    return Error ? std::nullopt : std::optional(Answer);
  }

private:
  int (*C)(uint64_t, int64_t *, int64_t *);
  void (*Fortran)(int *, int64_t *, int64_t *, int *);
};
} // namespace

Range kfe::runtime::messageBytes(const void *Buffer, int64_t Count,
                                 uint64_t Type, bool IsFortran) {
  static const Query Step("PMPI_Type_get_extent", "pmpi_type_get_extent_"),
      Data("PMPI_Type_get_true_extent", "pmpi_type_get_true_extent_");
  if (Count <= 0)
    return {};
  const std::optional<Extent> Apart = Step.of(Type, IsFortran),
                              Each = Data.of(Type, IsFortran);
  // Addresses in a type are relative to MPI_BOTTOM, which in Fortran is a
  // variable.
  constexpr int64_t MaxOffset = int64_t(1) << 20;
  if (!Apart || !Each || (IsFortran && std::abs(Each->Lower) > MaxOffset))
    return Range::everything();
  const uint64_t Begin = reinterpret_cast<uint64_t>(Buffer) + Each->Lower;
  const Range First = {Begin, Begin + Each->Bytes};
  return First.hull(First.shifted((Count - 1) * Apart->Bytes));
}
