#include "runtime/support/Packs.h"
#include "runtime/support/Errors.h"
#include <mutex>
#include <span>
#include <zstd.h>

using namespace kfe::runtime;

/// Unlike a lock, this cannot be left taken by a fork.
static std::once_flag &onceFlagIn(uint64_t &Slot) {
  static_assert(sizeof(std::once_flag) <= sizeof Slot);
  return reinterpret_cast<std::once_flag &>(Slot);
}

/// The result is never freed, as exit handlers may still launch.
static const uint64_t *expand(const kfe_pack &Pack) {
  const size_t Count = Pack.slot_count, Bytes = 9 * Count;
  auto *Slots = new uint64_t[Bytes / 8 + 1];
  if (ZSTD_decompress(Slots, Bytes, Pack.stored, Pack.stored_bytes) != Bytes)
    throw FatalError("the tables of a loop are damaged; recompile the program");
  const auto *Kinds = reinterpret_cast<const uint8_t *>(Slots + Count);
  for (size_t I = 0; I < Count; ++I)
    if (Kinds[I] == KFE_SLOT_INTERNAL)
      Slots[I] += reinterpret_cast<uint64_t>(Slots + I);
    else if (Kinds[I] == KFE_SLOT_EXTERNAL)
      Slots[I] = reinterpret_cast<uint64_t>(Pack.externals[Slots[I]]);
  return Slots;
}

static uint64_t addressOf(kfe_pack &Pack) {
  auto &[Once, Address] = Pack.runtime_state;
  std::call_once(onceFlagIn(Once),
                 [&] { Address = reinterpret_cast<uint64_t>(expand(Pack)); });
  return Address;
}

kfe_loop &kfe::runtime::unpack(kfe_loop &Loop) {
  if (Loop.abi_version != KFE_ABI_VERSION)
    throw FatalError("this program was compiled for version " +
                     std::to_string(Loop.abi_version) +
                     " of libkfe's ABI, not " +
                     std::to_string(KFE_ABI_VERSION) + "; recompile it");
  if (Loop.pack)
    std::call_once(onceFlagIn(Loop.pack_state), [&] {
      forEachPackedField([&]<typename Pointer>(Pointer kfe_loop::*Field) {
        if (const auto Place = reinterpret_cast<uint64_t>(Loop.*Field))
          Loop.*Field =
              reinterpret_cast<Pointer>(addressOf(*Loop.pack) + Place);
      });
    });
  for (kfe_loop *Member : std::span(Loop.members, Loop.member_count))
    unpack(*Member);
  return Loop;
}
