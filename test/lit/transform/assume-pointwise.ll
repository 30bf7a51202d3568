; RUN: %kfe-opt -S -passes=kfe-assume-pointwise %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @copy(
; CHECK-SAME: ptr addrspace(1) "kfe.array"="0" "kfe.may-coincide" "kfe.pointwise" %a,
; CHECK-SAME: ptr addrspace(1) noalias "kfe.array"="1" %b)
define void @copy(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" "kfe.may-coincide" %a,
    ptr addrspace(1) "kfe.array"="1" %b)
    "kfe.iteration"="copy" !kfe.program !0 {
  %b.at = getelementptr i32, ptr addrspace(1) %b, i64 %i
  %value = load i32, ptr addrspace(1) %b.at
  %a.at = getelementptr i32, ptr addrspace(1) %a, i64 %i
  store i32 %value, ptr addrspace(1) %a.at
  ret void
}

; CHECK-LABEL: @pooled(
; CHECK-NOT: noalias
; CHECK: ret void
define void @pooled(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" "kfe.pooled" %a,
    ptr addrspace(1) "kfe.array"="1" %b)
    "kfe.iteration"="pooled" !kfe.program !0 {
  %b.at = getelementptr i32, ptr addrspace(1) %b, i64 %i
  %value = load i32, ptr addrspace(1) %b.at
  %a.at = getelementptr i32, ptr addrspace(1) %a, i64 %i
  store i32 %value, ptr addrspace(1) %a.at
  ret void
}

!0 = !{ptr @program}
