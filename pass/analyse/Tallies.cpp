#include "pass/analyse/Tallies.h"
#include "pass/analyse/Collisions.h"
#include "pass/analyse/Independence.h"
#include "pass/analyse/dependence/Dependence.h"
#include "pass/analyse/loop/Names.h"
#include "pass/analyse/reductions/Chain.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;
using namespace kfe;

/// The operation by which \p Load's value goes back to its element, and nowhere
/// else.
static RecurKind updateOf(Instruction &Load, ArrayRef<Instruction *> Accesses,
                          SmallPtrSetImpl<Instruction *> &Updated,
                          const ScratchLoop &Copy) {
  for (Instruction *Store : make_filter_range(Accesses, IsaPred<StoreInst>)) {
    if (FlatAddress(*Store) != FlatAddress(Load) ||
        !Copy.get<DominatorTreeAnalysis>().dominates(&Load, Store))
      continue;
    Chain Steps(Load, *Store, *Copy.loop());
    if (!Steps.Escapes && Steps.Tests.empty() && Steps.Assignments.empty() &&
        !(Copy.Host.Clauses.IsAutomatic && Steps.mustKeepOrder()) &&
        Updated.insert(Store).second)
      return Steps.commonOperation();
  }
  return RecurKind::None;
}

static std::optional<ReductionOperator> operatorOf(RecurKind Kind) {
  switch (Kind) {
  case RecurKind::Add:
  case RecurKind::FAdd:
    return ReductionOperator::Add;
  case RecurKind::Mul:
  case RecurKind::FMul:
    return ReductionOperator::Multiply;
  case RecurKind::And:
    return ReductionOperator::And;
  case RecurKind::Or:
    return ReductionOperator::Or;
  case RecurKind::Xor:
    return ReductionOperator::Xor;
  case RecurKind::SMin:
  case RecurKind::UMin:
    return ReductionOperator::Min;
  case RecurKind::SMax:
  case RecurKind::UMax:
    return ReductionOperator::Max;
  default:
    return std::nullopt;
  }
}

static std::optional<ReductionClause>
clauseFor(ArrayRef<Instruction *> Accesses, const ScratchLoop &Copy) {
  SmallPtrSet<Instruction *, 4> Updated;
  SmallVector<std::pair<RecurKind, Type *>> Updates;
  for (Instruction *Load : make_filter_range(Accesses, IsaPred<LoadInst>))
    Updates.emplace_back(updateOf(*Load, Accesses, Updated, Copy),
                         Load->getType());
  if (2 * Updated.size() != Accesses.size() || !all_equal(Updates) ||
      any_of(Accesses, std::mem_fn(&Instruction::isAtomic)))
    return std::nullopt;
  auto [Kind, Element] = Updates.front();
  std::optional<ReductionOperator> Operator = operatorOf(Kind);
  if (!Operator)
    return std::nullopt;
  bool IsSigned = Kind != RecurKind::UMin && Kind != RecurKind::UMax;
  return ReductionClause{*Operator, {}, Element, IsSigned, /*IsScalar=*/false};
}

void kfe::findTallies(ScratchLoop &Copy) {
  const bool IsAutomatic = Copy.Host.Clauses.IsAutomatic;
  if (!IsAutomatic && !Copy.Host.has(TalliesProperty))
    return;
  Loop &L = *Copy.loop();
  auto &SE = Copy.get<ScalarEvolutionAnalysis>();
  auto HasOwnElements = [&](Instruction *I) {
    const SCEV *Stride = Subscript(*I, L, SE).Stride;
    return Stride && !Stride->isZero();
  };
  // Nobody has said that the array is small, so it must look like a histogram
  // of integers, or a row that all iterations add to.
  const ForwardSlice Varying(
      Copy, L,
      to_vector_of<Value *>(make_pointer_range(L.getHeader()->phis())));
  auto IsCompact = [&](Instruction *I) {
    Value *Index = FlatAddress(*I).Index;
    return !Varying.reaches(Index) || (accessedType(*I)->isIntegerTy() &&
                                       !followsFromCounters(Index, Varying));
  };
  for (const auto &[Root, Accesses] : accessesByRoot(L)) {
    if (isa<AllocaInst>(Root) || !L.isLoopInvariant(Root) ||
        isReducedArray(Copy, Root) || all_of(Accesses, HasOwnElements) ||
        (IsAutomatic && !all_of(Accesses, IsCompact)))
      continue;
    if (std::optional<ReductionClause> Clause = clauseFor(Accesses, Copy))
      Copy.Sections.push_back(
          {.Name = displayName(*Root),
           .Base = Root,
           .Reduction = &Copy.Tallies.emplace_back(*Clause)});
  }
}
