// LLVM makes a name unique by appending digits, and derives names by appending
// a dot and a suffix. So a user's name is what stands before the first dot, and
// a dot within it, as in `grid.cells`, is kept as another character.

#include "pass/analyse/loop/Names.h"
#include "annotations/Annotations.h"
#include "pass/analyse/loop/Markers.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace kfe;

constexpr char KeptDot = '`';

static std::string withKeptDots(std::string Name) {
  replace(Name, '.', KeptDot);
  return Name;
}

std::string kfe::valueName(std::string Displayed) {
  return withKeptDots(std::move(Displayed)) + ".value";
}

/// Whether the source reaches \p Struct through a pointer. Clang marks a
/// reference as one that cannot be null.
static bool isPointedTo(const Value &Struct) {
  if (const auto *Load = dyn_cast<LoadInst>(&Struct))
    return !Load->hasMetadata(LLVMContext::MD_nonnull);
  const auto *Call = dyn_cast<CallBase>(&Struct);
  return Call && !Call->isReturnNonNull();
}

void kfe::nameValuesAfterVariables(Function &F) {
  for (Argument &Parameter : F.args())
    if (!Parameter.hasName())
      Parameter.setName(sourceName(Parameter));
  for (Instruction &I : instructions(F)) {
    if (isa<GetElementPtrInst>(I) && !sourceName(I).empty() &&
        !I.getName().contains('.'))
      I.setName(sourceName(I) +
                (isPointedTo(*I.getOperand(0)) ? ".member" : ".member.direct"));
    std::string Name = isa<AllocaInst>(I) ? withKeptDots(sourceName(I)) : "";
    if (Name.empty())
      continue;
    I.setName(Name + ".var");
    for (User *U : I.users()) {
      auto *Store = dyn_cast<StoreInst>(U);
      if (!Store || Store->getPointerOperand() != &I)
        continue;
      Value *Assigned = Store->getValueOperand();
      if (isa<Instruction>(Assigned) && !isa<AllocaInst>(Assigned))
        Assigned->setName(Name + ".value");
    }
  }
}

void kfe::nameNestedMembers(Function &F) {
  for (Instruction &I : instructions(F))
    if (isa<LoadInst>(I) && I.getType()->isPointerTy())
      if (auto *Address = dyn_cast<GEPOperator>(I.getOperand(0));
          Address && isa<GEPOperator>(Address->getPointerOperand()))
        I.setName(valueName(displayName(I)));
}

static std::string stem(const Value &V) {
  std::string Name = V.getName().split('.').first.str();
  replace(Name, KeptDot, '.');
  return Name;
}

static std::string globalName(const GlobalValue &Global) {
  std::string Stated = isa<GlobalVariable>(Global) ? sourceName(Global) : "";
  if (!Stated.empty())
    return Stated;
  // flang's procedures are "_QMmodulePname" and "_QPname".
  if (isa<Function>(Global) && Global.getName().starts_with("_Q"))
    return Global.getName().rsplit('P').second.str();
  // A `target` region is "__omp_offloading_device_file_function_lLINE".
  SmallVector<StringRef> Parts;
  bool IsTarget = Regex("^__omp_offloading_[^_]+_[^_]+_(.+)_l[0-9]+")
                      .match(Global.getName(), &Parts);
  std::string Name = demangle(IsTarget ? Parts[1] : Global.getName());
  return isa<Function>(Global) ? Name.substr(0, Name.find('(')) : Name;
}

/// Clang names the address of a member after the member.
static StringRef memberName(const GEPOperator &Address) {
  auto [Name, Suffix] = Address.getName().split('.');
  StringRef Stem = Name.rtrim("0123456789");
  bool IsArithmetic = is_contained({"arrayidx", "add", "incdec"}, Stem);
  // The library's own members mean nothing to the user.
  if (IsArithmetic || Name.starts_with("_"))
    return "";
  return Suffix.starts_with("member") ? Name : Stem;
}

std::string kfe::displayNameAt(const Value &Address) {
  const auto *Step = dyn_cast<GEPOperator>(&Address);
  if (!Step || Step->getName().contains(".value"))
    return displayName(Address);
  std::string Whole = displayNameAt(*Step->getPointerOperand());
  std::string Member = memberName(*Step).str();
  if (Member.empty())
    return Whole;
  if (Whole == "this")
    return Member;
  return Whole + (Step->getName().contains(".direct") ? "." : "->") + Member;
}

std::string kfe::displayName(const Value &V) {
  if (const auto *Global = dyn_cast<GlobalValue>(&V))
    return globalName(*Global);
  if (!V.getName().contains(".value")) {
    if (const auto *Load = dyn_cast<LoadInst>(&V))
      return displayNameAt(*Load->getPointerOperand());
    if (isa<GEPOperator>(V))
      return displayNameAt(V);
  }
  if (!stem(V).empty())
    return stem(V);
  if (isa<CastInst>(V) || (isMarker(&V) && !cast<CallInst>(V).arg_empty()))
    return displayName(*cast<User>(V).getOperand(0));
  if (const auto *Phi = dyn_cast<PHINode>(&V))
    for (const Value *Input : Phi->incoming_values())
      if (isa<Argument>(Input) || isMarker(Input))
        return displayName(*Input);
  return "value";
}
