; The vector of `b` is the same for all rows, so it is packed.

; RUN: %kfe-opt -S -passes='kfe-normalise<disjoint=1>,kfe-vectorise<level=1>,kfe-block-inner-loop<depth=64;pack=0>' %s \
; RUN:   | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @product(
; CHECK-SAME: i64 "kfe.extra"="6" [[START:%[0-9]+]]
; CHECK-SAME: i1 "kfe.extra"="10" [[FILLS:%[0-9]+]]
; CHECK: sub i64 %{{.*}}, [[START]]
; CHECK: @llvm.umin.i64(i64 %{{.*}}, i64 63)
; CHECK: br i1 [[FILLS]]
; CHECK: [[RIGHT:%.*]] = load <8 x float>
; CHECK-NEXT: store <8 x float> [[RIGHT]]
; CHECK: suspend:
; CHECK: store i8 1
; CHECK: store <8 x float>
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

; CHECK-LABEL: @writes(
; CHECK-NOT: kfe.extra
; CHECK: ret void
define void @writes(
    i64 "kfe.index"="0" %i, i64 "kfe.index"="1" %j, ptr addrspace(1) "kfe.array"="0" %a,
    ptr addrspace(1) "kfe.array"="1" %b, ptr addrspace(1) "kfe.array"="2" %c,
    i64 "kfe.scalar"="0" %n)
    "kfe.iteration"="writes" !kfe.program !0 {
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
  %b.at2 = getelementptr float, ptr addrspace(1) %b, i64 %kj
  store float %term, ptr addrspace(1) %b.at2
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
