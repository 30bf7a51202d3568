// Applies recipes to one iteration function. A planner judges a step by its
// result, so results are kept, and building the chosen plan repeats no work.

#ifndef KFE_PASS_SCHEDULE_TRANSFORM_TRANSFORMER_H
#define KFE_PASS_SCHEDULE_TRANSFORM_TRANSFORMER_H

#include "pass/schedule/transform/Transformation.h"
#include "llvm/ADT/StringMap.h"

namespace kfe::schedule {

class Transformer;

/// A recipe that applies, and its result, which nothing may change.
class Candidate {
public:
  const Recipe &recipe() const { return Steps; }
  const Body &body() const { return *Result; }
  llvm::Function &function() const { return *Result->F; }
  const Environment &environment() const;
  bool uses(const Transformation &Kind) const;

  /// Takes all of the \p Further steps, or fails.
  std::optional<Candidate> then(llvm::ArrayRef<Step> Further) const;
  /// Takes those of them that apply.
  Candidate thenAnyOf(llvm::ArrayRef<Step> Further) const;

private:
  friend Transformer;
  Candidate(Transformer &Owner, const Body &Result)
      : Owner(&Owner), Result(&Result) {}

  Transformer *Owner;
  Recipe Steps;
  const Body *Result;
};

class Transformer {
public:
  Transformer(llvm::Function &Iteration, const Environment &Env)
      : Original{&Iteration}, Env(Env) {}

  const Environment &environment() const { return Env; }

  /// The empty recipe.
  Candidate start() { return {*this, Original}; }
  /// \p Steps must apply, as those of a plan do.
  Candidate follow(llvm::ArrayRef<Step> Steps);

private:
  friend Candidate;
  /// Applies the last of \p Steps to \p Input, which the others have made.
  const std::optional<Body> &apply(const Body &Input,
                                   llvm::ArrayRef<Step> Steps);

  const Body Original;
  const Environment Env;
  llvm::StringMap<std::optional<Body>> Results;
};

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_TRANSFORM_TRANSFORMER_H
