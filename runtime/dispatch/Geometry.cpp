#include "runtime/dispatch/Dispatch.h"
#include <bit>
#include <cassert>

using namespace kfe::runtime;

/// Spare chunks let a fast core take over from a slow one.
constexpr uint64_t ChunksPerCore = Claims::MaxItemsPerUnit;
/// Few groups keep reduction results and temporary buffers small.
constexpr uint64_t GroupsPerUnitWithState = 8;
constexpr uint64_t DefaultGroupSize = 256;
/// Keeps the strides of 32-bit walks from overflowing.
constexpr uint64_t MaxTileLength = 4;
/// CUDA's limit, in all dimensions but the first.
constexpr uint64_t MaxGroupsPerDimension = 65535;
constexpr uint64_t MaxTemporaryBytes = uint64_t(256) << 20;

/// Filling and folding a bigger copy costs more than spare chunks gain.
constexpr uint64_t SmallCopyBytes = 16384;
/// A fraction of a second's work for one compute unit of a slow GPU.
constexpr uint64_t SliceWorkPerUnit = uint64_t(1) << 32;
/// Slices are multiples of this, so that they cut no work-group's block.
constexpr uint64_t SliceGrain = 256;

namespace {

/// What each NDRange dimension has to cover.
struct Demand {
  unsigned Dimensions = 0;
  std::array<uint64_t, 3> Items = {1, 1, 1}, Hint = {0, 0, 0};
};

Demand demandOf(const Job &J, const kfe_kernel &Kernel) {
  const LevelCounts Counts = countsOf(J, Kernel);
  auto Tiles = [&](uint64_t Level) {
    return divideUp(std::max<uint64_t>(Counts[Level], 1),
                    std::max<uint64_t>(Kernel.tile[Level], 1));
  };
  Demand D;
  for (unsigned Dimension = 0; Dimension < 3; ++Dimension) {
    int64_t Level = Kernel.level_of_dimension[Dimension];
    D.Hint[Dimension] = Kernel.group[Dimension];
    if (Level < 0)
      continue;
    D.Dimensions = Dimension + 1;
    D.Items[Dimension] = Tiles(Level);
    if (D.Hint[Dimension] == 0)
      D.Hint[Dimension] = J.Loop.group[Level];
  }
  for (const kfe_parameter &P : parametersOf(Kernel))
    if (P.kind == KFE_PARAM_GROUP_SIZE)
      D.Hint[0] =
          std::max<uint64_t>(D.Hint[0], uint32_t(J.Launch.scalars[P.index]));
  if (D.Dimensions == 0) {
    D.Dimensions = 1;
    for (uint64_t Level = 0; Level < KFE_MAX_LEVELS; ++Level)
      D.Items[0] = multiplySaturating(D.Items[0], Tiles(Level));
  }
  return D;
}

/// The bytes of one work-item's private copies.
uint64_t copyBytes(const Job &J, const kfe_kernel &Kernel) {
  uint64_t Bytes = 0;
  for (const kfe_parameter &P : parametersOf(Kernel))
    if (P.kind == KFE_PARAM_COPIES)
      Bytes += copyStride(J.Arrays[P.index]);
  return Bytes;
}

/// The most work-items, or groups, that the kernel's temporary buffers have
/// room for.
uint64_t ownerLimit(const Job &J, const kfe_kernel &Kernel,
                    const DeviceInfo &Info) {
  uint64_t BytesPerItem = copyBytes(J, Kernel);
  for (const kfe_parameter &P : parametersOf(Kernel))
    BytesPerItem += scratchBytes(J, P);
  if (BytesPerItem == 0)
    return UINT64_MAX;
  return std::max<uint64_t>(temporaryRoom(Info) / BytesPerItem, 1);
}

/// The most work-items whose copies take no longer to fill and fold than the
/// loop takes to run.
uint64_t copyLimit(const Job &J, const kfe_kernel &Kernel) {
  constexpr uint64_t BytesPerOperation = 4, FewItems = 32;
  uint64_t BytesPerItem = copyBytes(J, Kernel);
  if (BytesPerItem == 0)
    return UINT64_MAX;
  return std::max(J.Launch.work / BytesPerItem * BytesPerOperation, FewItems);
}

bool hasBigCopies(const Job &J, const kfe_kernel &Kernel) {
  return std::ranges::any_of(parametersOf(Kernel), [&](const kfe_parameter &P) {
    return P.kind == KFE_PARAM_COPIES &&
           J.Arrays[P.index].ExtentBytes > SmallCopyBytes;
  });
}

/// The hinted size where that fits. Otherwise powers of two, widest along
/// dimension 0 so that accesses coalesce.
void chooseGroupSize(Geometry &G, const Demand &D, uint64_t Limit,
                     const DeviceInfo &Info) {
  uint64_t Unhinted = DefaultGroupSize;
  for (unsigned I = 0; I < G.Dimensions; ++I) {
    uint64_t Size = D.Hint[I];
    if (Size == 0) {
      Size = I + 1 < G.Dimensions
                 ? std::min<uint64_t>(Unhinted, I ? 8 : Info.WarpSize)
                 : Unhinted;
      Size = std::min(Size, std::bit_ceil(std::min(D.Items[I], Size)));
    }
    if (uint64_t Room = std::min(Limit, Info.MaxGroupExtent[I]); Size > Room)
      Size = std::bit_floor(Room);
    G.GroupSize[I] = Size;
    Limit /= Size;
    Unhinted = std::bit_floor(std::max<uint64_t>(Unhinted / Size, 1));
  }
}

} // namespace

