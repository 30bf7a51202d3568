#include "pass/analyse/loop/Markers.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace kfe;

static constexpr StringLiteral Prefix = "kfe.marker.";

static StringRef nameOf(Marker Kind) {
  static constexpr StringLiteral Names[] = {
      "read",    "write",   "exit",      "clause",  "loaded", "iteration",
      "probe",   "member",  "fail",      "require", "size",   "buffer",
      "prelude", "reserve", "remainder", "result"};
  return Names[static_cast<unsigned>(Kind)];
}

CallInst *kfe::createMarker(IRBuilderBase &Builder, Marker Kind, Type *Result,
                            ArrayRef<Value *> Operands, const Twine &Name) {
  std::string Symbol;
  raw_string_ostream(Symbol) << Prefix << nameOf(Kind) << '.' << *Result;
  FunctionCallee Callee =
      Builder.GetInsertBlock()->getModule()->getOrInsertFunction(
          Symbol, FunctionType::get(Result, /*isVarArg=*/true));
  auto *Declaration = cast<Function>(Callee.getCallee());
  Declaration->setDoesNotThrow();
  // A call that returns would be erased with the `unreachable` after it.
  Declaration->addFnAttr(Kind == Marker::Fail ? Attribute::NoReturn
                                              : Attribute::WillReturn);
  if (Result->isVoidTy()) {
    Declaration->setOnlyAccessesInaccessibleMemory();
    Declaration->addFnAttr(Attribute::NoMerge);
  } else {
    Declaration->setDoesNotAccessMemory();
  }
  return Builder.CreateCall(Callee, Operands, Name);
}

bool kfe::isMarker(const Value *V) {
  const auto *Call = dyn_cast<CallInst>(V);
  return Call && Call->getCalledOperand()->getName().starts_with(Prefix);
}

CallInst *kfe::asMarker(Value *V, Marker Kind) {
  if (!isMarker(V))
    return nullptr;
  auto *Call = cast<CallInst>(V);
  StringRef Name = Call->getCalledOperand()->getName().substr(Prefix.size());
  return Name.starts_with(nameOf(Kind)) ? Call : nullptr;
}

SmallVector<CallInst *> kfe::findMarkers(Function &F, Marker Kind) {
  SmallVector<CallInst *> Found;
  for (Instruction &I : instructions(F))
    if (CallInst *Call = asMarker(&I, Kind))
      Found.push_back(Call);
  return Found;
}

uint64_t kfe::constantOperand(const CallInst &Call, unsigned Index) {
  return cast<ConstantInt>(Call.getArgOperand(Index))->getZExtValue();
}

void kfe::eraseMarkerDeclarations(Module &M) {
  for (Function &F : make_early_inc_range(M))
    if (F.getName().starts_with(Prefix))
      F.eraseFromParent();
}
