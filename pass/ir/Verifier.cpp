#include "pass/ir/Verifier.h"
#include "pass/ir/Descriptors.h"
#include "pass/ir/Emitter.h"
#include "pass/ir/Iteration.h"
#include "pass/ir/Operations.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace kfe;

namespace {
class Verifier {
public:
  explicit Verifier(Function &F) : F(F), Info(infoOf(F)) {}

  bool verifyIteration();
  bool verifyKernel(const KernelRecord &Record);

private:
  /// Reports \p Rule unless it \p Holds.
  void require(bool Holds, const Twine &Rule, const Value *Culprit = nullptr);
  void verifyParameter(const Argument &A);
  void verifyState();
  void verifyInstruction(Instruction &I);
  void verifyDescriptor(const GlobalVariable &Loop);

  Function &F;
  IterationInfo Info;
  bool IsValid = true;
};
} // namespace

void Verifier::require(bool Holds, const Twine &Rule, const Value *Culprit) {
  if (Holds)
    return;
  IsValid = false;
  std::string Text;
  if (Culprit)
    raw_string_ostream(Text) << ": " << *Culprit;
  F.getContext().emitError("kfe: malformed kernel IR in '" + F.getName() +
                           "': " + Rule + Text);
}

static bool isNumber(const Type *T) {
  return T->isIntegerTy() || T->isFloatTy() || T->isDoubleTy();
}

static bool isGlobalPointer(const Type *T) {
  return T->isPointerTy() && T->getPointerAddressSpace() == GlobalSpace;
}

void Verifier::verifyParameter(const Argument &A) {
  Type *T = A.getType();
  require(
      count_if(ArrayRef{Role::Index, Role::State, Role::Array, Role::Scalar},
               [&](Role Kind) { return numberIn(Kind, A); }) == 1,
      "a parameter must be one index, state, array or scalar", &A);
  if (numberIn(Role::Index, A))
    require(T->isIntegerTy(64), "an index must be an i64", &A);
  if (numberIn(Role::Array, A))
    require(isGlobalPointer(T), "an array must be in address space 1", &A);
  if (numberIn(Role::State, A))
    require(isNumber(T), "state must be a number", &A);
  if (numberIn(Role::Scalar, A))
    require(isNumber(T) &&
                is_contained({8U, 16U, 32U, 64U}, T->getScalarSizeInBits()),
            "a scalar must be a number of 8, 16, 32 or 64 bits", &A);
  if (isSectionReduction(A))
    require(numberIn(Role::Array, A) && sectionReductionOf(A),
            "a section reduction must be an array with OP:TYPE", &A);
}

void Verifier::verifyState() {
  auto Fields = map_to_vector(parametersIn(Role::State, F),
                              std::mem_fn(&Argument::getType));
  Type *State = stateType(F.getContext(), Fields);
  require(F.getReturnType() == State, "it must return its state");
  if (Fields.empty())
    return;
  auto Both = to_vector(concat<Type *>(Fields, Fields));
  require(Info.Combine && !Info.Combine->isDeclaration() &&
              Info.Combine->getFunctionType() ==
                  FunctionType::get(State, Both, false),
          "state needs a function that combines two of them");
}

static bool isBase(const Value *V) { return isa<Argument, AllocaInst>(V); }

static bool mayBeCalled(const CallInst &Call) {
  return (isa<IntrinsicInst>(Call) && !isa<MemIntrinsic>(Call)) ||
         mathBuiltinOf(Call) || isLeastOfLanes(Call) ||
         Call.getCalledOperand()->getName() == PoolLookupName;
}

