// For KFE_CHECK: finds host writes in a data region with no `update device`.

#ifndef KFE_RUNTIME_MEMORY_STALEWRITES_H
#define KFE_RUNTIME_MEMORY_STALEWRITES_H

#include "runtime/memory/PresentTable.h"
#include "runtime/support/Settings.h"

namespace kfe::runtime {

/// Keeps a copy of what the host's memory should hold for each present section,
/// and compares the two.
class StaleWrites {
public:
  /// If \p S asks for checks, results that come back are accepted as they
  /// arrive.
  StaleWrites(PresentTable &Present, const Settings &S);

  /// Takes what the host now holds in \p Bytes as legitimate.
  void accept(const RangeSet &Bytes);
  /// Also accepts whatever the host writes to \p Bytes before the next
  /// verify().
  void expect(const RangeSet &Bytes) { Expected |= Bytes & Present.ranges(); }
  /// Fills \p Bytes, whose values are only on the device, with a pattern. A
  /// host write then shows even if it stores what the host's copy last held.
  static void poison(const RangeSet &Bytes);
  void drop(Range Ended);

  /// Throws FatalError if the host has changed any of \p Bytes. \p Where and
  /// \p User say who is about to depend on them.
  void verify(const RangeSet &Bytes, const std::string &Where,
              const char *User);

private:
  template <typename Visitor>
  void forEachPart(const RangeSet &Bytes, Visitor Visit);

  const PresentTable &Present;
  std::map<uint64_t, std::string> Copies;
  RangeSet Expected;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_MEMORY_STALEWRITES_H
