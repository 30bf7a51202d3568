; Each pass runs alone, and leaves valid IR.
; RUN: kfe-translate --passes=lower-masked-memory %s | FileCheck %s --check-prefix=MASKED
; RUN: kfe-translate --passes=lower-atomics %s | FileCheck %s --check-prefix=ATOMIC
; RUN: kfe-translate --passes=inline-helpers %s | FileCheck %s --check-prefix=INLINE
; RUN: kfe-translate --passes=make-reducible %s | FileCheck %s --check-prefix=CYCLE
; RUN: kfe-translate --passes=shape-arrays %s | FileCheck %s --check-prefix=PADDED
; RUN: not kfe-translate --passes=nonsense %s 2>&1 | FileCheck %s --check-prefix=UNKNOWN
; RUN: kfe-translate %s | tee %t.cl | FileCheck %s --check-prefix=WHOLE
; RUN: clang -x cl -cl-std=CL1.2 -fsyntax-only %t.cl
; UNKNOWN: there is no pass called 'nonsense'
; WHOLE: cl_khr_fp64
; WHOLE: cl_khr_int64_base_atomics
; WHOLE: constant int table[2] = {
; WHOLE-NEXT: 7, -1

; MASKED: call void @masked_store_int4(
; MASKED: define internal void @masked_store_int4(
; MASKED: call i1 @llvm.vector.reduce.and
; MASKED: store <4 x i32> %value, ptr addrspace(1) %base, align 4
define spir_kernel void @masked(ptr addrspace(1) %p, <4 x i32> %v) {
  %on = icmp sgt <4 x i32> %v, zeroinitializer
  call void @llvm.masked.store(<4 x i32> %v, ptr addrspace(1) align 4 %p, <4 x i1> %on)
  ret void
}

; ATOMIC: call {{.*}}atomic_max
; ATOMIC: call double @update_double_fadd(ptr addrspace(3) %q
; ATOMIC: call {{.*}}atom_cmpxchg
define spir_kernel void @atomics(ptr addrspace(1) %p, ptr addrspace(3) %q) {
  atomicrmw umax ptr addrspace(1) %p, i32 1 monotonic
  atomicrmw fadd ptr addrspace(3) %q, double 1.0 monotonic
  ret void
}

; INLINE-LABEL: @calls(
; INLINE-NOT: call {{.*}} @
; INLINE: call i32 @first(ptr addrspace(1) %p)
@table = addrspace(1) constant [2 x i32] [i32 7, i32 -1]
define i32 @first(ptr addrspace(1) %p) noinline {
  %v = load volatile i32, ptr addrspace(1) %p
  ret i32 %v
}
define i128 @widen(i32 %x) noinline {
  %w = sext i32 %x to i128
  ret i128 %w
}
define spir_kernel void @calls(ptr addrspace(1) %p) {
  %t = call i32 @first(ptr addrspace(1) @table)
  %w = call i128 @widen(i32 %t)
  store i128 %w, ptr addrspace(1) %p
  call i32 @first(ptr addrspace(1) %p)
  ret void
}

; CYCLE-LABEL: @tangle(
; CYCLE: %entry = phi i32
; CYCLE: br i1 %{{[0-9]+}}, label %{{a|b}}
define spir_kernel void @tangle(ptr addrspace(1) %p, i32 %n) {
  %c = trunc i32 %n to i1
  br i1 %c, label %a, label %b
a:
  store volatile i32 1, ptr addrspace(1) %p
  br label %b
b:
  %again = load volatile i1, ptr addrspace(1) %p
  br i1 %again, label %a, label %exit
exit:
  ret void
}

; PADDED: %short = alloca [8 x i32]
define spir_kernel void @oversized(ptr addrspace(1) %p, i32 %n) {
  %short = alloca [3 x i32]
  store i32 %n, ptr %short
  %long = icmp sge i32 %n, 8
  br i1 %long, label %vector, label %done
vector:
  %v = load <8 x i32>, ptr %short
  store <8 x i32> %v, ptr addrspace(1) %p
  br label %done
done:
  ret void
}
