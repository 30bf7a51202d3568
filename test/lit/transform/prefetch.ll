; RUN: %kfe-opt -S -passes='kfe-vectorise<level=0;lanes=8>,kfe-prefetch<level=0>' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @column(
; CHECK: [[NEXT:%.*]] = getelementptr i8, {{.*}}, i64 127
; CHECK: @llvm.prefetch.p1(ptr addrspace(1) [[NEXT]]
define void @column(
    i64 "kfe.index"="0" %i, ptr addrspace(1) noalias "kfe.array"="0" %x,
    i64 "kfe.scalar"="0" %n)
    "kfe.iteration"="column" !kfe.program !0 {
entry:
  br label %loop
loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %loop ]
  %row = mul nsw i64 %j, %n
  %index = add nsw i64 %row, %i
  %at = getelementptr double, ptr addrspace(1) %x, i64 %index
  store double 1.0, ptr addrspace(1) %at
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, %n
  br i1 %j.more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @stream(
; CHECK-NOT: prefetch
; CHECK: ret void
define void @stream(
    i64 "kfe.index"="0" %i, ptr addrspace(1) noalias "kfe.array"="0" %x)
    "kfe.iteration"="stream" !kfe.program !0 {
  %at = getelementptr double, ptr addrspace(1) %x, i64 %i
  store double 1.0, ptr addrspace(1) %at
  ret void
}

!0 = !{ptr @program}
