// Turns a `teams` region into something that has an import: sequential code
// around parallel regions, or a parallel region with one loop.

#ifndef KFE_PASS_IMPORT_OPENMP_TEAMS_H
#define KFE_PASS_IMPORT_OPENMP_TEAMS_H

#include "pass/import/openmp/Region.h"

namespace kfe::openmp {

/// What the clauses ask for, as i32s. Zero stands for one that is absent.
struct TeamsClauses {
  explicit TeamsClauses(const Region &R);
  llvm::Value *Teams, *ThreadLimit;
};

/// In \p Teams' function, makes a `parallel` whose `if` is false a team of one,
/// so that it has a single form.
void foldParallelIf(llvm::Function &Teams);

/// Replaces the fork, or says why that cannot be, with the fix.
llvm::Error replaceTeams(Region &R);

/// The same for a region in CUDA's style, which gets exactly the teams and
/// threads that it asks for. \p IsOneTeam is for `target` without `teams`.
llvm::Error replaceByKernel(Region &R, bool IsOneTeam = false);

/// Makes one thread do the work of all, from each barrier to the next. \p Size
/// is the value, in \p Team's entry block, that says how many there are.
void runThreadsInTurn(Region &Team, llvm::Instruction &Size);

} // namespace kfe::openmp

#endif // KFE_PASS_IMPORT_OPENMP_TEAMS_H
