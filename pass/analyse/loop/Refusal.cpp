#include "pass/analyse/loop/Refusal.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Instruction.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace kfe;

namespace {
/// In all texts, {0} is the subject, and {1} the directive for a parallel loop.
struct Wording {
  const char *Identifier, *Cause, *Fix;
  const char *FixInOpenMP = nullptr, *FixWithoutDirective = nullptr;
};
} // namespace

static Wording wordingOf(Reason Why) {
  switch (Why) {
  case Reason::OpaqueCall:
    return {"opaque-call", "it calls '{0}', whose body is not visible",
            "define it in a header, build with -flto, or call it outside the "
            "loop"};
  case Reason::LibraryCall:
    return {
        "opaque-call", "it calls '{0}', whose body is not visible",
        "write it in the program's own source, or call it outside the loop"};
  case Reason::InputOutput:
    return {"io", "it does I/O through '{0}'",
            "store the values in an array and do the I/O outside the loop"};
  case Reason::Allocation:
    return {
        "allocation", "it allocates or frees memory through '{0}'",
        "allocate before the loop, or free the memory in the same iteration"};
  case Reason::Recursion:
    return {"recursion", "it calls '{0}', which is recursive",
            "rewrite the recursion as a loop"};
  case Reason::IndirectCall:
    return {"indirect-call",
            "it makes an indirect or virtual call through '{0}'",
            "call the function by name, or pass it as a template argument"};
  case Reason::InlineAssembly:
    return {"inline-asm", "it contains inline assembly",
            "write that step in C"};
  case Reason::LongDouble:
    return {"long-double",
            "it computes with long double, or another floating-point type "
            "that devices lack",
            "use double or float"};
  case Reason::EarlyExit:
    return {
        "early-exit",
        "it can be left early, by break, return, goto or a second condition",
        "run every iteration, and find the first match with a min "
        "reduction"};
  case Reason::AlwaysLeft:
    return {"early-exit", "it can be left early, and always is",
            "move the break, return, throw or exit out of the loop"};
  case Reason::Ends:
    return {"throw", "its first iteration always throws or ends the program",
            "put that under a condition, or after the loop"};
  case Reason::Uncounted:
    return {"uncounted", "its number of iterations is not known when it starts",
            "compare a counter that has a fixed step with a bound that the "
            "loop does not change, and do not break out early"};
  case Reason::CarriedScalar:
    return {"carried-scalar",
            "'{0}' is carried from one iteration to the next and is not a "
            "reduction",
            "only accumulate into it, or assign it before it is read in every "
            "iteration"};
  case Reason::Dependence:
    return {"dependence",
            "there is a dependence: one iteration writes an element of '{0}' "
            "that another uses",
            "write to a second array, or annotate a loop whose iterations are "
            "independent"};
  case Reason::Unproven:
    return {"unproven",
            "KFE cannot prove that its iterations keep to their own elements "
            "of '{0}'",
            "if they do, mark it 'independent'", nullptr,
            "if they do, '{1}' takes it"};
  case Reason::SharedTemporary:
    return {"shared-element",
            "there is a dependence: every iteration writes the same element of "
            "'{0}'",
            "add private({0}) or a reduction clause, or make the update "
            "'#pragma kfe atomic'",
            "make it private, add a reduction clause, or make the update 'omp "
            "atomic'",
            "if that is scratch or a total, '{1}' takes it with a private or "
            "reduction clause"};
  case Reason::SectionReduction:
    return {"section-reduction",
            "it uses '{0}' other than as its reduction clause says",
            "only update its elements, by that name and with that operator"};
  case Reason::UnknownExtent:
    return {"unknown-extent",
            "the part of '{0}' that it touches cannot be found before it runs",
            "add a clause such as inout({0}[start:count])",
            "compute its subscripts in an earlier loop, or in C and C++ use "
            "'target' with map({0}[start:count])",
            "'{1}' takes it with a clause that states that part"};
  case Reason::PrivatePointer:
    return {"private-pointer",
            "it keeps the address of its own variable '{0}' in memory",
            "keep an index instead"};
  case Reason::PrivateAlias:
    return {
        "private-alias",
        "it can reach its private array '{0}' through a lambda or an object "
        "that was made before it",
        "make that in the loop's body"};
  case Reason::PrivateContents:
    return {"private-contents",
            "it may read elements of its private array '{0}' that it has not "
            "written, and the array is too large to copy in every iteration",
            "declare the array in the loop's body"};
  case Reason::PrivateResult:
    return {"private-result",
            "what it leaves in its private array '{0}' is read afterwards",
            "give the loop an array of its own, declared in its body"};
  case Reason::InOrder:
    return {
        "in-order",
        "its schedule has one thread run several iterations in order, which "
        "its atomics or private variables could show",
        "remove the chunk size, or declare the variables in its body"};
  case Reason::LibraryState:
    return {"library-state",
            "the program uses '{0}' to learn of its arithmetic, which a device "
            "does not record there",
            "test the results instead, as with isfinite"};
  case Reason::VariableArray:
    return {
        "variable-array",
        "the size of its array '{0}' has no bound that is known when it starts",
        "give the array a size that is the same in every iteration"};
  case Reason::Synchronisation:
    return {"synchronisation", "it synchronises with other threads",
            "use an atomic update or a reduction"};
  case Reason::Unsupported:
    return {"unsupported", "it contains {0}, which kernels cannot express",
            "move that out of the loop"};
  case Reason::Limit:
    return {"limit", "it has more than {0}", "split it into smaller loops"};
  case Reason::NeverRuns:
    return {"never-runs", "its body never runs", "remove the loop"};
  case Reason::OrderedSum:
    return {"ordered-sum", "another order would round '{0}' differently",
            "if that does no harm, '{1}' or -ffast-math takes it"};
  case Reason::Observable:
    return {"observable", "it has {0} access, whose order others may see",
            "if none does, '{1}' takes it"};
  case Reason::KeptOut:
    return {"kept-out", "a directive keeps it, or a loop in it, sequential",
            "remove that directive"};
  case Reason::HasDirective:
    return {"has-directive",
            "a loop in it has a directive, and is taken instead",
            "'{1}' takes this one"};
  case Reason::Short:
    return {"short", "it has fewer than {0} iterations",
            "if they are long, '{1}' takes it"};
  case Reason::Repeats:
    return {"repeats",
            "it does not use its counter, so all iterations work on the same "
            "data",
            "the loops in it are tried instead"};
  case Reason::Large:
    return {"large", "it has more than {0}", "'{1}' takes larger loops"};
  }
  llvm_unreachable("every reason has a wording");
}