uint64_t kfe::runtime::temporaryRoom(const DeviceInfo &Info) {
  return std::min(
      {MaxTemporaryBytes, Info.MaxBufferBytes, Info.MemoryBytes / 8});
}

LevelCounts kfe::runtime::countsOf(const Job &J, const kfe_kernel &Kernel) {
  LevelCounts Counts = J.Counts;
  std::fill(Counts.begin() + J.Loop.levels, Counts.end(), 1);
  if (!Kernel.count_levels)
    return Counts;
  Counts[0] = J.Launch.counts[0];
  auto [Known, IsNew] = J.KnownCounts.try_emplace(&Kernel, Counts);
  if (IsNew)
    Kernel.count_levels(J.Launch.scalars, Known->second.data());
  Counts = Known->second;
  Counts[0] = J.Counts[0];
  return Counts;
}

Geometry kfe::runtime::chooseGeometry(const Job &J, const kfe_variant &Variant,
                                      const kfe_kernel &Kernel,
                                      uint64_t MaxGroupSize,
                                      const DeviceInfo &Info) {
  Demand D = demandOf(J, Kernel);
  uint64_t MaxOwners = ownerLimit(J, Kernel, Info);
  if (Variant.flags & KFE_VARIANT_GPU)
    MaxOwners = std::min(MaxOwners, copyLimit(J, Kernel));
  const uint64_t MaxItems = Kernel.has_group_memory ? UINT64_MAX : MaxOwners;
  Geometry G;
  G.Dimensions = D.Dimensions;
  bool FewGroups = Variant.flags & KFE_VARIANT_LONG_CHUNKS;
  uint64_t MaxGroups =
      Info.ComputeUnits *
      (FewGroups || hasBigCopies(J, Kernel) ? 1 : ChunksPerCore);
  if (Variant.flags & KFE_VARIANT_GPU) {
    uint64_t MaxSize =
        std::min({MaxGroupSize, Info.MaxGroupSize, MaxItems,
                  Kernel.max_group_size ? Kernel.max_group_size : UINT64_MAX});
    chooseGroupSize(G, D, MaxSize, Info);
    MaxGroups = FewGroups || J.Loop.state_count || MaxOwners != UINT64_MAX
                    ? Info.ComputeUnits * GroupsPerUnitWithState
                    : KFE_MAX_NARROW_COUNT / MaxTileLength / G.items();
  }
  MaxGroups = std::min({MaxGroups, MaxOwners, MaxItems / G.items()});
  for (unsigned I = G.Dimensions; I-- > 0;) {
    G.Groups[I] = std::min({divideUp(D.Items[I], G.GroupSize[I]), MaxGroups,
                            I == 0 ? MaxGroups : MaxGroupsPerDimension});
    MaxGroups /= G.Groups[I];
  }
  assert(G.items() <= MaxItems && "temporary buffers would be too large");
  return G;
}

uint64_t kfe::runtime::sliceLength(const Job &J, const kfe_kernel &Kernel,
                                   const DeviceInfo &Info) {
  if (!Info.IsGPU)
    return UINT64_MAX;
  uint64_t WorkEach = std::max<uint64_t>(J.Launch.work / J.Launch.counts[0], 1);
  uint64_t Length = SliceWorkPerUnit * Info.ComputeUnits / WorkEach;
  // A shorter slice would leave units idle, and end no sooner.
  const LevelCounts Counts = countsOf(J, Kernel);
  Length = std::max(Length,
                    divideUp(SliceGrain * Info.ComputeUnits,
                             std::max<uint64_t>(
                                 multiplySaturating(Counts[1], Counts[2]), 1)));
  return Length < SliceGrain ? Length : Length - Length % SliceGrain;
}
