; RUN: %kfe-opt -S -passes='kfe-allow-repeats<level=0>' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @update(
; CHECK: [[KEPT:%.*]] = select i1 %new, double %twice, double %old
; CHECK: store double [[KEPT]]
define void @update(
    i64 "kfe.index"="0" %i, ptr addrspace(1) noalias "kfe.array"="0" %x)
    "kfe.iteration"="update" !kfe.program !0 {
  %at = getelementptr double, ptr addrspace(1) %x, i64 %i
  %old = load double, ptr addrspace(1) %at
  %twice = fadd double %old, %old
  store double %twice, ptr addrspace(1) %at
  ret void
}

; Doing this again changes nothing.
; CHECK-LABEL: @copy(
; CHECK-NOT: select
; CHECK: ret void
define void @copy(
    i64 "kfe.index"="0" %i, ptr addrspace(1) noalias "kfe.array"="0" %x,
    ptr addrspace(1) noalias "kfe.array"="1" %y)
    "kfe.iteration"="copy" !kfe.program !0 {
  %from = getelementptr double, ptr addrspace(1) %y, i64 %i
  %value = load double, ptr addrspace(1) %from
  %to = getelementptr double, ptr addrspace(1) %x, i64 %i
  store double %value, ptr addrspace(1) %to
  ret void
}

; A second run would follow another index.
; CHECK-LABEL: @follow(
; CHECK-NOT: select
; CHECK: ret void
define void @follow(
    i64 "kfe.index"="0" %i, ptr addrspace(1) noalias "kfe.array"="0" %x,
    ptr addrspace(1) noalias "kfe.array"="1" %y)
    "kfe.iteration"="follow" !kfe.program !0 {
  %at = getelementptr double, ptr addrspace(1) %x, i64 %i
  %link = load i64, ptr addrspace(1) %at
  %from = getelementptr double, ptr addrspace(1) %y, i64 %link
  %value = load double, ptr addrspace(1) %from
  store double %value, ptr addrspace(1) %at
  ret void
}

!0 = !{ptr @program}
