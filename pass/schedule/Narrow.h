// Does arithmetic on bytes in 16 bits, where C promoted it to 32.

#ifndef KFE_PASS_SCHEDULE_NARROW_H
#define KFE_PASS_SCHEDULE_NARROW_H

namespace llvm {
class Function;
} // namespace llvm

namespace kfe::schedule {

/// Narrows each vector operation whose operands and result provably fit, so
/// that a register holds twice the lanes.
void narrowIntegers(llvm::Function &Wide);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_NARROW_H
