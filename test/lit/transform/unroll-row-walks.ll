; RUN: %kfe-opt -S -passes='kfe-unroll-row-walks<level=0>' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @row(
; CHECK-COUNT-4: store double
; CHECK-NOT: store
define void @row(
    i64 "kfe.index"="0" %i, ptr addrspace(1) noalias "kfe.array"="0" %x,
    i64 "kfe.scalar"="0" %n)
    "kfe.iteration"="row" !kfe.program !0 {
entry:
  %row = mul nsw i64 %i, %n
  br label %loop
loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %loop ]
  %index = add nsw i64 %row, %j
  %at = getelementptr double, ptr addrspace(1) %x, i64 %index
  store double 1.0, ptr addrspace(1) %at
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 400
  br i1 %j.more, label %loop, label %done
done:
  ret void
}

!0 = !{ptr @program}
