// Imports loops one by one, and leaves the code around them to libomp's
// threads. That works in any function, whatever calls it.

#ifndef KFE_PASS_IMPORT_OPENMP_SHARES_H
#define KFE_PASS_IMPORT_OPENMP_SHARES_H

#include "pass/import/openmp/ThreadCode.h"

namespace kfe::openmp {

/// Tells the user that the loop or region at \p Start stays with libomp.
using Reporter =
    llvm::function_ref<void(llvm::CallInst &Start, const llvm::Twine &Why)>;

/// Gives each worksharing loop of \p F an annotated copy, which runs whatever
/// iterations libkfe gives the thread.
void importShares(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
                  Reporter Report);

/// If \p Marker belongs to such a copy: extraction has refused it, and made
/// \p Descriptor.
void withdrawShare(llvm::CallInst &Marker, llvm::Value &Descriptor);

/// Annotates the loop that each task of \p Taskloop runs.
void importTaskloop(llvm::CallInst &Taskloop,
                    llvm::FunctionAnalysisManager &FAM, Reporter Report);

/// Annotates the `simd` loops of a `target` region. Returns whether it has any.
bool importSimdLoops(llvm::Function &Target,
                     llvm::FunctionAnalysisManager &FAM);

// What these have in common.

/// Inlines what loops call, and what may keep a variable in memory.
void prepareInPlace(ThreadCode &Code);

/// Asks before \p Point what \p L would ask about its thread. Returns whether
/// there was such a question.
bool hoistQueries(llvm::Loop &L, llvm::Instruction &Point);

/// Says why \p L needs threads, with the fix, if it has a construct other than
/// \p Allowed.
llvm::Error checkBody(const llvm::Loop &L, llvm::ArrayRef<Entry> Allowed);

/// Roughly the operations of one iteration.
uint64_t guessWork(const llvm::Loop &L, const llvm::LoopInfo &Loops);

/// Whether it cannot deadlock if threads wait for each other at \p L.
bool mayWaitAt(ThreadCode &Code, const WorksharingLoop &L);

} // namespace kfe::openmp

#endif // KFE_PASS_IMPORT_OPENMP_SHARES_H
