; RUN: %kfe-opt -S -passes='kfe-scope-private-arrays' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @afresh(
; CHECK: loop:
; CHECK: @llvm.lifetime.start
define void @afresh(
    i64 "kfe.index"="0" %i, ptr addrspace(1) noalias "kfe.array"="0" %x,
    i64 "kfe.scalar"="0" %n)
    "kfe.iteration"="afresh" !kfe.program !0 {
entry:
  %work = alloca [4 x double]
  br label %loop
loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %loop ]
  %at = getelementptr double, ptr addrspace(1) %x, i64 %j
  %value = load double, ptr addrspace(1) %at
  store double %value, ptr %work
  %kept = load double, ptr %work
  store double %kept, ptr addrspace(1) %at
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, %n
  br i1 %j.more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @carried(
; CHECK-NOT: lifetime
; CHECK: ret void
define void @carried(
    i64 "kfe.index"="0" %i, ptr addrspace(1) noalias "kfe.array"="0" %x,
    i64 "kfe.scalar"="0" %n)
    "kfe.iteration"="carried" !kfe.program !0 {
entry:
  %work = alloca [4 x double]
  br label %loop
loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %loop ]
  %at = getelementptr double, ptr addrspace(1) %x, i64 %j
  %value = load double, ptr addrspace(1) %at
  %kept = load double, ptr %work
  store double %value, ptr %work
  store double %kept, ptr addrspace(1) %at
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, %n
  br i1 %j.more, label %loop, label %done
done:
  ret void
}

!0 = !{ptr @program}
