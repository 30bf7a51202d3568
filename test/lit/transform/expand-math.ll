; RUN: %kfe-opt -S -passes='kfe-expand-math' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @single(
; CHECK-NOT: kfe_pow
; CHECK: {{fmul|fmuladd.*}} double
define void @single(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %y, float "kfe.scalar"="0" %p)
    "kfe.iteration"="single" !kfe.program !0 {
  %x.at = getelementptr float, ptr addrspace(1) %x, i64 %i
  %v = load float, ptr addrspace(1) %x.at
  %r = call float @llvm.pow.f32(float %v, float %p)
  %y.at = getelementptr float, ptr addrspace(1) %y, i64 %i
  store float %r, ptr addrspace(1) %y.at
  ret void
}

; CHECK-LABEL: @twice(
; CHECK-NOT: llvm.pow
; CHECK: call double @llvm.fma.f64
; CHECK: call double @kfe.math.pow.f64
define void @twice(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %y, double "kfe.scalar"="0" %p)
    "kfe.iteration"="twice" !kfe.program !0 {
  %x.at = getelementptr double, ptr addrspace(1) %x, i64 %i
  %v = load double, ptr addrspace(1) %x.at
  %r = call double @llvm.pow.f64(double %v, double %p)
  %y.at = getelementptr double, ptr addrspace(1) %y, i64 %i
  store double %r, ptr addrspace(1) %y.at
  ret void
}

!0 = !{ptr @program}
