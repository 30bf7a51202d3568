; RUN: %kfe-opt -S -passes='kfe-prefetch<level=0>' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; The columns follow those of the row before. What they point to does not.
; CHECK-LABEL: @row(
; CHECK: [[ROW:%.*]] = getelementptr i8, ptr addrspace(1) %column
; CHECK-NEXT: [[NEXT:%.*]] = getelementptr i8, ptr addrspace(1) [[ROW]], i64 1024
; CHECK-NEXT: @llvm.prefetch.p1(ptr addrspace(1) [[NEXT]]
; CHECK-NOT: @llvm.prefetch
; CHECK: ret void
define void @row(
    i64 "kfe.index"="0" %i, ptr addrspace(1) noalias "kfe.array"="0" %start,
    ptr addrspace(1) noalias "kfe.array"="1" %column,
    ptr addrspace(1) noalias "kfe.array"="2" %x)
    "kfe.iteration"="row" !kfe.program !0 {
entry:
  %begin.at = getelementptr i64, ptr addrspace(1) %start, i64 %i
  %begin = load i64, ptr addrspace(1) %begin.at
  %i.next = add nsw i64 %i, 1
  %end.at = getelementptr i64, ptr addrspace(1) %start, i64 %i.next
  %end = load i64, ptr addrspace(1) %end.at
  br label %loop
loop:
  %j = phi i64 [ %begin, %entry ], [ %j.next, %loop ]
  %column.at = getelementptr i64, ptr addrspace(1) %column, i64 %j
  %index = load i64, ptr addrspace(1) %column.at
  %at = getelementptr double, ptr addrspace(1) %x, i64 %index
  store double 1.0, ptr addrspace(1) %at
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, %end
  br i1 %j.more, label %loop, label %done
done:
  ret void
}

!0 = !{ptr @program}
