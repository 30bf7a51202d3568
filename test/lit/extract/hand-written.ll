; The loop property alone is enough, on a rotated loop too.
; RUN: %kfe-opt -passes=kfe-extract -S %s | FileCheck %s
; RUN: %kfe-opt -passes=kfe -S %s -o %t.once.ll
; RUN: %kfe-opt -passes=kfe -S %t.once.ll -o %t.twice.ll
; RUN: diff <(sed 's/ *;.*//' %t.once.ll) <(sed 's/ *;.*//' %t.twice.ll)
; RUN: env KFE_OFFLOAD=require kfe-run %t.once.ll | FileCheck %s --check-prefix=RESULT
; RUN: %kfe-opt -passes='kfe,default<O2>' %s -o %t.bc
; RUN: env KFE_OFFLOAD=require kfe-run %t.bc | FileCheck %s --check-prefix=RESULT

; RESULT: 328355 9801 100

@squares = global [100 x i64] zeroinitializer
@format = constant [13 x i8] c"%ld %ld %ld\0A\00"

declare i32 @printf(ptr, ...)

; CHECK-LABEL: define i32 @main(
; CHECK:   %launched = call i1 @main_0.launch(
; CHECK:   br i1 %launched, label %on_device, label %on_host
; CHECK: body:
; CHECK:   store i64 %square
define i32 @main() {
entry:
  br label %body
body:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %sum = phi i64 [ 5, %entry ], [ %total, %body ]
  %square = mul i64 %i, %i
  %slot = getelementptr i64, ptr @squares, i64 %i
  store i64 %square, ptr %slot
  %total = add nsw i64 %sum, %square
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, 100
  br i1 %more, label %body, label %done, !llvm.loop !0
done:
  call i32 (ptr, ...) @printf(ptr @format, i64 %total, i64 %square, i64 %next)
  ret i32 0
}

; CHECK-LABEL: define internal { {{.*}} } @main_0.iteration(
; CHECK-SAME: "kfe.index"="0"
; CHECK-SAME: ptr addrspace(1) "kfe.array"="0" %squares
; A partial sum may overflow where the sequential one does not.
; CHECK: %total = add i64
; CHECK-NOT: kfe.parallel

!0 = distinct !{!0, !1}
!1 = !{!"kfe.parallel"}
