; RUN: %kfe-opt -S -passes='kfe-narrow-indices' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; A constant is added last, where the access can hold it.
; CHECK-LABEL: @offset(
; CHECK: mul i32
; CHECK: [[WIDE:%.*]] = sext i32
; CHECK: [[INDEX:%.*]] = add nsw i64 [[WIDE]], 3
; CHECK: getelementptr float, ptr addrspace(1) %a, i64 [[INDEX]]
define void @offset(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %a, i64 "kfe.scalar"="0" %n)
    "kfe.iteration"="offset" !kfe.program !0 {
  %row = mul nsw i64 %i, %n
  %index = add nsw i64 %row, 3
  %at = getelementptr float, ptr addrspace(1) %a, i64 %index
  store float 0.0, ptr addrspace(1) %at
  ret void
}

; A quotient depends on the high half too.
; CHECK-LABEL: @quotient(
; CHECK: [[WHOLE:%.*]] = sdiv i64
; CHECK: trunc i64 [[WHOLE]] to i32
define void @quotient(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %a, i64 "kfe.scalar"="0" %n)
    "kfe.iteration"="quotient" !kfe.program !0 {
  %index = sdiv i64 %n, %i
  %at = getelementptr float, ptr addrspace(1) %a, i64 %index
  store float 0.0, ptr addrspace(1) %at
  ret void
}

!0 = !{ptr @program}