char Refusal::ID;

StringRef Refusal::identifier() const { return wordingOf(Why).Identifier; }

bool Refusal::hasSameCause(const Refusal &Other) const {
  if (Why != Other.Why || Subject != Other.Subject)
    return false;
  if (is_contained({Reason::OpaqueCall, Reason::LibraryCall, Reason::Recursion,
                    Reason::LibraryState},
                   Why))
    return true;
  return hasPlace() && Other.hasPlace() &&
         Place->getFile() == Other.Place->getFile() &&
         Place.getLine() == Other.Place.getLine();
}

void Refusal::adviseDirective(const Function &Host) {
  const DISubprogram *Source = Host.getSubprogram();
  IsOpenMP = Source && Source->getUnit() &&
             dwarf::isFortran(dwarf::SourceLanguage(
                 Source->getUnit()->getSourceLanguage().getName()));
  Directive = IsOpenMP ? "!$omp parallel do" : "#pragma kfe parallel";
}

void Refusal::log(raw_ostream &Stream) const {
  Wording Text = wordingOf(Why);
  Stream << formatv(/*Validate=*/false, Text.Cause, Subject);
  if (hasPlace())
    Stream << " (" << sys::path::filename(Place->getFilename()) << ':'
           << Place.getLine() << ')';
  const char *Fix = Directive && Text.FixWithoutDirective
                        ? Text.FixWithoutDirective
                    : IsOpenMP ? Text.FixInOpenMP
                               : nullptr;
  Stream << "; "
         << formatv(/*Validate=*/false, Fix ? Fix : Text.Fix, Subject,
                    Directive ? Directive : "")
         << " [kfe-" << Text.Identifier << ']';
}

Error kfe::refuse(Reason Why, const Instruction *At, const Twine &Subject) {
  return make_error<Refusal>(Why, At ? At->getDebugLoc() : DebugLoc(),
                             Subject.str());
}
