// Emits the calls of kfe/transfers.h.

#ifndef KFE_PASS_TRANSFERS_RUNTIMECALLS_H
#define KFE_PASS_TRANSFERS_RUNTIMECALLS_H

#include "kfe/transfers.h"
#include "llvm/IR/IRBuilder.h"

namespace kfe::transfers {

/// Memory that host code is about to use.
struct Touch {
  llvm::Value *Pointer, *Bytes;
  kfe_touch_kind Kind;
};

/// Memory whose life is about to end.
struct Release {
  llvm::Value *Pointer, *Bytes;
  kfe_release_kind Kind;
};

/// Each of these costs a load and a branch while nothing is on the device.
void emitSync(llvm::IRBuilderBase &Builder);
void emitBeforeOutput(llvm::IRBuilderBase &Builder);
void emitTouch(llvm::IRBuilderBase &Builder, const Touch &T);
void emitRelease(llvm::IRBuilderBase &Builder, const Release &R);

/// These two change the control flow, and the second may replace \p Call.
void emitNewBlock(llvm::CallBase &Call, llvm::ArrayRef<llvm::Value *> Factors);
void emitSyncOnUnwind(llvm::CallBase &Call);

/// Calls kfe_release before \p Free if any stay exists. The module need not be
/// linked with libkfe.
void emitEndOfStays(llvm::Instruction &Free, const Release &R);

/// Sets kfe_has_mapped after \p Map, if the program has libkfe.
void emitMapNotice(llvm::CallBase &Map);

/// Replaces data directives with calls to kfe_data. Says if there were any.
bool lowerDataDirectives(llvm::Module &M);

} // namespace kfe::transfers

#endif // KFE_PASS_TRANSFERS_RUNTIMECALLS_H
