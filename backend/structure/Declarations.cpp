// Statements are numbered in the order of the text, so each covers a range of
// numbers, and so do a variable's mentions. The variable is declared in the
// innermost list of statements that covers its range. A value that goes round a
// loop is first assigned before the loop, so it is never declared inside it.

#include "backend/structure/Statement.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Argument.h"

using namespace llvm;

namespace kfe {
namespace {

class DeclarationPlacer {
public:
  explicit DeclarationPlacer(const Variables &Vars) : Vars(Vars) {}

  void run(Statements &Body) {
    measure(Body);
    SmallVector<const Variable *> Locals;
    for (const Variable *V : make_first_range(Mentions))
      if (V->Values.empty() || !isa<Argument>(V->Values.front()))
        Locals.push_back(V);
    place(Body, Locals);
  }

private:
  struct Span {
    unsigned First, Last;
  };

  void mention(const Variable *V) {
    if (V)
      Mentions.try_emplace(V, Span{Clock, Clock}).first->second.Last = Clock;
  }

  void measure(const Statements &Body) {
    for (const Statement &S : Body) {
      unsigned First = ++Clock;
      mention(S.Target);
      mention(S.Source.Held);
      if (const Value *V = S.Source.Value) {
        if (S.Kind == Statement::Compute || Vars.isNested(V))
          Vars.forEachRead(*cast<Instruction>(V),
                           [&](const Variable *Read) { mention(Read); });
        else
          mention(Vars.holding(V));
      }
      for (const Statements *Part : {&S.Start, &S.Step, &S.Body, &S.Else})
        measure(*Part);
      Spans[&S] = {First, Clock};
    }
  }

  bool covers(const Statements &Body, const Variable *V) {
    return !Body.empty() && Spans[&Body.front()].First <= Mentions[V].First &&
           Mentions[V].Last <= Spans[&Body.back()].Last;
  }

  /// \p Locals are in the order of their first mentions.
  void place(Statements &Body, ArrayRef<const Variable *> Locals) {
    Statements Placed;
    for (Statement &S : Body) {
      Span Whole = Spans[&S];
      SmallVector<const Variable *> InBody, InElse;
      while (!Locals.empty() && Mentions[Locals.front()].First <= Whole.Last) {
        const Variable *V = Locals.consume_front();
        if (covers(S.Body, V))
          InBody.push_back(V);
        else if (covers(S.Else, V))
          InElse.push_back(V);
        else if (S.Target == V)
          S.Declares = true;
        else if (!S.Start.empty() && S.Start[0].Target == V &&
                 Mentions[V].Last <= Whole.Last)
          S.Start[0].Declares = true;
        else
          Placed.push_back({Statement::Declare, {}, V});
      }
      place(S.Body, InBody);
      place(S.Else, InElse);
      Placed.push_back(std::move(S));
    }
    Body = std::move(Placed);
  }

  const Variables &Vars;
  unsigned Clock = 0;
  MapVector<const Variable *, Span> Mentions;
  DenseMap<const Statement *, Span> Spans;
};

} // namespace

void placeDeclarations(Statements &Body, const Variables &Vars) {
  DeclarationPlacer(Vars).run(Body);
}

} // namespace kfe
