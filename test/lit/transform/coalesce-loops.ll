; RUN: %kfe-opt -S -passes='kfe-coalesce-loops' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @all(
; CHECK: %element = phi
; CHECK-NOT: phi
; CHECK: ret void
define void @all(
    i64 "kfe.index"="0" %i, ptr addrspace(1) noalias "kfe.array"="0" %x,
    i64 "kfe.scalar"="0" %n)
    "kfe.iteration"="all" !kfe.program !0 {
entry:
  br label %loop
loop:
  %s = phi i64 [ 0, %entry ], [ %s.next, %latch ]
  %first = mul nsw i64 %s, 5
  br label %fields
fields:
  %f = phi i64 [ 0, %loop ], [ %f.next, %fields ]
  %index = add nsw i64 %first, %f
  %at = getelementptr double, ptr addrspace(1) %x, i64 %index
  store double 1.0, ptr addrspace(1) %at
  %f.next = add nsw i64 %f, 1
  %f.more = icmp slt i64 %f.next, 5
  br i1 %f.more, label %fields, label %latch
latch:
  %s.next = add nsw i64 %s, 1
  %s.more = icmp slt i64 %s.next, %n
  br i1 %s.more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @most(
; CHECK-NOT: %element
define void @most(
    i64 "kfe.index"="0" %i, ptr addrspace(1) noalias "kfe.array"="0" %x,
    i64 "kfe.scalar"="0" %n)
    "kfe.iteration"="most" !kfe.program !0 {
entry:
  br label %loop
loop:
  %s = phi i64 [ 0, %entry ], [ %s.next, %latch ]
  %first = mul nsw i64 %s, 5
  br label %fields
fields:
  %f = phi i64 [ 0, %loop ], [ %f.next, %fields ]
  %index = add nsw i64 %first, %f
  %at = getelementptr double, ptr addrspace(1) %x, i64 %index
  store double 1.0, ptr addrspace(1) %at
  %f.next = add nsw i64 %f, 1
  %f.more = icmp slt i64 %f.next, 4
  br i1 %f.more, label %fields, label %latch
latch:
  %s.next = add nsw i64 %s, 1
  %s.more = icmp slt i64 %s.next, %n
  br i1 %s.more, label %loop, label %done
done:
  ret void
}

!0 = !{ptr @program}
