; RUN: %kfe-opt -S -passes='kfe-normalise<disjoint=1>,kfe-split-reductions' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @reorderable(
; CHECK: %partials = alloca [32768 x float]
; CHECK: step.loop:
; CHECK: load float, ptr addrspace(1)
; CHECK: partial.loop:
; CHECK: load float, ptr %
define void @reorderable(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %a,
    ptr addrspace(1) "kfe.array"="1" %sums, i64 "kfe.scalar"="0" %n)
    "kfe.iteration"="reorderable" !kfe.program !0 {
entry:
  br label %loop
loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %sum.next, %loop ]
  %a.at = getelementptr float, ptr addrspace(1) %a, i64 %j
  %term = load float, ptr addrspace(1) %a.at
  %sum.next = fadd reassoc float %sum, %term
  %j.next = add nuw nsw i64 %j, 1
  %more = icmp slt i64 %j.next, %n
  br i1 %more, label %loop, label %done
done:
  %sums.at = getelementptr float, ptr addrspace(1) %sums, i64 %i
  store float %sum.next, ptr addrspace(1) %sums.at
  ret void
}

; CHECK-LABEL: @ordered(
; CHECK-NOT: alloca
define void @ordered(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %a,
    ptr addrspace(1) "kfe.array"="1" %sums, i64 "kfe.scalar"="0" %n)
    "kfe.iteration"="ordered" !kfe.program !0 {
entry:
  br label %loop
loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %sum.next, %loop ]
  %a.at = getelementptr float, ptr addrspace(1) %a, i64 %j
  %term = load float, ptr addrspace(1) %a.at
  %sum.next = fadd float %sum, %term
  %j.next = add nuw nsw i64 %j, 1
  %more = icmp slt i64 %j.next, %n
  br i1 %more, label %loop, label %done
done:
  %sums.at = getelementptr float, ptr addrspace(1) %sums, i64 %i
  store float %sum.next, ptr addrspace(1) %sums.at
  ret void
}

!0 = !{ptr @program}
