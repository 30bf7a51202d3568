; Each operand is shared along one dimension, if nothing can overwrite it.

; RUN: %kfe-opt -S -passes='kfe-normalise<disjoint=1>,kfe-stage-in-local-memory<side=8;x=1;y=0>' %s \
; RUN:   | FileCheck %s
; RUN: %kfe-opt -S -passes='kfe-normalise,kfe-stage-in-local-memory<side=8;x=1;y=0>' %s \
; RUN:   | FileCheck %s --check-prefix=OVERLAP

@program = external constant { ptr, ptr, i64 }

; CHECK-COUNT-2: addrspace(3) global [64 x float]
; CHECK-LABEL: @product(
; CHECK-DAG: @kfe.barrier
; CHECK-DAG: %left{{[0-9]+}} = load float, ptr addrspace(3)
; CHECK-DAG: %right{{[0-9]+}} = load float, ptr addrspace(3)
; OVERLAP-NOT: addrspace(3)
; OVERLAP: @product(
; OVERLAP-NOT: barrier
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

!0 = !{ptr @program}
