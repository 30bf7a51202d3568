; RUN: %kfe-opt -S -passes='kfe-vectorise<level=0;lanes=4>,kfe-transpose-runs' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @swap(
; CHECK-NOT: strided
; CHECK-COUNT-4: load <2 x double>
; CHECK-COUNT-4: store <2 x double>
; CHECK-NOT: strided
define void @swap(
    i64 "kfe.index"="0" %i, ptr addrspace(1) noalias "kfe.array"="0" %x,
    i64 "kfe.scalar"="0" %n)
    "kfe.iteration"="swap" !kfe.program !0 {
  %first = mul nsw i64 %i, %n
  %second = add nsw i64 %first, 1
  %first.at = getelementptr double, ptr addrspace(1) %x, i64 %first
  %second.at = getelementptr double, ptr addrspace(1) %x, i64 %second
  %a = load double, ptr addrspace(1) %first.at
  %b = load double, ptr addrspace(1) %second.at
  store double %a, ptr addrspace(1) %second.at
  store double %b, ptr addrspace(1) %first.at
  ret void
}

; The second load cannot pass this store.
; CHECK-LABEL: @between(
; CHECK-NOT: load <2 x double>
; CHECK: ret void
define void @between(
    i64 "kfe.index"="0" %i, ptr addrspace(1) noalias "kfe.array"="0" %x,
    i64 "kfe.scalar"="0" %n)
    "kfe.iteration"="between" !kfe.program !0 {
  %first = mul nsw i64 %i, %n
  %second = add nsw i64 %first, 1
  %first.at = getelementptr double, ptr addrspace(1) %x, i64 %first
  %second.at = getelementptr double, ptr addrspace(1) %x, i64 %second
  %a = load double, ptr addrspace(1) %first.at
  store double 1.0, ptr addrspace(1) %x
  %b = load double, ptr addrspace(1) %second.at
  store double %a, ptr addrspace(1) %second.at
  store double %b, ptr addrspace(1) %first.at
  ret void
}

!0 = !{ptr @program}
