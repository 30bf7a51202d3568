; Invariant loads leave loops only if the arrays are disjoint.

; RUN: %kfe-opt -S -passes='kfe-normalise<disjoint=1>' %s | FileCheck %s --check-prefix=DISJOINT
; RUN: %kfe-opt -S -passes='kfe-normalise' %s | FileCheck %s --check-prefix=OVERLAP

@program = external constant { ptr, ptr, i64 }

; DISJOINT-LABEL: @scale(
; DISJOINT-SAME: noalias "kfe.array"="0" %x
; DISJOINT: %factor = load float
; DISJOINT: phi i64
; DISJOINT-NOT: load
; DISJOINT: store float %factor
; OVERLAP-LABEL: @scale(
; OVERLAP-NOT: noalias
; OVERLAP: phi i64
; OVERLAP: %factor = load float
define void @scale(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %y, i64 "kfe.scalar"="0" %n)
    "kfe.iteration"="scale" !kfe.program !0 {
entry:
  %row = mul nsw i64 %i, %n
  %k.any = icmp sgt i64 %n, 0
  br i1 %k.any, label %loop, label %done
loop:
  %k = phi i64 [ 0, %entry ], [ %k.next, %loop ]
  %x.at = getelementptr float, ptr addrspace(1) %x, i64 %i
  %factor = load float, ptr addrspace(1) %x.at
  %ik = add nsw i64 %row, %k
  %y.at = getelementptr float, ptr addrspace(1) %y, i64 %ik
  store float %factor, ptr addrspace(1) %y.at
  %k.next = add nuw nsw i64 %k, 1
  %k.more = icmp slt i64 %k.next, %n
  br i1 %k.more, label %loop, label %done
done:
  ret void
}

!0 = !{ptr @program}
