; RUN: %kfe-opt -S -passes='kfe-guard-math' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @sine(
; CHECK-NOT: llvm.sin
; CHECK: br i1
; CHECK: call float @llvm.sin
; CHECK: phi float
define void @sine(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %y)
    "kfe.iteration"="sine" !kfe.program !0 {
  %x.at = getelementptr float, ptr addrspace(1) %x, i64 %i
  %v = load float, ptr addrspace(1) %x.at
  %slow = call float @llvm.sin.f32(float %v)
  %rare = fcmp ogt float %v, 100.0
  %r = select i1 %rare, float %slow, float %v
  %y.at = getelementptr float, ptr addrspace(1) %y, i64 %i
  store float %r, ptr addrspace(1) %y.at
  ret void
}

; CHECK-LABEL: @cheap(
; CHECK-NOT: br
; CHECK: select i1
define void @cheap(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %y)
    "kfe.iteration"="cheap" !kfe.program !0 {
  %x.at = getelementptr float, ptr addrspace(1) %x, i64 %i
  %v = load float, ptr addrspace(1) %x.at
  %slow = call float @llvm.fabs.f32(float %v)
  %rare = fcmp ogt float %v, 100.0
  %r = select i1 %rare, float %slow, float %v
  %y.at = getelementptr float, ptr addrspace(1) %y, i64 %i
  store float %r, ptr addrspace(1) %y.at
  ret void
}

!0 = !{ptr @program}
