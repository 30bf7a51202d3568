// The device's own copies of host memory, keyed by host address.

#ifndef KFE_RUNTIME_MEMORY_MIRRORS_H
#define KFE_RUNTIME_MEMORY_MIRRORS_H

#include "runtime/memory/Exposure.h"
#include "runtime/memory/Mirror.h"
#include "runtime/memory/PresentTable.h"
#include <map>

namespace kfe::runtime {

/// No two mirrors cover the same byte, and together they fit the device.
class Mirrors {
public:
  Mirrors(Device &Target, PresentTable &Present)
      : Target(Target), Present(Present) {}

  bool fits(const Layout &L) const;
  /// Gives each range of \p L a mirror, merging and evicting others as needed.
  /// The layout must fit.
  void place(const Layout &L);
  Mirror &at(uint64_t Address) const;

  /// These act on the mirrors of the last place().
  void prepare(const Traffic &T, LoopRecord &For);
  void commit(const Traffic &T, LoopRecord &For);

  void writeBack(const RangeSet &Host);
  /// Writes back and drops every mirror.
  void evictAll();
  /// Drops the device's copy of \p Host, and mirrors that lie wholly in it.
  void forget(const RangeSet &Host);

  /// Keeps the copies of \p Host while unseen code runs.
  void expose(const RangeSet &Host);
  const RangeSet &exposed() const { return Exposed.bytes(); }
  /// Lets the results in \p Host win over whatever that code has written.
  void claim(const RangeSet &Host);

  bool empty() const { return All.empty(); }
  bool hasResultsIn(const RangeSet &Host) const;
  RangeSet resultsIn(const RangeSet &Host) const;
  RangeSet sureResultsIn(const RangeSet &Host) const;

  /// What the host has zeroed, and nothing has written since.
  RangeSet Zeroed;

private:
  std::vector<Mirror *> meeting(const RangeSet &Host) const;
  bool tryPlace(const Layout &L, bool WholeSections);
  bool tryPlace(const RangeSet &Group, bool WholeSections);
  void writeBack(Mirror &From, const RangeSet &Host);
  void evict(Mirror &Victim);
  void remove(Mirror &Victim);

  Device &Target;
  PresentTable &Present;
  Exposure Exposed;
  std::map<const Mirror *, std::unique_ptr<Mirror>> All;
  struct Entry {
    uint64_t Begin;
    Mirror *Owner;
  };
  /// Every covered range, by its end.
  std::map<uint64_t, Entry> Index;
  std::vector<Mirror *> InUse;
  uint64_t Bytes = 0, Launches = 0;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_MEMORY_MIRRORS_H
