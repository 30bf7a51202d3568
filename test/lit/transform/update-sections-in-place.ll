; RUN: %kfe-opt -S -passes='kfe-fuse-section-updates,kfe-update-sections-in-place' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @counts(
; CHECK-NOT: kfe.reduce
; CHECK: atomicrmw add ptr addrspace(1) %at, i32 1
define void @counts(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.reduce"="add:i32" "kfe.array"="1" %bins)
    "kfe.iteration"="counts" !kfe.program !0 {
  %x.at = getelementptr i64, ptr addrspace(1) %x, i64 %i
  %bin = load i64, ptr addrspace(1) %x.at
  %at = getelementptr i32, ptr addrspace(1) %bins, i64 %bin
  %old = load i32, ptr addrspace(1) %at
  %new = add i32 %old, 1
  store i32 %new, ptr addrspace(1) %at
  ret void
}

; The order of these additions would differ between runs.
; CHECK-LABEL: @weights(
; CHECK-SAME: "kfe.reduce"="add:float"
define void @weights(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.reduce"="add:float" "kfe.array"="1" %bins)
    "kfe.iteration"="weights" !kfe.program !0 {
  %x.at = getelementptr i64, ptr addrspace(1) %x, i64 %i
  %bin = load i64, ptr addrspace(1) %x.at
  %at = getelementptr float, ptr addrspace(1) %bins, i64 %bin
  %old = load float, ptr addrspace(1) %at
  %new = fadd float %old, 0.5
  store float %new, ptr addrspace(1) %at
  ret void
}

!0 = !{ptr @program}
