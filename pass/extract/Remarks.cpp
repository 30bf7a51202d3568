#include "pass/extract/Remarks.h"
#include "kfe/abi.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/analyse/loop/Names.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace kfe;

static constexpr char PassName[] = "kfe";

/// A library's loop has the line of the user's call, but its scope is in the
/// library's file.
static DebugLoc locationOf(const HostLoop &Loop) {
  DebugLoc Start = Loop.Sequential->getStartLoc();
  const SourcePlace &Place = Loop.Clauses.Place;
  if (!Start || Start.getLine() != Place.Line ||
      sys::path::filename(Start->getFilename()) ==
          sys::path::filename(Place.File))
    return Start;
  LLVMContext &Context = Start->getContext();
  return DILocation::get(
      Context, Place.Line, Place.Column,
      DILexicalBlockFile::get(Context, Start->getScope(),
                              DIFile::get(Context, Place.File, ""), 0));
}

static void warn(const RefusedLoop &First, ArrayRef<std::string> OtherLines) {
  const Loop &Sequential = *First.Loop->Sequential;
  DiagnosticInfoOptimizationFailure Warning(PassName, First.Why.identifier(),
                                            locationOf(*First.Loop),
                                            Sequential.getHeader());
  Warning << "kfe: this loop stays on the host";
  if (!OtherLines.empty())
    Warning << (OtherLines.size() == 1 ? ", like the one at line "
                                       : ", like those at lines ")
            << join(OtherLines, ", ");
  Warning << ": " << First.Why.message();
  Sequential.getHeader()->getContext().diagnose(Warning);
}

void kfe::warnOfRefusals(ArrayRef<RefusedLoop> Refused) {
  auto Left = to_vector(make_pointer_range(Refused));
  while (!Left.empty()) {
    const RefusedLoop *First = Left.front();
    const auto &Place = First->Loop->Clauses.Place;
    SmallVector<std::string> Lines;
    erase_if(Left, [&](const RefusedLoop *Each) {
      const auto &Other = Each->Loop->Clauses.Place;
      if (Each != First &&
          (Other.File != Place.File || !First->Why.hasSameCause(Each->Why)))
        return false;
      // The instances of a template share a line.
      std::string Line = std::to_string(Other.Line);
      if (Other.Line != Place.Line && !is_contained(Lines, Line))
        Lines.push_back(Line);
      return true;
    });
    warn(*First, Lines);
  }
}

void kfe::remarkOnRefusal(const HostLoop &Loop, const Refusal &Why) {
  BasicBlock *Header = Loop.Sequential->getHeader();
  Header->getContext().diagnose(
      OptimizationRemarkMissed(PassName, Why.identifier(), locationOf(Loop),
                               Header)
      << "this loop keeps its order: " << Why.message());
}

static StringRef operationName(RecurKind Kind) {
  switch (Kind) {
  case RecurKind::Add:
  case RecurKind::FAdd:
    return "a sum";
  case RecurKind::Mul:
  case RecurKind::FMul:
    return "a product";
  case RecurKind::And:
  case RecurKind::Or:
  case RecurKind::Xor:
    return "a bitwise reduction";
  default:
    return "a minimum or maximum";
  }
}

static std::string describe(const Recurrence &R) {
  std::string Text =
      "'" + displayName(R.Accumulator ? *R.Accumulator : *R.Payloads.front()) +
      "' ";
  if (R.Kind == Recurrence::Last)
    return Text + "is private and keeps its last value";
  bool IsFlag = R.Kind == Recurrence::AllTrue || R.Kind == Recurrence::AnyTrue;
  Text += "is " +
          (IsFlag ? "a logical reduction" : operationName(R.Operation).str());
  for (PHINode *Payload : R.Payloads)
    Text += ", with '" + displayName(*Payload) + "'";
  return Text;
}

static std::string describe(const ParallelLoop &Parallel, unsigned Index) {
  static constexpr StringLiteral Sources[] = {
      "is exact, from affine indices",
      "is bounded by its indices' ranges",
      "is the whole variable",
      "is the clause's section",
      "is found by running its indices at the launch",
      "is the mapped section"};
  uint64_t Flags = 0;
  auto Worst = Access::Exact;
  for (const Access &A : Parallel.Accesses)
    if (A.ArrayIndex == Index) {
      Flags |= A.Flags;
      Worst = std::max(Worst, A.FoundBy);
    }
  const Array &Target = Parallel.Arrays[Index];
  StringRef Way = Target.Reduction              ? "reduced"
                  : !(Flags & KFE_ACCESS_WRITE) ? "read (in)"
                  : Flags & KFE_ACCESS_READ     ? "read and written (inout)"
                                                : "written (out)";
  return ("'" + Target.Name + "' is " + Way + "; its extent " + Sources[Worst])
      .str();
}

static void remark(const ParallelLoop &Parallel, StringRef Name,
                   const Twine &Text) {
  BasicBlock *Header = Parallel.Copy->Host.Sequential->getHeader();
  if (OptimizationRemarkEmitter::allowExtraAnalysis(Header->getContext(),
                                                    PassName))
    Header->getContext().diagnose(
        OptimizationRemark(PassName, Name, locationOf(Parallel.Copy->Host),
                           Header)
        << Text.str());
}

void kfe::remarkOnFusion(const ParallelLoop &First, unsigned Loops) {
  remark(First, "Fused",
         "these " + Twine(Loops) +
             " loops run as one kernel whenever their ranges are equal and "
             "their accesses cannot conflict");
}

void kfe::remarkOnExtraction(const ParallelLoop &Parallel, StringRef Kernel) {
  unsigned Levels = Parallel.Loops.Levels.size();
  remark(Parallel, "Extracted",
         "extracted kernel '" + Kernel + "' with " + Twine(Levels) +
             " parallel level" + (Levels > 1 ? "s" : ""));
  if (Parallel.Copy->Totals)
    remark(Parallel, "Stages",
           "it has running totals, so another kernel first totals its blocks");
  if (!findMarkers(*Parallel.Copy->F, Marker::Remainder).empty())
    remark(Parallel, "Stages",
           "the host runs the part that must keep its order afterwards");
  for (const Recurrence &R : Parallel.Loops.Recurrences)
    remark(Parallel, "Scalar", describe(R));
  for (auto [Index, A] : enumerate(Parallel.Arrays))
    if (!(A.Flags & (KFE_ARRAY_HOST_ONLY | KFE_ARRAY_POOL_TABLE)))
      remark(Parallel, "Array", describe(Parallel, Index));
}
