#include "runtime/memory/Aliases.h"
#include "kfe/transfers.h"
#include <atomic>
#include <cinttypes>
#include <cstdio>
#include <fstream>
#include <map>
#include <tuple>

using namespace kfe::runtime;

uint64_t kfe_has_mapped = 0;

/// Reading the map takes as long as several launches do, so it is kept.
void Aliases::update(const RangeSet &Used) {
  std::atomic_ref HasMapped(kfe_has_mapped);
  if (!HasMapped.load() && Known.contains(Used))
    return;
  HasMapped = 0;
  std::ifstream Map("/proc/self/maps");
  read(Map);
  // A loose range may include unmapped pages. They must not cause another read
  // at each launch.
  Known |= Used;
}

void Aliases::read(std::istream &Map) {
  struct Mapping {
    Range Bytes;
    uint64_t FileOffset;
    bool IsShared, IsCode;
  };
  std::map<std::tuple<unsigned, unsigned, uint64_t>, std::vector<Mapping>>
      ByFile;
  *this = {};
  for (std::string Line; std::getline(Map, Line);) {
    Range Bytes;
    char Mode[5];
    uint64_t Offset, Inode;
    unsigned Major, Minor;
    // The kernel writes these numbers.
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion)
    if (std::sscanf(Line.c_str(),
                    "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64,
                    &Bytes.Begin, &Bytes.End, Mode, &Offset, &Major, &Minor,
                    &Inode) != 7)
      continue;
    // An inaccessible range is room for later mappings.
    if (Mode[0] == 'r')
      Known |= Bytes;
    if (Major || Minor)
      ByFile[{Major, Minor, Inode}].push_back(
          {Bytes, Offset, Mode[3] == 's', Mode[2] == 'x'});
  }

  for (const auto &[File, Mappings] : ByFile)
    for (const Mapping &Each : Mappings)
      if (Each.IsShared || std::ranges::none_of(Mappings, &Mapping::IsCode))
        Files |= Each.Bytes;

  // A private mapping shows what is written through a shared one.
  for (const auto &[File, Mappings] : ByFile)
    for (const Mapping &One : Mappings)
      for (const Mapping &Other : Mappings) {
        if (&One == &Other || !(One.IsShared || Other.IsShared))
          continue;
        uint64_t Shift = (Other.Bytes.Begin - Other.FileOffset) -
                         (One.Bytes.Begin - One.FileOffset);
        if (Range Both = One.Bytes & Other.Bytes.shifted(-Shift);
            !Both.empty()) {
          All.push_back({Both, Shift});
          Aliased |= Both;
        }
      }
}

RangeSet Aliases::of(const RangeSet &Bytes) const {
  RangeSet Others;
  for (const Alias &Each : All)
    for (Range Part : (Bytes & Each.Bytes))
      Others |= Part.shifted(Each.Shift);
  return Others;
}
