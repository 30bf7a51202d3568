; Only the first work-item stores.

; RUN: %kfe-opt -S -passes='kfe-normalise<disjoint=1>,kfe-share-inner-loops' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @sum(
; CHECK-NOT: noalias
; CHECK: @kfe.local_id(i32 0)
; CHECK: @kfe.barrier
; CHECK: [[FIRST:%.*]] = icmp eq i64 %{{.*}}, 0
; CHECK-NEXT: br i1 [[FIRST]]
; CHECK: store i32 %total, ptr addrspace(1)
; CHECK: store i64 {{.*}} addrspace(3)
define void @sum(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %a,
    ptr addrspace(1) "kfe.array"="1" %y, i64 "kfe.scalar"="0" %n)
    "kfe.iteration"="sum" !kfe.program !0 {
entry:
  %row = mul nsw i64 %i, %n
  %k.any = icmp sgt i64 %n, 0
  br i1 %k.any, label %loop, label %done
loop:
  %k = phi i64 [ 0, %entry ], [ %k.next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %loop ]
  %ik = add nsw i64 %row, %k
  %a.at = getelementptr i32, ptr addrspace(1) %a, i64 %ik
  %v = load i32, ptr addrspace(1) %a.at
  %sum.next = add i32 %sum, %v
  %k.next = add nuw nsw i64 %k, 1
  %k.more = icmp slt i64 %k.next, %n
  br i1 %k.more, label %loop, label %done
done:
  %total = phi i32 [ 0, %entry ], [ %sum.next, %loop ]
  %y.at = getelementptr i32, ptr addrspace(1) %y, i64 %i
  store i32 %total, ptr addrspace(1) %y.at
  ret void
}

; CHECK-LABEL: @ordered(
; CHECK-NOT: barrier
; CHECK: ret void
define void @ordered(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %a,
    ptr addrspace(1) "kfe.array"="1" %y, i64 "kfe.scalar"="0" %n)
    "kfe.iteration"="ordered" !kfe.program !0 {
entry:
  %row = mul nsw i64 %i, %n
  %k.any = icmp sgt i64 %n, 0
  br i1 %k.any, label %loop, label %done
loop:
  %k = phi i64 [ 0, %entry ], [ %k.next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %sum.next, %loop ]
  %ik = add nsw i64 %row, %k
  %a.at = getelementptr float, ptr addrspace(1) %a, i64 %ik
  %v = load float, ptr addrspace(1) %a.at
  %sum.next = fadd float %sum, %v
  %k.next = add nuw nsw i64 %k, 1
  %k.more = icmp slt i64 %k.next, %n
  br i1 %k.more, label %loop, label %done
done:
  %total = phi float [ 0.0, %entry ], [ %sum.next, %loop ]
  %y.at = getelementptr float, ptr addrspace(1) %y, i64 %i
  store float %total, ptr addrspace(1) %y.at
  ret void
}

!0 = !{ptr @program}
