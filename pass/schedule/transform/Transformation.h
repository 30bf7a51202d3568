// A transformation is a named change to an iteration function. A step is one
// with its arguments, and a recipe is a list of steps. A recipe prints as the
// pipeline that makes `opt` apply it.

#ifndef KFE_PASS_SCHEDULE_TRANSFORM_TRANSFORMATION_H
#define KFE_PASS_SCHEDULE_TRANSFORM_TRANSFORMATION_H

#include "kfe/abi.h"
#include "pass/schedule/analyse/Boxes.h"
#include "pass/schedule/analyse/Cost.h"
#include "pass/schedule/emit/AddedLevels.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Error.h"

namespace kfe::schedule {

/// An iteration function on its way into a kernel, and what the kernel must
/// know to call it.
struct Body {
  llvm::Function *F;

  /// From peel-boundaries: returns whether F is right throughout a box.
  llvm::Function *InteriorTest = nullptr;
  /// From addPrecondition(): returns whether F is right, for all iterations.
  llvm::Function *Precondition = nullptr;
  /// From stage-rows: stores what F's two Extra parameters must be through its
  /// own. If the second is 0, F must not run. The arrays are these parameters.
  llvm::Function *Survey = nullptr;
  llvm::SmallVector<unsigned, 2> StagedArrays = {};
  /// From the promotions: the last levels, which the launch does not know.
  llvm::SmallVector<AddedLevel, 2> AddedLevels = {};
  /// From narrow-indices: how many bytes from its base an access may be.
  uint64_t Reach = 0;
  /// From bin-by-key: returns the words of an iteration's key.
  llvm::Function *Key = nullptr;
  /// From reserve-counter: returns what an iteration takes from the counter,
  /// which is this parameter.
  llvm::Function *Demand = nullptr;
  unsigned Counter = 0;
  /// From block-inner-loop: the scratch memory for a tile's values between
  /// blocks, and for a column's and a row's packed operands.
  uint64_t SavedBytes = 0, PanelBytes = 0, RowPanelBytes = 0;
  /// From stream-stores: F's Extra parameter counts the launch's iterations.
  bool TakesCount = false;
  /// From map-threads: how many threads a team has, or the scalar slot that
  /// tells.
  unsigned Threads = 0;
  std::optional<unsigned> ThreadsSlot = {};
  /// From it and share-inner-loops: there may be barriers under any control
  /// flow.
  bool HasNestedBarriers = false;
  /// From the transformations of inner loops: what F now costs.
  Cost Estimate = {};
};

/// Adds what \p Require asks of the scalars to the Precondition. Returns
/// whether that depends on them.
bool addPrecondition(Body &Subject, llvm::ScalarEvolution &SE,
                     llvm::function_ref<void(BoxRanges &)> Require);

/// What -kfe-disable and -kfe-print-after ask for.
struct Switches {
  llvm::StringSet<> Disabled, Printed;
};

/// What transformations and planners work with.
struct Environment {
  const Target &Device;
  Optimiser &Passes;
  const Switches &Asked;

  /// Whether the transformation or planning rule \p Name is switched on.
  bool allows(llvm::StringRef Name) const {
    return !Asked.Disabled.contains(Name);
  }
};

/// The argument for a level that is left out.
constexpr unsigned NoLevel = KFE_MAX_LEVELS;

struct Parameter {
  llvm::StringLiteral Name;
  unsigned Default, Min, Max;
  bool IsLevel = false;

  static constexpr Parameter level(llvm::StringLiteral Name) {
    return {Name, 0, 0, NoLevel - 1, true};
  }
  static constexpr Parameter optionalLevel(llvm::StringLiteral Name) {
    return {Name, NoLevel, 0, NoLevel, true};
  }
};

/// What a transformation expects of its input. analyse/Form.h has the tests.
enum class Form { Untransformed, Any, SimpleLoops, Normal };

struct Transformation;

struct Step {
  const Transformation *Kind;
  llvm::SmallVector<unsigned, 3> Arguments;

  unsigned get(llvm::StringRef Name) const;
  bool operator==(const Step &) const = default;
};

using Recipe = llvm::SmallVector<Step, 0>;

struct Transformation {
  llvm::StringLiteral Name;
  /// Changes or replaces Subject.F, which is a copy of its own. Returns false
  /// if the transformation is not legal there, or would change nothing.
  bool (*Apply)(Body &Subject, const Step &Given, const Environment &Env);
  Form Expects;
  llvm::ArrayRef<Parameter> Parameters = {};

  /// Makes a step. Parameters without an argument take their defaults.
  template <typename... Numbers> Step operator()(Numbers... Arguments) const {
    return step({unsigned(Arguments)...});
  }
  Step step(llvm::ArrayRef<unsigned> Arguments) const;

  /// Reads arguments of the form `level=1;lanes=8`.
  llvm::Expected<Step> parse(llvm::StringRef Arguments) const;
};

llvm::raw_ostream &operator<<(llvm::raw_ostream &OS, const Step &S);
/// The empty recipe is `no-op-module`, which `opt` knows.
std::string toPipeline(llvm::ArrayRef<Step> Steps);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_TRANSFORM_TRANSFORMATION_H
