; RUN: %kfe-opt -S -passes='kfe-normalise<disjoint=1>,kfe-fuse-section-updates,kfe-merge-updates' %s \
; RUN:   | FileCheck %s --implicit-check-not=atomicrmw

@program = external constant { ptr, ptr, i64 }

; The group's update of an element is a plain one, after all have posted theirs.
; CHECK-LABEL: @weigh(
; CHECK: store float 2.500000e+00, ptr addrspace(3)
; CHECK-DAG: @kfe.barrier
; CHECK-DAG: store float {{.*}} ptr addrspace(1)
define void @weigh(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.reduce"="add:float" "kfe.array"="1" %bins)
    "kfe.iteration"="weigh" !kfe.program !0 {
  %x.at = getelementptr i64, ptr addrspace(1) %x, i64 %i
  %bin = load i64, ptr addrspace(1) %x.at
  %at = getelementptr float, ptr addrspace(1) %bins, i64 %bin
  %old = load float, ptr addrspace(1) %at
  %new = fadd float %old, 2.5
  store float %new, ptr addrspace(1) %at
  ret void
}

!0 = !{ptr @program}
