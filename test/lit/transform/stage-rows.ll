; RUN: %kfe-opt -S -passes='kfe-stage-rows<level=0>' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @scramble(
; CHECK: %x_row = alloca [2048 x double]
; CHECK: %old = load double, ptr %
; CHECK-LABEL: @scramble.survey(
; CHECK-NOT: addrspace(1) %at
define void @scramble(
    i64 "kfe.index"="0" %i, ptr addrspace(1) noalias "kfe.array"="0" %x,
    i64 "kfe.scalar"="0" %n)
    "kfe.iteration"="scramble" !kfe.program !0 {
entry:
  %row = mul nsw i64 %i, %n
  br label %loop
loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %loop ]
  %place = xor i64 %j, 5
  %index = add nsw i64 %row, %place
  %at = getelementptr double, ptr addrspace(1) %x, i64 %index
  %old = load double, ptr addrspace(1) %at
  %twice = fadd double %old, %old
  store double %twice, ptr addrspace(1) %at
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, %n
  br i1 %j.more, label %loop, label %done
done:
  ret void
}

!0 = !{ptr @program}
