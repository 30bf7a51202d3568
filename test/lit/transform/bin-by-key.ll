; RUN: %kfe-opt -S -passes='kfe-normalise<disjoint=1>,kfe-bin-by-key' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @cells(
; CHECK-SAME: ptr addrspace(1) "kfe.extra"="0"
; CHECK-SAME: i64 "kfe.extra"="1"
; CHECK: %member = load i64
; CHECK: %y, i64 %member
; CHECK-LABEL: { i64 } @cells.key(
; CHECK: fptosi float
; CHECK: freeze
define void @cells(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %y)
    "kfe.iteration"="cells" !kfe.program !0 {
entry:
  %x.at = getelementptr float, ptr addrspace(1) %x, i64 %i
  %position = load float, ptr addrspace(1) %x.at
  %cell = fptosi float %position to i64
  %k.any = icmp sgt i64 %cell, 0
  br i1 %k.any, label %loop, label %done
loop:
  %k = phi i64 [ 0, %entry ], [ %k.next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %sum.next, %loop ]
  %x.at2 = getelementptr float, ptr addrspace(1) %x, i64 %k
  %term = load float, ptr addrspace(1) %x.at2
  %sum.next = fadd float %sum, %term
  %k.next = add nuw nsw i64 %k, 1
  %k.more = icmp slt i64 %k.next, %cell
  br i1 %k.more, label %loop, label %done
done:
  %total = phi float [ 0.0, %entry ], [ %sum.next, %loop ]
  %y.at = getelementptr float, ptr addrspace(1) %y, i64 %i
  store float %total, ptr addrspace(1) %y.at
  ret void
}

; CHECK-LABEL: @triangle(
; CHECK-NOT: kfe.extra
; CHECK: ret void
define void @triangle(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %y)
    "kfe.iteration"="triangle" !kfe.program !0 {
entry:
  %cell = add nsw i64 %i, 1
  %k.any = icmp sgt i64 %cell, 0
  br i1 %k.any, label %loop, label %done
loop:
  %k = phi i64 [ 0, %entry ], [ %k.next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %sum.next, %loop ]
  %x.at = getelementptr float, ptr addrspace(1) %x, i64 %k
  %term = load float, ptr addrspace(1) %x.at
  %sum.next = fadd float %sum, %term
  %k.next = add nuw nsw i64 %k, 1
  %k.more = icmp slt i64 %k.next, %cell
  br i1 %k.more, label %loop, label %done
done:
  %total = phi float [ 0.0, %entry ], [ %sum.next, %loop ]
  %y.at = getelementptr float, ptr addrspace(1) %y, i64 %i
  store float %total, ptr addrspace(1) %y.at
  ret void
}

!0 = !{ptr @program}
