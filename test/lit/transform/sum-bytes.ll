; RUN: %kfe-opt -S -passes='kfe-normalise,kfe-vectorise<lanes=16>,kfe-sum-bytes' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @unsigned(
; CHECK-NOT: llvm.abs
; CHECK: call <4 x i32> @kfe.distance_sums(<16 x i8>
define { i32 } @unsigned(
    i64 "kfe.index"="0" %i, i32 "kfe.state"="0" %sum,
    ptr addrspace(1) "kfe.array"="0" %x, ptr addrspace(1) "kfe.array"="1" %y)
    "kfe.iteration"="unsigned" !kfe.program !0 !kfe.combine !1 {
  %x.at = getelementptr i8, ptr addrspace(1) %x, i64 %i
  %y.at = getelementptr i8, ptr addrspace(1) %y, i64 %i
  %a = load i8, ptr addrspace(1) %x.at
  %b = load i8, ptr addrspace(1) %y.at
  %left = zext i8 %a to i32
  %right = zext i8 %b to i32
  %difference = sub i32 %left, %right
  %distance = call i32 @llvm.abs.i32(i32 %difference, i1 true)
  %next = add i32 %sum, %distance
  %state = insertvalue { i32 } poison, i32 %next, 0
  ret { i32 } %state
}

; CHECK-LABEL: @signed(
; CHECK: call <16 x i32> @llvm.abs
define { i32 } @signed(
    i64 "kfe.index"="0" %i, i32 "kfe.state"="0" %sum,
    ptr addrspace(1) "kfe.array"="0" %x, ptr addrspace(1) "kfe.array"="1" %y)
    "kfe.iteration"="signed" !kfe.program !0 !kfe.combine !1 {
  %x.at = getelementptr i8, ptr addrspace(1) %x, i64 %i
  %y.at = getelementptr i8, ptr addrspace(1) %y, i64 %i
  %a = load i8, ptr addrspace(1) %x.at
  %b = load i8, ptr addrspace(1) %y.at
  %left = sext i8 %a to i32
  %right = zext i8 %b to i32
  %difference = sub i32 %left, %right
  %distance = call i32 @llvm.abs.i32(i32 %difference, i1 true)
  %next = add i32 %sum, %distance
  %state = insertvalue { i32 } poison, i32 %next, 0
  ret { i32 } %state
}

define { i32 } @combine(i32 %left, i32 %right) {
  %sum = add i32 %left, %right
  %state = insertvalue { i32 } poison, i32 %sum, 0
  ret { i32 } %state
}

!0 = !{ptr @program}
!1 = !{ptr @combine}
