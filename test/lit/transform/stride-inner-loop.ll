; RUN: %kfe-opt -S -passes='kfe-normalise<disjoint=1>,kfe-stride-inner-loop' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @lengths(
; CHECK-SAME: i64 "kfe.index"="1" %[[NEW:[0-9a-z.]+]])
; CHECK: %step = phi i64 {{.*}}%[[NEW]],
; CHECK: add {{.*}} %step, 8192
define void @lengths(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %a,
    ptr addrspace(1) "kfe.array"="1" %ends)
    "kfe.iteration"="lengths" !kfe.program !0 {
entry:
  %ends.at = getelementptr i64, ptr addrspace(1) %ends, i64 %i
  %end = load i64, ptr addrspace(1) %ends.at
  %row = mul nsw i64 %i, 1000000
  br label %loop
loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %loop ]
  %ij = add nsw i64 %row, %j
  %a.at = getelementptr i32, ptr addrspace(1) %a, i64 %ij
  store i32 1, ptr addrspace(1) %a.at
  %j.next = add nuw nsw i64 %j, 1
  %more = icmp slt i64 %j.next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}

!0 = !{ptr @program}
