#include "runtime/dispatch/Dispatch.h"
#include "runtime/support/Errors.h"
#include <cassert>
#include <map>

using namespace kfe::runtime;

namespace {

/// Sets kernels' arguments, and owns the buffers that only this job needs.
class Arguments {
public:
  Arguments(const Job &J, const kfe_variant &Variant, Device &Target)
      : J(J), Variant(Variant), Target(Target) {}
  Arguments(const Arguments &) = delete;
  ~Arguments() {
    for (auto &[Parameter, Temporary] : Temporaries)
      Target.recycle(std::move(Temporary));
  }

  void set(const kfe_kernel &Kernel, cl_kernel Handle, const Geometry &G) {
    Owners = Kernel.has_group_memory ? G.groups() : G.items();
    if (CopyCount == 0)
      CopyCount = Owners;
    Interleaves = (Variant.flags & KFE_VARIANT_GPU) && !Kernel.has_group_memory;
    Counts = countsOf(J, Kernel);
    cl_uint Position = 0;
    for (const kfe_parameter &P : parametersOf(Kernel)) {
      if (isScalar(P)) {
        KFE_CL(clSetKernelArg, Handle, Position++, P.size,
               &J.Launch.scalars[P.index]);
        continue;
      }
      uint64_t Value = valueOf(P, G);
      KFE_CL(clSetKernelArg, Handle, Position++, sizeof Value, &Value);
    }
  }

  uint64_t partialCount() const { return PartialCount; }

private:
  uint64_t bits(cl_mem Buffer) {
    Target.noteUse(Buffer);
    return reinterpret_cast<uint64_t>(Buffer);
  }

  uint64_t valueOf(const kfe_parameter &P, const Geometry &G) {
    switch (P.kind) {
    case KFE_PARAM_BUFFER:
      assert(J.Arrays[P.index].Buffer && "the job must be bound");
      return bits(J.Arrays[P.index].Buffer);
    case KFE_PARAM_OFFSET:
      return J.Arrays[P.index].Offset;
    case KFE_PARAM_COUNT:
      return Counts[P.index];
    case KFE_PARAM_FIRST:
      return J.First;
    case KFE_PARAM_BLOCK:
      return bits(block());
    case KFE_PARAM_PARTIALS:
      if (PartialCount == 0)
        PartialCount = G.groups();
      return bits(Target.resultBuffer(PartialCount * J.Loop.state_count * 8));
    case KFE_PARAM_SCRATCH:
    case KFE_PARAM_ARRAYS:
      return bits(temporary(
          P,
          scratchBytes(J, P) *
              (Interleaves ? alignUp(Owners, KFE_INTERLEAVED_ITEMS) : Owners)));
    case KFE_PARAM_CARRIED:
      return bits(temporary(P, carriedBytes(J, Counts, P)));
    case KFE_PARAM_GROUP_SIZE:
      return uint32_t(J.Launch.scalars[P.index]);
    case KFE_PARAM_COPIES:
      return bits(temporary(P, copyStride(J.Arrays[P.index]) * CopyCount));
    case KFE_PARAM_COPY_COUNT:
      return CopyCount;
    case KFE_PARAM_EXTENT_BEGIN:
      return J.Arrays[P.index].ExtentBegin;
    case KFE_PARAM_EXTENT_BYTES:
      return J.Arrays[P.index].ExtentBytes;
    case KFE_PARAM_CLAIMS:
      assert(G.items() <= Target.info().ComputeUnits * Claims::MaxItemsPerUnit);
      return bits(Target.claims().table());
    case KFE_PARAM_LAUNCH:
      return Target.claims().nextLaunch();
    default:
      throw Refusal("it was compiled for a newer libkfe; install that");
    }
  }

  cl_mem block() {
    if (!Block) {
      std::vector<uint64_t> Words(J.Launch.scalars,
                                  J.Launch.scalars + J.Loop.scalar_count);
      for (const JobArray &Array : J.Arrays)
        Words.push_back(Array.Offset);
      Block = Target.constant(Words, J.Record);
    }
    return Block.get();
  }

  /// Kernels that name the same parameter get the same buffer.
  cl_mem temporary(const kfe_parameter &P, uint64_t Bytes) {
    Bytes = std::max<uint64_t>(Bytes, 1);
    std::tuple Key(P.kind, P.index, Bytes);
    auto Found = Temporaries.find(Key);
    if (Found == Temporaries.end())
      Found = Temporaries.emplace(Key, Target.allocate(Bytes)).first;
    return Found->second.Buffer.get();
  }

  const Job &J;
  const kfe_variant &Variant;
  Device &Target;
  uint64_t CopyCount = 0, PartialCount = 0;
  // Of the current kernel.
  uint64_t Owners = 0;
  bool Interleaves = false;
  LevelCounts Counts = {};
  Owned<cl_mem> Block;
  std::map<std::tuple<uint64_t, uint64_t, uint64_t>, Storage> Temporaries;
};

} // namespace

static void runKernels(const Job &J, const Choice &Chosen, Device &Target,
                       uint64_t *State) {
  assert(Chosen.Program.Kernels.size() == Chosen.Variant.kernel_count);
  // Everything that can fail early does so before the first kernel is queued,
  // while the host can still take the loop over.
  Arguments Args(J, Chosen.Variant, Target);
  std::vector<Geometry> Shapes;
  for (const kfe_kernel &Kernel : kernelsOf(Chosen.Variant)) {
    const BuiltKernel &Built = Chosen.Program.Kernels[Shapes.size()];
    Shapes.push_back(chooseGeometry(J, Chosen.Variant, Kernel,
                                    Built.MaxGroupSize, Target.info()));
    Args.set(Kernel, Built.Handle.get(), Shapes.back());
  }
  for (size_t I = 0; I < Shapes.size(); ++I)
    Target.run(Chosen.Program.Kernels[I].Handle.get(), Shapes[I],
               std::array{&J.Record});

  uint64_t Slots = J.Loop.state_count, Groups = Args.partialCount();
  if (Slots == 0 || Groups == 0)
    return;
  const uint64_t *Partials = Target.awaitResults(Groups * Slots * 8, J.Record);
  for (uint64_t Group = 0; Group < Groups; ++Group)
    J.Loop.combine(State, Partials + Group * Slots);
}

void kfe::runtime::dispatch(const Job &J, const Choice &Chosen,
                            Device &Target) {
  uint64_t Length = sliceLength(J, *Chosen.Variant.kernels, Target.info());
  if (Length >= J.Counts[0])
    return runKernels(J, Chosen, Target, J.Launch.state);
  std::vector<uint64_t> State(J.Launch.state,
                              J.Launch.state + J.Loop.state_count);
  Job Slice = J;
  for (uint64_t Done = 0; Done < J.Counts[0]; Done += Length) {
    Slice.First = J.First + Done;
    Slice.Counts[0] = std::min(Length, J.Counts[0] - Done);
    runKernels(Slice, Chosen, Target, State.data());
  }
  std::ranges::copy(State, J.Launch.state);
}
