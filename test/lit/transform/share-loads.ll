; RUN: %kfe-opt -S -passes='kfe-share-loads' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @equal(
; CHECK: fadd float %first, %first
define void @equal(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %y, i64 "kfe.scalar"="0" %n)
    "kfe.iteration"="equal" !kfe.program !0 {
  %below = add nsw i64 %i, 1
  %one = mul nsw i64 %below, %n
  %row = mul nsw i64 %i, %n
  %other = add nsw i64 %row, %n
  %x.at = getelementptr float, ptr addrspace(1) %x, i64 %one
  %first = load float, ptr addrspace(1) %x.at
  %x.at2 = getelementptr float, ptr addrspace(1) %x, i64 %other
  %second = load float, ptr addrspace(1) %x.at2
  %r = fadd float %first, %second
  %y.at = getelementptr float, ptr addrspace(1) %y, i64 %i
  store float %r, ptr addrspace(1) %y.at
  ret void
}

; CHECK-LABEL: @overwritten(
; CHECK: fadd float %first, %second
define void @overwritten(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %y, i64 "kfe.scalar"="0" %n)
    "kfe.iteration"="overwritten" !kfe.program !0 {
  %below = add nsw i64 %i, 1
  %one = mul nsw i64 %below, %n
  %row = mul nsw i64 %i, %n
  %other = add nsw i64 %row, %n
  %x.at = getelementptr float, ptr addrspace(1) %x, i64 %one
  %first = load float, ptr addrspace(1) %x.at
  %y.at = getelementptr float, ptr addrspace(1) %y, i64 %row
  store float 0.0, ptr addrspace(1) %y.at
  %x.at2 = getelementptr float, ptr addrspace(1) %x, i64 %other
  %second = load float, ptr addrspace(1) %x.at2
  %r = fadd float %first, %second
  %y.at2 = getelementptr float, ptr addrspace(1) %y, i64 %i
  store float %r, ptr addrspace(1) %y.at2
  ret void
}

!0 = !{ptr @program}
