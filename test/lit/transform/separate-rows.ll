; RUN: %kfe-opt -S -passes='kfe-separate-rows' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @twice(
; CHECK: load
; CHECK-NOT: load
; CHECK: store double %second
; CHECK-NOT: store
; CHECK-LABEL: i1 @twice.precondition(
define void @twice(
    i64 "kfe.index"="0" %i, ptr addrspace(1) noalias "kfe.array"="0" %x,
    i64 "kfe.scalar"="0" %n)
    "kfe.iteration"="twice" !kfe.program !0 {
  %below = add nsw i64 %i, %n
  %from = getelementptr double, ptr addrspace(1) %x, i64 %below
  %to = getelementptr double, ptr addrspace(1) %x, i64 %i
  %value = load double, ptr addrspace(1) %from
  store double %value, ptr addrspace(1) %to
  %again = load double, ptr addrspace(1) %from
  %second = fadd double %value, %again
  store double %second, ptr addrspace(1) %to
  ret void
}

!0 = !{ptr @program}
