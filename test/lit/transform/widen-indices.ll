; RUN: %kfe-opt -S -passes='kfe-widen-indices' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; The product may wrap, so only the sum is widened.
; CHECK-LABEL: @fill(
; CHECK-DAG: %row = mul i32 %j, %n
; CHECK-DAG: [[ROW:%.*]] = sext i32 %row to i64
; CHECK: add nsw i64 [[ROW]],
define void @fill(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    i32 "kfe.scalar"="0" %n)
    "kfe.iteration"="fill" !kfe.program !0 {
entry:
  br label %rows
rows:
  %j = phi i32 [ 0, %entry ], [ %j.next, %latch ]
  %row = mul i32 %j, %n
  br label %columns
columns:
  %k = phi i32 [ 0, %rows ], [ %k.next, %columns ]
  %index = add nsw i32 %row, %k
  %wide = sext i32 %index to i64
  %at = getelementptr i64, ptr addrspace(1) %x, i64 %wide
  store i64 %i, ptr addrspace(1) %at
  %k.next = add nsw i32 %k, 1
  %k.more = icmp slt i32 %k.next, %n
  br i1 %k.more, label %columns, label %latch
latch:
  %j.next = add nsw i32 %j, 1
  %j.more = icmp slt i32 %j.next, %n
  br i1 %j.more, label %rows, label %done
done:
  ret void
}

!0 = !{ptr @program}
