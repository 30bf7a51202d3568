// An IRBuilder that also writes structured control flow and variables.

#ifndef KFE_PASS_IR_EMITTER_H
#define KFE_PASS_IR_EMITTER_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/IR/IRBuilder.h"

namespace kfe {

enum AddressSpace : unsigned { GlobalSpace = 1, LocalSpace = 3 };

/// The insertion point is always the end of an unterminated block. Index
/// arithmetic is on non-negative values that never overflow, and i64 by
/// default.
class Emitter : public llvm::IRBuilder<> {
public:
  using Action = llvm::function_ref<void()>;
  using LoopBody = llvm::function_ref<void(llvm::Value *Counter)>;

  explicit Emitter(llvm::LLVMContext &Context) : IRBuilder(Context) {}
  explicit Emitter(llvm::BasicBlock *Block) : IRBuilder(Block) {}

  llvm::Function &function() const { return *GetInsertBlock()->getParent(); }
  llvm::BasicBlock *newBlock(const llvm::Twine &Name);

  void ifThen(llvm::Value *Condition, Action Then, Action Else = nullptr);

  /// Returns Then() if \p Condition holds, else Else(). Both may return null.
  llvm::Value *choose(llvm::Value *Condition,
                      llvm::function_ref<llvm::Value *()> Then,
                      llvm::function_ref<llvm::Value *()> Else);

  /// Runs \p Body with a counter that starts at \p Begin, while that is below
  /// \p End. The body returns the counter's next value.
  void advance(llvm::Value *Begin, llvm::Value *End, const llvm::Twine &Name,
               llvm::function_ref<llvm::Value *(llvm::Value *)> Body);
  void loop(llvm::Value *Begin, llvm::Value *End, llvm::Value *Step,
            const llvm::Twine &Name, LoopBody Body);
  void loop(llvm::Value *Begin, llvm::Value *End, uint64_t Step,
            const llvm::Twine &Name, LoopBody Body) {
    loop(Begin, End, getInt64(Step), Name, Body);
  }

  /// That of the loop that was written last.
  llvm::BranchInst &lastBackedge() const { return *LastBackedge; }
  /// Keeps LLVM from unrolling that loop.
  void keepRolled();

  llvm::AllocaInst *variable(llvm::Type *Type, const llvm::Twine &Name);
  llvm::Value *read(llvm::AllocaInst *Variable) {
    return CreateLoad(Variable->getAllocatedType(), Variable);
  }

  llvm::Value *add(llvm::Value *A, llvm::Value *B) {
    return CreateAdd(A, B, "", true, true);
  }
  llvm::Value *add(llvm::Value *A, uint64_t B) { return add(A, getInt64(B)); }
  llvm::Value *multiply(llvm::Value *A, llvm::Value *B) {
    return CreateMul(A, B, "", true, true);
  }
  llvm::Value *multiply(llvm::Value *A, uint64_t B) {
    return multiply(A, getInt64(B));
  }
  llvm::Value *min(llvm::Value *A, llvm::Value *B) {
    return CreateBinaryIntrinsic(llvm::Intrinsic::smin, A, B);
  }
  llvm::Value *max(llvm::Value *A, llvm::Value *B) {
    return CreateBinaryIntrinsic(llvm::Intrinsic::smax, A, B);
  }
  llvm::Value *divideUp(llvm::Value *A, llvm::Value *B);

  /// The end of the last whole run of \p Step in [Begin, End).
  llvm::Value *wholeEnd(llvm::Value *Begin, llvm::Value *End, uint64_t Step);

  /// Calls the work-item function `kfe.<Name>`.
  llvm::Value *query(llvm::StringRef Name, unsigned Dimension);
  void barrier();
  llvm::Value *localArray(llvm::Type *Element, uint64_t Count,
                          const llvm::Twine &Name);
  /// Local memory to take the place of \p Model.
  llvm::Value *localArray(const llvm::AllocaInst &Model);

private:
  llvm::BranchInst *LastBackedge = nullptr;
};

/// Lets \p Emit add code, with control flow, before \p Next.
void insertBefore(llvm::Instruction &Next,
                  llvm::function_ref<void(Emitter &)> Emit);

} // namespace kfe

#endif // KFE_PASS_IR_EMITTER_H
