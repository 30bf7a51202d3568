; RUN: %kfe-opt -S -passes='kfe-normalise<disjoint=1>,kfe-distribute<part=1>' %s | FileCheck %s
; RUN: %kfe-opt -S -passes='kfe-normalise<disjoint=1>,kfe-distribute<part=1;carry=1>' %s | FileCheck %s --check-prefix=CARRY

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @phases(
; CHECK-NOT: store
; CHECK: store i32 2
; CHECK-NOT: store
; CHECK: ret void
define void @phases(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %a,
    ptr addrspace(1) "kfe.array"="1" %b)
    "kfe.iteration"="phases" !kfe.program !0 {
entry:
  %row = mul nsw i64 %i, 100
  br label %first
first:
  %j = phi i64 [ 0, %entry ], [ %j.next, %first ]
  %ij = add nsw i64 %row, %j
  %a.at = getelementptr i32, ptr addrspace(1) %a, i64 %ij
  store i32 1, ptr addrspace(1) %a.at
  %j.next = add nuw nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 100
  br i1 %j.more, label %first, label %second
second:
  %k = phi i64 [ 0, %first ], [ %k.next, %second ]
  %ik = add nsw i64 %row, %k
  %b.at = getelementptr i32, ptr addrspace(1) %b, i64 %ik
  store i32 2, ptr addrspace(1) %b.at
  %k.next = add nuw nsw i64 %k, 1
  %k.more = icmp slt i64 %k.next, 100
  br i1 %k.more, label %second, label %done
done:
  ret void
}

; A scalar passes from one loop to the other.
; CHECK-LABEL: @linked(
; CHECK: load i32
; CHECK: store i32
; CARRY-LABEL: @linked(
; CARRY-SAME: "kfe.carried-bytes"="8" "kfe.carried-levels"="1"
; CARRY-NOT: load i32
; CARRY: load i64
; CARRY-NOT: load
; CARRY: store i32
define void @linked(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %a,
    ptr addrspace(1) "kfe.array"="1" %b)
    "kfe.iteration"="linked" !kfe.program !0 {
entry:
  %row = mul nsw i64 %i, 100
  br label %first
first:
  %j = phi i64 [ 0, %entry ], [ %j.next, %first ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %first ]
  %ij = add nsw i64 %row, %j
  %a.at = getelementptr i32, ptr addrspace(1) %a, i64 %ij
  %term = load i32, ptr addrspace(1) %a.at
  %sum.next = add i32 %sum, %term
  %j.next = add nuw nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 100
  br i1 %j.more, label %first, label %second
second:
  %k = phi i64 [ 0, %first ], [ %k.next, %second ]
  %ik = add nsw i64 %row, %k
  %b.at = getelementptr i32, ptr addrspace(1) %b, i64 %ik
  store i32 %sum.next, ptr addrspace(1) %b.at
  %k.next = add nuw nsw i64 %k, 1
  %k.more = icmp slt i64 %k.next, 100
  br i1 %k.more, label %second, label %done
done:
  ret void
}

!0 = !{ptr @program}
