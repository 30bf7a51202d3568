// Moves constant globals to the constant address space, the only one that
// OpenCL C 1.2 has for them, together with every pointer that is derived from
// them.

#include "backend/LegalIR.h"
#include "backend/legalise/Passes.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace kfe::legalise {

Error placeTables(Module &M) {
  SetVector<Value *> Pointers;
  for (GlobalVariable &Table : M.globals())
    if (Table.getAddressSpace() < ConstantSpace &&
        any_of(Table.users(), IsaPred<Instruction>))
      Pointers.insert(&Table);
  for (size_t N = 0; N < Pointers.size(); ++N)
    for (User *U : Pointers[N]->users()) {
      auto *I = dyn_cast<Instruction>(U);
      if (isa<GetElementPtrInst, PHINode, SelectInst, FreezeInst>(U))
        Pointers.insert(I);
      else if (I && !isa<LoadInst>(I) && !isa<PtrToIntInst>(I))
        return refuse(*I, "a constant table can only be read");
      else if (isa<PtrToIntInst>(U) &&
               !all_of(U->users(), [](const User *Next) {
                 return isa<ICmpInst, SubOperator>(Next);
               }))
        return refuse(*I, "a constant table's address cannot be kept");
    }

  auto *Moved = PointerType::get(M.getContext(), ConstantSpace);
  for (Value *Pointer : Pointers) {
    if (auto *I = dyn_cast<Instruction>(Pointer))
      for (Use &Source : I->operands()) {
        if (!Source->getType()->isPointerTy() || Pointers.contains(Source))
          continue;
        if (!isa<UndefValue, ConstantPointerNull>(Source))
          return refuse(*I, "a pointer may be into a constant table or into "
                            "other memory, and OpenCL C 1.2 must know which");
        Source = ConstantPointerNull::get(Moved);
      }
  }
  for (Value *Pointer : Pointers)
    Pointer->mutateType(Moved);
  return Error::success();
}

} // namespace kfe::legalise
