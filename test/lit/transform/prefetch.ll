; RUN: %kfe-opt -S -passes='kfe-vectorise<level=0;lanes=8>,kfe-prefetch<level=0>' %s | FileCheck %s
; RUN: %kfe-opt -S -passes='kfe-vectorise<level=0;lanes=8>,kfe-prefetch<level=0;rows=1>' %s | FileCheck %s --check-prefix=ROWS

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
; ROWS-LABEL: @stream(
; ROWS-NOT: prefetch
; ROWS: ret void
define void @stream(
    i64 "kfe.index"="0" %i, ptr addrspace(1) noalias "kfe.array"="0" %x)
    "kfe.iteration"="stream" !kfe.program !0 {
  %at = getelementptr double, ptr addrspace(1) %x, i64 %i
  store double 1.0, ptr addrspace(1) %at
  ret void
}

; It has the time to ask for the rows that follow.
; CHECK-LABEL: @busy(
; CHECK-NOT: prefetch
; CHECK: ret void
; ROWS-LABEL: @busy(
; ROWS: [[NEXT:%.*]] = getelementptr i8, {{.*}}, i64 4159
; ROWS: @llvm.prefetch.p1(ptr addrspace(1) [[NEXT]]
define void @busy(
    i64 "kfe.index"="0" %i, ptr addrspace(1) noalias "kfe.array"="0" %x,
    double "kfe.scalar"="0" %v0)
    "kfe.iteration"="busy" !kfe.program !0 {
  %at = getelementptr double, ptr addrspace(1) %x, i64 %i
  %v1 = sitofp i64 %i to double
  %v2 = fmul double %v1, %v0
  %v3 = fadd double %v2, %v0
  %v4 = fmul double %v3, %v0
  %v5 = fadd double %v4, %v0
  %v6 = fmul double %v5, %v0
  %v7 = fadd double %v6, %v0
  %v8 = fmul double %v7, %v0
  %v9 = fadd double %v8, %v0
  store double %v9, ptr addrspace(1) %at
  ret void
}

!0 = !{ptr @program}
