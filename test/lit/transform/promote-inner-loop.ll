; RUN: %kfe-opt -S -passes='kfe-normalise<disjoint=1>,kfe-promote-inner-loop' %s | FileCheck %s
; RUN: %kfe-opt -S -passes='kfe-normalise<disjoint=1>,kfe-promote-inner-loop<eager=1>' %s \
; RUN:   | FileCheck %s --check-prefix=EAGER

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @independent(
; CHECK-SAME: "kfe.index"="1"
; CHECK-NOT: phi
; CHECK: store float
; CHECK-LABEL: @independent.count(
; CHECK-NOT: store float
; CHECK: store i64
define void @independent(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %a, i64 "kfe.scalar"="0" %n)
    "kfe.iteration"="independent" !kfe.program !0 {
entry:
  %row = mul nsw i64 %i, %n
  %k.any = icmp sgt i64 %n, 0
  br i1 %k.any, label %loop, label %done
loop:
  %k = phi i64 [ 0, %entry ], [ %k.next, %loop ]
  %ik = add nsw i64 %row, %k
  %a.at = getelementptr float, ptr addrspace(1) %a, i64 %ik
  %v = load float, ptr addrspace(1) %a.at
  %r = fmul float %v, 2.0
  %a.at2 = getelementptr float, ptr addrspace(1) %a, i64 %ik
  store float %r, ptr addrspace(1) %a.at2
  %k.next = add nuw nsw i64 %k, 1
  %k.more = icmp slt i64 %k.next, %n
  br i1 %k.more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @carried(
; CHECK-NOT: "kfe.index"="1"
; CHECK: phi i64
define void @carried(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %a, i64 "kfe.scalar"="0" %n)
    "kfe.iteration"="carried" !kfe.program !0 {
entry:
  %row = mul nsw i64 %i, %n
  %k.any = icmp sgt i64 %n, 0
  br i1 %k.any, label %loop, label %done
loop:
  %k = phi i64 [ 0, %entry ], [ %k.next, %loop ]
  %ik = add nsw i64 %row, %k
  %before = add nsw i64 %ik, -1
  %a.at = getelementptr float, ptr addrspace(1) %a, i64 %before
  %v = load float, ptr addrspace(1) %a.at
  %r = fmul float %v, 2.0
  %a.at2 = getelementptr float, ptr addrspace(1) %a, i64 %ik
  store float %r, ptr addrspace(1) %a.at2
  %k.next = add nuw nsw i64 %k, 1
  %k.more = icmp slt i64 %k.next, %n
  br i1 %k.more, label %loop, label %done
done:
  ret void
}

; The level covers the longest row, and the iterations beyond the others do nothing.
; CHECK-LABEL: @triangle(
; CHECK-NOT: "kfe.index"="1"
; CHECK: phi i64
; EAGER-LABEL: @triangle(
; EAGER-SAME: "kfe.index"="1"
; EAGER-NOT: phi
; EAGER: br i1
; EAGER: store i64 %i
define void @triangle(i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %a)
    "kfe.iteration"="triangle" !kfe.program !0 {
entry:
  %row = mul nsw i64 %i, 5000
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %k.next, %loop ]
  %ik = add nsw i64 %row, %k
  %a.at = getelementptr i64, ptr addrspace(1) %a, i64 %ik
  store i64 %i, ptr addrspace(1) %a.at
  %k.next = add nuw nsw i64 %k, 1
  %k.more = icmp slt i64 %k, %i
  br i1 %k.more, label %loop, label %done
done:
  ret void
}

!0 = !{ptr @program}
