; A load may not pass the last lane's element, nor a store touch another field.

; RUN: %kfe-opt -S -passes='kfe-normalise,kfe-vectorise,kfe-interleave-accesses' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @both_fields(
; CHECK-NOT: strided
; CHECK: getelementptr float, {{.*}}, i64 7
; CHECK: shufflevector
; CHECK-COUNT-2: store <8 x float>
; CHECK-NOT: strided
; CHECK: ret void
define void @both_fields(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %y)
    "kfe.iteration"="both_fields" !kfe.program !0 {
  %even = shl nsw i64 %i, 1
  %odd = add nsw i64 %even, 1
  %x.at = getelementptr float, ptr addrspace(1) %x, i64 %even
  %v = load float, ptr addrspace(1) %x.at
  %y.at = getelementptr float, ptr addrspace(1) %y, i64 %even
  store float %v, ptr addrspace(1) %y.at
  %y.at2 = getelementptr float, ptr addrspace(1) %y, i64 %odd
  store float 0.0, ptr addrspace(1) %y.at2
  ret void
}

; CHECK-LABEL: @one_field(
; CHECK-NOT: strided.load
; CHECK: vp.strided.store
define void @one_field(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %y)
    "kfe.iteration"="one_field" !kfe.program !0 {
  %even = shl nsw i64 %i, 1
  %odd = add nsw i64 %even, 1
  %x.at = getelementptr float, ptr addrspace(1) %x, i64 %even
  %v = load float, ptr addrspace(1) %x.at
  %y.at = getelementptr float, ptr addrspace(1) %y, i64 %even
  store float %v, ptr addrspace(1) %y.at
  ret void
}

; The first store waits past the load of the second field.
; CHECK-LABEL: @updates(
; CHECK-NOT: strided
; CHECK: ret void
define void @updates(i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x)
    "kfe.iteration"="updates" !kfe.program !0 {
  %even = shl nsw i64 %i, 1
  %odd = add nsw i64 %even, 1
  %first = getelementptr float, ptr addrspace(1) %x, i64 %even
  store float 0.0, ptr addrspace(1) %first
  %second = getelementptr float, ptr addrspace(1) %x, i64 %odd
  %v = load float, ptr addrspace(1) %second
  %twice = fadd float %v, %v
  store float %twice, ptr addrspace(1) %second
  ret void
}

!0 = !{ptr @program}
