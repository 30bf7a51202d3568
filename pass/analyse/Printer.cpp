#include "pass/analyse/Printer.h"
#include "kfe/abi.h"
#include "pass/analyse/loop/Names.h"

using namespace llvm;
using namespace kfe;

/// In the order of Recurrence::Kind, and of Access::FoundBy.
static constexpr StringLiteral RecurrenceNames[] = {
    "arithmetic", "all true", "any true", "extremum", "last value"};
static constexpr StringLiteral ExtentNames[] = {
    "exact", "bounded", "whole object", "stated", "inspected", "mapped"};

static void printAccess(const Access &A, raw_ostream &Out) {
  static constexpr std::pair<uint64_t, StringLiteral> FlagNames[] = {
      {KFE_ACCESS_READ, "read"},
      {KFE_ACCESS_WRITE, "write"},
      {KFE_ACCESS_SHARED, "shared"},
      {KFE_ACCESS_ON_HOST, "on the host"},
      {KFE_ACCESS_OVERWRITES, "out clause"},
      {KFE_ACCESS_PRIVATE, "private clause"}};
  Out << "    ";
  for (auto [Flag, Name] : FlagNames)
    if (A.Flags & Flag)
      Out << Name << ", ";
  Out << A.Size << " bytes, " << ExtentNames[A.FoundBy] << " extent\n";
}

void kfe::print(const ParallelLoop &Parallel, raw_ostream &Out) {
  const SourcePlace &Place = Parallel.Copy->Host.Clauses.Place;
  const Nest &Loops = Parallel.Loops;
  Out << "analysis of " << Place.File << ':' << Place.Line << '\n';
  for (auto [Number, Level] : enumerate(Loops.Levels)) {
    Out << "  level " << Number << ':';
    for (PHINode &Phi : Level.L->getHeader()->phis())
      if (Loops.inductionOf(Phi))
        Out << " '" << displayName(Phi) << '\'';
    Out << '\n';
  }
  for (Loop *Inner : Loops.outermost().getLoopsInPreorder())
    if (Inner->getLoopDepth() > Loops.Levels.size())
      Out << "  inner loop at depth "
          << Inner->getLoopDepth() - Loops.Levels.size() << ": "
          << (Loops.Counted.contains(Inner) ? "counted" : "not counted")
          << (Loops.InnerParallel.contains(Inner) ? ", independent\n" : "\n");
  for (const Recurrence &R : Loops.Recurrences)
    Out << "  recurrence '"
        << displayName(R.Accumulator ? *R.Accumulator : *R.Payloads.front())
        << "': " << RecurrenceNames[R.Kind] << '\n';
  Out << (Parallel.IsExact ? "  gives the host's bits\n"
                           : "  may round otherwise than the host\n");
  for (auto [Index, A] : enumerate(Parallel.Arrays)) {
    Out << "  array " << Index << ": '" << A.Name << "'\n";
    for (const Access &Use : Parallel.Accesses)
      if (Use.ArrayIndex == Index)
        printAccess(Use, Out);
  }
}