void Verifier::verifyInstruction(Instruction &I) {
  if (I.isTerminator())
    return require(isa<BranchInst, ReturnInst>(I),
                   "a block must end in br or ret", &I);
  if (auto *Private = dyn_cast<AllocaInst>(&I))
    return require(
        Private->isStaticAlloca() &&
            sizeSlotOf(*Private).value_or(0) < std::max(Info.SlotCount, 1U),
        "an alloca must be static, and its size in a slot of the launch", &I);
  if (auto *Address = dyn_cast<GetElementPtrInst>(&I))
    return require(isBase(Address->getPointerOperand()) &&
                       Address->getNumIndices() == 1,
                   "an address must be a base with one index", &I);
  require(I.getType()->isVoidTy() || isNumber(I.getType()) ||
              (I.getType()->isStructTy() &&
               isa<CallInst, AtomicCmpXchgInst, InsertValueInst>(I)),
          "a value must be an integer, a float or a double", &I);
  if (auto *Call = dyn_cast<CallInst>(&I))
    return require(mayBeCalled(*Call), "it may not make this call", &I);
  for (Use &Operand : I.operands())
    if (Operand->getType()->isPointerTy())
      require(&Operand == addressUse(I) && !isa<Constant>(Operand),
              "a pointer may only be the address of an access to a parameter "
              "or an alloca",
              &I);
}

void Verifier::verifyDescriptor(const GlobalVariable &Loop) {
  auto States = [&](uint64_t kfe_loop::*Member, uint64_t Number) {
    auto *Stated = dyn_cast<ConstantInt>(fieldOf(Loop, Member));
    return Stated && Stated->getValue() == Number;
  };
  require(States(&kfe_loop::abi_version, KFE_ABI_VERSION),
          "its loop is for another version of libkfe; extract it again");
  require(States(&kfe_loop::levels, levelCount(F)) &&
              States(&kfe_loop::array_count, Info.ArrayCount) &&
              States(&kfe_loop::scalar_count, Info.SlotCount),
          "its loop must have as many levels, arrays and slots");
  for (const Argument &A : F.args())
    for (Role Kind : {Role::Array, Role::State, Role::Scalar})
      if (std::optional<unsigned> Number = numberIn(Kind, A))
        require(*Number <
                    (Kind == Role::Array ? Info.ArrayCount : Info.SlotCount),
                "the launch has no such array or slot", &A);
}

bool Verifier::verifyIteration() {
  require(!isTransformed(F), "a transformation's result cannot be scheduled; "
                             "give kfe-schedule what kfe-extract made");
  if (!IsValid)
    return false;
  require(Info.Program, "it must name its program");
  unsigned Levels = levelCount(F);
  require(Levels >= 1 && Levels <= KFE_MAX_LEVELS &&
              all_of(seq(Levels), [&](unsigned L) { return indexOf(F, L); }),
          "it must have one to three indices, numbered from 0");
  for (const Argument &A : F.args())
    verifyParameter(A);
  verifyState();

  for (Instruction &I : instructions(F))
    verifyInstruction(I);
  require(count_if(instructions(F), IsaPred<ReturnInst>) == 1,
          "it must have one ret");
  ReversePostOrderTraversal<const Function *> Order(&F);
  require(!containsIrreducibleCFG<const BasicBlock *>(
              Order, LoopInfo(DominatorTree(F))),
          "its control flow must be reducible");

  if (const GlobalVariable *Loop = loopOf(F))
    verifyDescriptor(*Loop);
  return IsValid;
}

bool Verifier::verifyKernel(const KernelRecord &Record) {
  require(F.getCallingConv() == CallingConv::SPIR_KERNEL &&
              F.getReturnType()->isVoidTy(),
          "a kernel must be a spir_kernel that returns void");
  for (auto [A, P] : zip_equal(F.args(), Record.Parameters))
    require(P.kind <= KFE_PARAM_CARRIED &&
                (isPointer(P) ? isGlobalPointer(A.getType())
                              : isNumber(A.getType())),
            "a parameter must have the type of its kind", &A);
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I))
      require(Call->getCalledFunction() &&
                  Call->getCalledFunction()->isDeclaration(),
              "a kernel's calls must have been inlined", &I);
  return IsValid;
}

bool kfe::verifyKernelIR(Module &M) {
  bool IsValid = true;
  for (Function &F : M)
    if (isIteration(F))
      IsValid &= Verifier(F).verifyIteration();
    else if (std::optional<KernelRecord> Record = readRecord(F))
      IsValid &= Verifier(F).verifyKernel(*Record);
  return IsValid;
}
