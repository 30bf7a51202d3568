; RUN: %kfe-opt -S -passes='kfe-normalise<disjoint=1>,kfe-promote-column-loops' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @product(
; CHECK-SAME: "kfe.index"="1"
; CHECK: phi float
; CHECK: fadd float
; CHECK: br i1
; CHECK: store float
; CHECK-LABEL: @product.count(
; CHECK: store i64
define void @product(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %a,
    ptr addrspace(1) "kfe.array"="1" %b, ptr addrspace(1) "kfe.array"="2" %c,
    i64 "kfe.scalar"="0" %n)
    "kfe.iteration"="product" !kfe.program !0 {
entry:
  %row = mul nsw i64 %i, %n
  %k.any = icmp sgt i64 %n, 0
  br i1 %k.any, label %loop, label %done
loop:
  %k = phi i64 [ 0, %entry ], [ %k.next, %latch ]
  %ik = add nsw i64 %row, %k
  %a.at = getelementptr float, ptr addrspace(1) %a, i64 %ik
  %left = load float, ptr addrspace(1) %a.at
  %kn = mul nsw i64 %k, %n
  %j.any = icmp sgt i64 %n, 0
  br i1 %j.any, label %columns, label %latch
columns:
  %j = phi i64 [ 0, %loop ], [ %j.next, %columns ]
  %kj = add nsw i64 %kn, %j
  %ij = add nsw i64 %row, %j
  %b.at = getelementptr float, ptr addrspace(1) %b, i64 %kj
  %right = load float, ptr addrspace(1) %b.at
  %c.at = getelementptr float, ptr addrspace(1) %c, i64 %ij
  %old = load float, ptr addrspace(1) %c.at
  %term = fmul float %left, %right
  %new = fadd float %old, %term
  %c.at2 = getelementptr float, ptr addrspace(1) %c, i64 %ij
  store float %new, ptr addrspace(1) %c.at2
  %j.next = add nuw nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, %n
  br i1 %j.more, label %columns, label %latch
latch:
  %k.next = add nuw nsw i64 %k, 1
  %k.more = icmp slt i64 %k.next, %n
  br i1 %k.more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @shifted(
; CHECK-NOT: "kfe.index"="1"
; CHECK: ret void
define void @shifted(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %a,
    ptr addrspace(1) "kfe.array"="1" %b, ptr addrspace(1) "kfe.array"="2" %c,
    i64 "kfe.scalar"="0" %n)
    "kfe.iteration"="shifted" !kfe.program !0 {
entry:
  %row = mul nsw i64 %i, %n
  %k.any = icmp sgt i64 %n, 0
  br i1 %k.any, label %loop, label %done
loop:
  %k = phi i64 [ 0, %entry ], [ %k.next, %latch ]
  %ik = add nsw i64 %row, %k
  %a.at = getelementptr float, ptr addrspace(1) %a, i64 %ik
  %left = load float, ptr addrspace(1) %a.at
  %kn = mul nsw i64 %k, %n
  %j.any = icmp sgt i64 %n, 0
  br i1 %j.any, label %columns, label %latch
columns:
  %j = phi i64 [ 0, %loop ], [ %j.next, %columns ]
  %kj = add nsw i64 %kn, %j
  %ij = add nsw i64 %row, %j
  %moved = add nsw i64 %ij, %k
  %b.at = getelementptr float, ptr addrspace(1) %b, i64 %kj
  %right = load float, ptr addrspace(1) %b.at
  %c.at = getelementptr float, ptr addrspace(1) %c, i64 %moved
  %old = load float, ptr addrspace(1) %c.at
  %term = fmul float %left, %right
  %new = fadd float %old, %term
  %c.at2 = getelementptr float, ptr addrspace(1) %c, i64 %moved
  store float %new, ptr addrspace(1) %c.at2
  %j.next = add nuw nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, %n
  br i1 %j.more, label %columns, label %latch
latch:
  %k.next = add nuw nsw i64 %k, 1
  %k.more = icmp slt i64 %k.next, %n
  br i1 %k.more, label %loop, label %done
done:
  ret void
}

!0 = !{ptr @program}
