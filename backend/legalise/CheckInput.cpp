// Refuses what no later pass can express, while the IR is still as its author
// wrote it.

#include "backend/LegalIR.h"
#include "backend/legalise/Passes.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace kfe::legalise {

static constexpr unsigned MaxIntegerBits = 1024;
static constexpr uint64_t MaxScalars = 4096;
static constexpr unsigned MaxCallDepth = 200;

static uint64_t countScalars(const Type *T) {
  if (T->isArrayTy())
    return SaturatingMultiply(T->getArrayNumElements(),
                              countScalars(T->getArrayElementType()));
  if (!T->isStructTy())
    return laneCount(T);
  uint64_t Count = 1;
  for (const Type *Field : T->subtypes())
    Count = SaturatingAdd(Count, countScalars(Field));
  return Count;
}

/// Why a value cannot have the type \p T; empty if it can.
static std::string typeFault(const Type *T) {
  if (countScalars(T) > MaxScalars)
    return formatv("a value has more than {0} elements", MaxScalars);
  if (T->isAggregateType() || isa<FixedVectorType>(T)) {
    for (const Type *Part : T->subtypes())
      if (std::string Fault = typeFault(Part); !Fault.empty())
        return Fault;
    return "";
  }
  if (T->isIntegerTy() && T->getIntegerBitWidth() > MaxIntegerBits)
    return formatv("an integer has more than {0} bits", MaxIntegerBits);
  if (T->isPointerTy() && T->getPointerAddressSpace() > LocalSpace)
    return formatv("OpenCL C 1.2 has no address space {0}",
                   T->getPointerAddressSpace());
  if (T->isIntegerTy() || T->isLabelTy() || isLegalType(T))
    return "";
  return formatv("OpenCL C 1.2 has no type like '{0}'", *T);
}

static std::string objectFault(const GlobalVariable &Object) {
  if (Object.getAddressSpace() == LocalSpace) {
    if (Object.hasInitializer() && !isa<UndefValue>(Object.getInitializer()))
      return "local memory cannot have an initial value";
  } else if (!Object.isConstant() || !Object.hasInitializer()) {
    return "only constant tables can be globals in OpenCL C 1.2";
  }
  Type *T = Object.getValueType();
  return T->isSized() && !T->isScalableTy() ? "" : "its size is not fixed";
}

static std::string operandFault(const Use &U) {
  if (const auto *Object = dyn_cast<GlobalVariable>(U)) {
    if (std::string Fault = objectFault(*Object); !Fault.empty())
      return formatv("cannot use '{0}': {1}", Object->getName(), Fault);
  } else if (isa<Constant>(U) && !isa<ConstantData, ConstantAggregate>(U)) {
    const auto *Call = dyn_cast<CallInst>(U.getUser());
    if (!Call || !Call->isCallee(&U))
      return "OpenCL C has no addresses of code";
  }
  return typeFault(U->getType());
}

static std::string callFault(const CallInst &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (Call.isInlineAsm())
    return "OpenCL C has no inline assembly";
  if (!Callee)
    return "OpenCL C has no indirect calls";
  if (Callee->isVarArg() && !Callee->isIntrinsic())
    return "OpenCL C has no variable argument lists";
  if (Callee->isDeclaration() && !Callee->isIntrinsic() &&
      !Callee->getName().starts_with("kfe."))
    return formatv("'{0}' has no body", Callee->getName());
  return Call.hasOperandBundles() || Call.isMustTailCall()
             ? "OpenCL C has only plain calls"
             : "";
}

static bool writesConstantMemory(const Instruction &I) {
  const Value *Target = nullptr;
  if (const auto *Store = dyn_cast<StoreInst>(&I))
    Target = Store->getPointerOperand();
  else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I))
    Target = I.getOperand(0);
  return Target && Target->getType()->getPointerAddressSpace() == ConstantSpace;
}

static std::string instructionFault(const Instruction &I) {
  if (isa<AddrSpaceCastInst>(I))
    return "OpenCL C 1.2 cannot cast between address spaces";
  if (I.isEHPad() || isa<VAArgInst>(I) ||
      (I.isTerminator() && !isa<BranchInst, SwitchInst, ReturnInst>(I)))
    return formatv("OpenCL C has nothing like '{0}'", I.getOpcodeName());
  if (const auto *Array = dyn_cast<AllocaInst>(&I))
    if (!Array->isStaticAlloca() || Array->getAddressSpace() != PrivateSpace ||
        Array->getAllocatedType()->isScalableTy())
      return "an alloca must be private, of fixed size and in the entry block";
  if (const auto *Offset = dyn_cast<GetElementPtrInst>(&I))
    if (Offset->getSourceElementType()->isScalableTy())
      return typeFault(Offset->getSourceElementType());
  if (writesConstantMemory(I))
    return "constant memory cannot be written";
  if (const auto *Call = dyn_cast<CallInst>(&I))
    if (std::string Fault = callFault(*Call); !Fault.empty())
      return Fault;
  for (const Use &U : I.operands())
    if (std::string Fault = operandFault(U); !Fault.empty())
      return Fault;
  return typeFault(I.getType());
}

static Error checkKernel(const Function &Kernel) {
  for (const Argument &Parameter : Kernel.args()) {
    const Type *T = Parameter.getType();
    if (!isLegalType(T) || T->isIntOrIntVectorTy(1) || !typeFault(T).empty() ||
        Parameter.hasPassPointeeByValueCopyAttr() ||
        (T->isPointerTy() && T->getPointerAddressSpace() == PrivateSpace))
      return refuse(Kernel, formatv("a kernel cannot take '{0}'", Parameter));
  }
  return Error::success();
}

static Error checkCalls(Module &M) {
  CallGraph Calls(M);
  DenseMap<const CallGraphNode *, unsigned> Depths;
  for (auto Group = scc_begin(&Calls); !Group.isAtEnd(); ++Group)
    for (const CallGraphNode *Node : *Group) {
      const Function *F = Node->getFunction();
      if (!F || F->isDeclaration())
        continue;
      if (Group.hasCycle())
        return refuse(*F, "OpenCL C has no recursion");
      unsigned Depth = 1;
      for (const CallGraphNode *Callee : make_second_range(*Node))
        Depth = std::max(Depth, Depths.lookup(Callee) + 1);
      if (Depth > MaxCallDepth)
        return refuse(*F, formatv("calls nest over {0} deep", MaxCallDepth));
      Depths[Node] = Depth;
    }
  return Error::success();
}

Error checkInput(Module &M) {
  if (none_of(M, isKernel))
    return createStringError("the module defines no spir_kernel function");
  const DataLayout &Layout = M.getDataLayout();
  if (Layout.isBigEndian() || any_of(seq(LocalSpace + 1), [&](unsigned Space) {
        return Layout.getPointerSizeInBits(Space) != 64 ||
               Layout.getIndexSizeInBits(Space) != 64;
      }))
    return createStringError(
        "the data layout must be little-endian, with 64-bit pointers");
  for (Function &F : M) {
    if (isKernel(F)) {
      if (Error Failure = checkKernel(F))
        return Failure;
      // The call graph starts from the functions that are visible.
      F.setLinkage(Function::ExternalLinkage);
    }
    for (const Instruction &I : instructions(F))
      if (std::string Fault = instructionFault(I); !Fault.empty())
        return refuse(I, Fault);
  }
  return checkCalls(M);
}

} // namespace kfe::legalise
