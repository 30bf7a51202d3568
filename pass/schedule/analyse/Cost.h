// Rough costs, for choosing where to put the lanes.

#ifndef KFE_PASS_SCHEDULE_ANALYSE_COST_H
#define KFE_PASS_SCHEDULE_ANALYSE_COST_H

#include "pass/ir/Optimiser.h"
#include "pass/schedule/analyse/LaneShapes.h"
#include "pass/schedule/target/Target.h"

namespace kfe::schedule {

/// Up to this many elements between lanes, shuffles beat scalar accesses.
constexpr int64_t MaxInterleavedStride = 4;

/// For one iteration, in units of a simple scalar instruction.
struct Cost {
  double Scalar = 0;
  double InLanes = 0;
  /// What the lanes' accesses cost as they stand, with no blocking.
  double Memory = 0;
  /// Whether it gathers, or always calls the math library. A host compiler
  /// leaves such a loop scalar.
  bool StaysScalarOnHost = false;
  /// Whether it calls a slow math function under a condition. One lane that
  /// needs the call then makes all of them wait.
  bool GuardsSlowMath = false;

  /// The cost in lanes, as a share of the scalar one.
  double share() const { return InLanes / std::max(Scalar, 1.0); }
  void print(llvm::raw_ostream &OS) const;
};

Cost estimateCost(const LaneShapes &Shapes, const Target &Device,
                  Optimiser &Passes);

/// The iterations that an inner loop is assumed to have.
double expectedCount(const llvm::Loop &L, llvm::ScalarEvolution &SE);

/// Whether some data may well give \p L as many iterations as \p Count.
bool mayReach(const llvm::Loop &L, unsigned Count, llvm::ScalarEvolution &SE);

/// The product of the expected counts of the loops around \p Block.
double expectedRuns(const llvm::BasicBlock &Block, const llvm::LoopInfo &Loops,
                    llvm::ScalarEvolution &SE);

/// Whether each lane walks its own row, which may all map to one cache set,
/// in a loop at least \p MinDepth deep.
bool walksSeparateRows(const LaneShapes &Shapes, const Target &Device,
                       unsigned MinDepth = 1);

/// Whether all lanes of \p I are evenly spaced, and too far apart for
/// interleave-accesses.
bool isStrided(llvm::Instruction &I, const LaneShapes &Shapes);

/// Whether \p I needs a gather or a scatter of the user's memory, which no
/// other level's iterations could share.
bool isScattered(llvm::Instruction &I, const LaneShapes &Shapes);

/// If each lane of \p I walks its own row in \p L: the bytes of a step. Else 0.
uint64_t stepAlongRow(llvm::Instruction &I, const llvm::Loop &L,
                      const LaneShapes &Shapes, llvm::ScalarEvolution &SE);

/// Whether data decides when each lane leaves a loop that accesses memory or
/// divides. If only a few lanes stay long, masked vector code is several times
/// slower than scalar code.
bool mayIdleLanes(const LaneShapes &Shapes, Optimiser &Passes);

/// Whether some iterations may take much longer than others.
bool isUneven(llvm::Function &F);

/// Whether the count of each outermost inner loop comes from memory, as that of
/// a sparse matrix's row does.
bool hasOnlyStoredCounts(llvm::Function &F, Optimiser &Passes);

/// Whether a driver can build the body in lanes within a few seconds.
bool isQuickToBuild(const LaneShapes &Shapes, const Target &Device);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_ANALYSE_COST_H
