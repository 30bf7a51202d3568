// The tables through which a host module describes its loops and kernels to
// libkfe. The fields mean what those of the structs in kfe/abi.h do.

#ifndef KFE_PASS_IR_DESCRIPTORS_H
#define KFE_PASS_IR_DESCRIPTORS_H

#include "annotations/Annotations.h"
#include "kfe/check.h"
#include "pass/ir/KernelRecord.h"
#include "pass/ir/Record.h"
#include "llvm/IR/IRBuilder.h"

namespace kfe {

struct LoopDescriptor {
  SourcePlace Place;
  std::string Name;
  /// If set, the rest is empty.
  std::string Refusal = {};

  llvm::GlobalVariable *Program = nullptr;
  /// One for each level: the preferred size of a work-group, or 0.
  llvm::SmallVector<uint64_t, KFE_MAX_LEVELS> Group = {};
  /// Each array's name and flags.
  llvm::SmallVector<std::pair<llvm::StringRef, uint64_t>> Arrays = {};
  unsigned AccessCount = 0, ScalarCount = 0, StateCount = 0;
  unsigned InspectorPercent = 0;
  uint64_t Flags = 0;
  llvm::Function *Combine = nullptr, *Inspector = nullptr;
  llvm::SmallVector<uint8_t> InspectorScalars = {}, OrderFlags = {};
  llvm::SmallVector<llvm::Constant *> Members = {};
};

/// Returns a kfe_loop.
llvm::GlobalVariable *defineLoop(llvm::Module &M, const LoopDescriptor &Loop);

bool isLoop(const llvm::GlobalVariable &Global);

/// The kfe_loop that points at \p Iteration's program, or null.
llvm::GlobalVariable *loopOf(const llvm::Function &Iteration);

template <typename Field>
llvm::Constant *fieldOf(const llvm::GlobalVariable &Loop,
                        Field kfe_loop::*Member) {
  return Loop.getInitializer()->getAggregateElement(slotOf(Member));
}

void setSlot(llvm::GlobalVariable &Loop, unsigned Slot,
             llvm::Constant *Contents);

template <typename Field>
void setField(llvm::GlobalVariable &Loop, Field kfe_loop::*Member,
              llvm::Constant *Contents) {
  setSlot(Loop, slotOf(Member), Contents);
}

void defineFormula(llvm::GlobalVariable &Loop, llvm::StringRef Code);

/// Returns a kfe_pack, with \p Image compressed.
llvm::GlobalVariable *definePack(llvm::Module &M, llvm::ArrayRef<uint8_t> Image,
                                 uint64_t SlotCount,
                                 llvm::ArrayRef<llvm::Constant *> Externals);

struct VariantDescriptor {
  /// The first has the variant's flags. The names are those in the source.
  llvm::SmallVector<KernelRecord, 1> Kernels;
  std::string Shorthand;
  uint64_t SourceBytes;
};

struct ProgramDescriptor {
  llvm::GlobalVariable *Declaration;
  llvm::SmallVector<VariantDescriptor, 0> Variants = {};
  std::string Refusal = {};
};

/// A kfe_program is declared with its loop, and defined once it has kernels.
llvm::GlobalVariable *declareProgram(llvm::Module &M, const llvm::Twine &Name);
void definePrograms(llvm::Module &M,
                    llvm::ArrayRef<ProgramDescriptor> Programs);

/// Gives \p Loop a kfe_check.
void defineCheck(llvm::GlobalVariable &Loop, llvm::Function &Iterate,
                 llvm::ArrayRef<kfe_site> Sites,
                 llvm::ArrayRef<uint8_t> AddressScalars, bool CountsWork);

/// Returns a kfe_handover for a region with these kfe_loops.
llvm::GlobalVariable *defineHandover(llvm::Module &M,
                                     llvm::ArrayRef<llvm::Constant *> Loops);

/// Tells libkfe, if it times host runs, that one of \p Loop has ended; or, with
/// null, the latest.
void endHostRun(llvm::IRBuilderBase &Builder, llvm::GlobalVariable *Loop);
bool isEndOfHostRun(const llvm::Function &F);

/// A constant string that the module has only once.
llvm::Constant *fileName(llvm::Module &M, llvm::StringRef Name);

/// Returns a kfe_directive.
llvm::GlobalVariable *defineDirective(llvm::Module &M,
                                      const DataDirective &Directive);

/// A launcher returns true if the device has taken its loop. A tentative one
/// may also return false with data still on the device.
void setLauncher(llvm::Function &F, bool IsTentative);
bool isLauncher(const llvm::Function &F);
bool isTentativeLauncher(const llvm::Function &F);

} // namespace kfe

#endif // KFE_PASS_IR_DESCRIPTORS_H
