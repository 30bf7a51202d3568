// What all ways of running a loop in several stages need.

#ifndef KFE_PASS_ANALYSE_STAGES_STAGING_H
#define KFE_PASS_ANALYSE_STAGES_STAGING_H

#include "pass/analyse/loop/CountedLoop.h"
#include "pass/analyse/loop/ScratchLoop.h"

namespace kfe {

/// Host memory for \p Count elements, which lasts for the launch.
llvm::CallInst *createBuffer(llvm::IRBuilderBase &Builder, llvm::Value *Count,
                             uint64_t ElementBytes, const llvm::Twine &Name);

/// Whether the launcher can bound what \p Access touches.
bool canReserve(ScratchLoop &Copy, const CountedNest &Loops,
                llvm::Instruction &Access);
/// Has the launch check that the kernel keeps clear of those bytes, unless both
/// only read them.
void reserve(ScratchLoop &Copy, const CountedNest &Loops,
             llvm::ArrayRef<llvm::Instruction *> Accesses);

/// Erases the instructions, branches and inner loops that have no effect.
void eraseDeadCode(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_STAGES_STAGING_H
