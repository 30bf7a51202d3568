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
void callIfResident(llvm::IRBuilderBase &Builder, llvm::StringRef Name,
                    llvm::ArrayRef<llvm::Value *> Args,
                    kfe_fetch_cause Cause = KFE_FETCH_ACCESS);
bool isCallIfResident(const llvm::Instruction &I);
void emitTouch(llvm::IRBuilderBase &Builder, const Touch &T);
void emitRelease(llvm::IRBuilderBase &Builder, const Release &R);

/// Drops the device's copy of the stack that an alloca or a stackrestore
/// covers.
void emitStackMove(llvm::Instruction &Move);

/// The rest may change the control flow, and emitSyncOnUnwind() may replace \p
/// Call.
llvm::Instruction *pointAfter(llvm::CallBase &Call);
/// Continues in a new block that runs only while something is on the device.
void enterIfResident(llvm::IRBuilderBase &Builder);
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
