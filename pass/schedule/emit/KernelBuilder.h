// Builds one kernel. A parameter is added when its value is first asked for.

#ifndef KFE_PASS_SCHEDULE_EMIT_KERNELBUILDER_H
#define KFE_PASS_SCHEDULE_EMIT_KERNELBUILDER_H

#include "pass/ir/Emitter.h"
#include "pass/ir/KernelRecord.h"
#include "pass/schedule/target/Target.h"
#include "llvm/ADT/DenseMap.h"

namespace kfe::schedule {

/// Says where a private array goes when a work-group runs an iteration
/// together: to memory that the group shares, or to each work-item's own.
void shareInGroup(llvm::AllocaInst &Array);
void keepInWorkItem(llvm::AllocaInst &Array);
bool isSharedInGroup(const llvm::Value &Array);

/// Moves \p Address, and every address that derives from it, to \p Pointer's
/// address space.
void retypeAddresses(llvm::Value &Address, llvm::Type *Pointer);

class KernelBuilder : public Emitter {
public:
  /// \p Record is completed with the parameters and written by finish().
  KernelBuilder(llvm::Function &Iteration, KernelRecord Record);

  llvm::Function &iteration() const { return Iteration; }
  KernelRecord &record() { return Record; }
  bool isGPU() const { return Record.VariantFlags & KFE_VARIANT_GPU; }
  const Target &target() const { return isGPU() ? GPUTarget : CPUTarget; }

  /// A parameter of any kind but a scalar.
  llvm::Value *parameter(kfe_parameter_kind Kind, unsigned Index,
                         const llvm::Twine &Name);

  /// The live-in, or starting state, in \p Slot.
  llvm::Value *scalar(unsigned Slot, llvm::Type *Type, const llvm::Twine &Name);

  /// The base of the array that the parameter \p Array stands for.
  llvm::Value *array(const llvm::Argument &Array);

  /// Makes later calls use \p Base for the parameter \p Array.
  void redirect(const llvm::Argument &Array, llvm::Value *Base);

  /// Level \p Level runs from begin() up to end(), in count() iterations.
  llvm::Value *begin(unsigned Level);
  llvm::Value *end(unsigned Level) { return add(begin(Level), count(Level)); }
  llvm::Value *count(unsigned Level);

  /// Lets the work-item run \p Work in the place of those that it claims, which
  /// linearId() then gives. Each group must have one work-item.
  void forEachClaimedItem(Action Work);

  /// Numbers the `kfe.<Id>` of all dimensions consecutively.
  llvm::Value *linearId(llvm::StringRef Id, llvm::StringRef Size);
  llvm::Value *linearSize(llvm::StringRef Size);

  /// Global memory of which each work-item has its own; with HasGroupMemory,
  /// each work-group. Where work-items interleave, \p Unit is the size of the
  /// elements that alternate, if the accesses allow for that.
  llvm::Value *scratch(uint64_t Bytes, const llvm::Twine &Name,
                       uint64_t Unit = 0);

  /// The argument for an array or scalar parameter of an iteration function.
  llvm::Value *liveIn(const llvm::Argument &Parameter);

  /// Inlines the kernel's calls and gives it its parameters.
  llvm::Function *finish(const llvm::Twine &Comment);

private:
  struct Parameter {
    kfe_parameter Meaning;
    llvm::Instruction *Placeholder;
    std::string Name;
  };

  llvm::Value *addParameter(kfe_parameter Meaning, llvm::Type *Type,
                            const llvm::Twine &Name);
  llvm::Value *fromBlock(unsigned Slot, llvm::Type *Type);
  llvm::Value *inPrologue(llvm::function_ref<llvm::Value *()> Emit);
  unsigned dimensionCount() const;
  uint64_t interleavedItems() const;
  /// The first owner among those that interleave, and this one's place in them.
  std::pair<llvm::Value *, llvm::Value *> scratchOwner();
  uint64_t interleave(llvm::AllocaInst &Private);
  uint64_t freeLocalBytes() const;
  void placeSizedPrivates();
  void placePrivates();

  llvm::Function &Iteration;
  KernelRecord Record;
  llvm::Function *Draft;
  llvm::BasicBlock *Prologue;
  llvm::SmallVector<Parameter, 0> Parameters;
  llvm::DenseMap<unsigned, llvm::Value *> Arrays, Redirected;
  bool UsesBlock;
  uint64_t ScratchBytes = 0;
  llvm::Value *ClaimedItem = nullptr;
  llvm::Instruction *OwnScratch = nullptr;
};

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_EMIT_KERNELBUILDER_H
