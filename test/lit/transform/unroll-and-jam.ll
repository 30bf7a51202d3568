; What does not depend on the level is done once.

; RUN: %kfe-opt -S -passes='kfe-normalise<disjoint=1>,kfe-unroll-and-jam<level=0;copies=3;step=2>' %s \
; RUN:   | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @product(
; CHECK: add nuw nsw i64 %i, 2
; CHECK: add nuw nsw i64 %i, 4
; CHECK-COUNT-3: phi float
; CHECK-COUNT-3: %left{{[0-9]*}} = load
; CHECK: %right = load
; CHECK-NOT: load
; CHECK-COUNT-3: store float
define void @product(
    i64 "kfe.index"="0" %i, i64 "kfe.index"="1" %j, ptr addrspace(1) "kfe.array"="0" %a,
    ptr addrspace(1) "kfe.array"="1" %b, ptr addrspace(1) "kfe.array"="2" %c,
    i64 "kfe.scalar"="0" %n)
    "kfe.iteration"="product" !kfe.program !0 {
entry:
  %row = mul nsw i64 %i, %n
  %k.any = icmp sgt i64 %n, 0
  br i1 %k.any, label %loop, label %done
loop:
  %k = phi i64 [ 0, %entry ], [ %k.next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %sum.next, %loop ]
  %ik = add nsw i64 %row, %k
  %kn = mul nsw i64 %k, %n
  %kj = add nsw i64 %kn, %j
  %a.at = getelementptr float, ptr addrspace(1) %a, i64 %ik
  %left = load float, ptr addrspace(1) %a.at
  %b.at = getelementptr float, ptr addrspace(1) %b, i64 %kj
  %right = load float, ptr addrspace(1) %b.at
  %term = fmul float %left, %right
  %sum.next = fadd float %sum, %term
  %k.next = add nuw nsw i64 %k, 1
  %k.more = icmp slt i64 %k.next, %n
  br i1 %k.more, label %loop, label %done
done:
  %total = phi float [ 0.0, %entry ], [ %sum.next, %loop ]
  %ij = add nsw i64 %row, %j
  %c.at = getelementptr float, ptr addrspace(1) %c, i64 %ij
  store float %total, ptr addrspace(1) %c.at
  ret void
}

; CHECK-LABEL: @divergent(
; CHECK: store i32
; CHECK-NOT: store
; CHECK: ret void
define void @divergent(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %y)
    "kfe.iteration"="divergent" !kfe.program !0 {
entry:
  %x.at = getelementptr i32, ptr addrspace(1) %x, i64 %i
  %v = load i32, ptr addrspace(1) %x.at
  %positive = icmp sgt i32 %v, 0
  br i1 %positive, label %then, label %done
then:
  %r = add i32 %v, 1
  %y.at = getelementptr i32, ptr addrspace(1) %y, i64 %i
  store i32 %r, ptr addrspace(1) %y.at
  br label %done
done:
  ret void
}

!0 = !{ptr @program}
