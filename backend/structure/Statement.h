// A function's body as a tree of C statements over IR values.

#ifndef KFE_BACKEND_STRUCTURE_STATEMENT_H
#define KFE_BACKEND_STRUCTURE_STATEMENT_H

#include "backend/structure/Variables.h"
#include "llvm/Analysis/LoopInfo.h"
#include <cstdint>
#include <vector>

namespace kfe {

/// What a statement reads: an IR value or, without one, a variable.
struct Operand {
  const llvm::Value *Value = nullptr;
  const Variable *Held = nullptr;
  bool Negated = false;
};

struct Statement;
using Statements = std::vector<Statement>;

struct Statement {
  enum Form : std::uint8_t {
    Declare, ///< Target;
    Compute, ///< [Target =] the instruction Source;
    Copy,    ///< Target = Source;
    If,      ///< if (Source) Body else Else
    Forever, ///< for (;;) Body
    DoWhile, ///< do Body while (Source);
    For,     ///< for ([Start]; Source; Step) Body
    Break,
    Continue,
    Return ///< return [Source];
  };

  Form Kind;
  Operand Source = {};
  const Variable *Target = nullptr;
  /// Whether this assignment is also Target's declaration.
  bool Declares = false;
  Statements Body = {};
  Statements Else = {};
  /// One assignment each, at most.
  Statements Start = {};
  Statements Step = {};
  /// For a loop: whether its exit test is known to pass before the first trip.
  bool TestHoldsOnEntry = false;

  bool isJump() const {
    return Kind == Break || Kind == Continue || Kind == Return;
  }
};

/// Turns reducible control flow into ifs, endless loops and jumps. No block is
/// ever duplicated, so work-items that met at a barrier still do.
Statements structurise(llvm::Function &F, llvm::DominatorTree &Dominators,
                       llvm::LoopInfo &Loops, Variables &Vars);

/// Rewrites a function's body into the forms that a person would write, and
/// declares its variables. The functions below are its steps.
void polish(Statements &Body, const Variables &Vars);

/// Moves the copies that open both arms of an `if` to before it.
void hoistCommonCopies(Statements &Body, const Variables &Vars);

/// Drops each `if` around a `for` that tests the same. Declarations must have
/// been placed.
void dropLoopGuards(Statements &Body, const Variables &Vars);

/// Declares each variable in the innermost scope that holds all its uses.
void placeDeclarations(Statements &Body, const Variables &Vars);

} // namespace kfe

#endif // KFE_BACKEND_STRUCTURE_STATEMENT_H
