; The queue is emptied when it is full, and after the loop.

; RUN: %kfe-opt -S -passes='kfe-normalise,kfe-defer-guarded-work' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @cut_off(
; CHECK: alloca [64 x
; CHECK: zext i1 %near to i64
; CHECK: icmp eq i64 %{{.*}}, 64
; CHECK-COUNT-2: call float @llvm.sqrt
define void @cut_off(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %y, i64 "kfe.scalar"="0" %n)
    "kfe.iteration"="cut_off" !kfe.program !0 {
entry:
  %k.any = icmp sgt i64 %n, 0
  br i1 %k.any, label %loop, label %done
loop:
  %k = phi i64 [ 0, %entry ], [ %k.next, %latch ]
  %sum = phi float [ 0.0, %entry ], [ %sum.next, %latch ]
  %x.at = getelementptr float, ptr addrspace(1) %x, i64 %k
  %v = load float, ptr addrspace(1) %x.at
  %near = fcmp olt float %v, 1.0
  br i1 %near, label %work, label %latch
work:
  %root = call float @llvm.sqrt.f32(float %v)
  %rest = fsub float 1.0, %root
  %square = fmul float %rest, %rest
  %cube = fmul float %square, %rest
  %scaled = fmul float %cube, 3.0
  %shifted = fadd float %scaled, %v
  %term = fdiv float %shifted, %root
  %added = fadd float %sum, %term
  br label %latch
latch:
  %sum.next = phi float [ %sum, %loop ], [ %added, %work ]
  %k.next = add nuw nsw i64 %k, 1
  %k.more = icmp slt i64 %k.next, %n
  br i1 %k.more, label %loop, label %done
done:
  %total = phi float [ 0.0, %entry ], [ %sum.next, %latch ]
  %y.at = getelementptr float, ptr addrspace(1) %y, i64 %i
  store float %total, ptr addrspace(1) %y.at
  ret void
}

; CHECK-LABEL: @writes(
; CHECK-NOT: alloca
; CHECK: br i1 %near
define void @writes(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %y, i64 "kfe.scalar"="0" %n)
    "kfe.iteration"="writes" !kfe.program !0 {
entry:
  %k.any = icmp sgt i64 %n, 0
  br i1 %k.any, label %loop, label %done
loop:
  %k = phi i64 [ 0, %entry ], [ %k.next, %latch ]
  %sum = phi float [ 0.0, %entry ], [ %sum.next, %latch ]
  %x.at = getelementptr float, ptr addrspace(1) %x, i64 %k
  %v = load float, ptr addrspace(1) %x.at
  %near = fcmp olt float %v, 1.0
  br i1 %near, label %work, label %latch
work:
  %root = call float @llvm.sqrt.f32(float %v)
  %rest = fsub float 1.0, %root
  %square = fmul float %rest, %rest
  %cube = fmul float %square, %rest
  %scaled = fmul float %cube, 3.0
  %shifted = fadd float %scaled, %v
  %term = fdiv float %shifted, %root
  %added = fadd float %sum, %term
  %y.at = getelementptr float, ptr addrspace(1) %y, i64 %k
  store float %term, ptr addrspace(1) %y.at
  br label %latch
latch:
  %sum.next = phi float [ %sum, %loop ], [ %added, %work ]
  %k.next = add nuw nsw i64 %k, 1
  %k.more = icmp slt i64 %k.next, %n
  br i1 %k.more, label %loop, label %done
done:
  %total = phi float [ 0.0, %entry ], [ %sum.next, %latch ]
  %y.at2 = getelementptr float, ptr addrspace(1) %y, i64 %i
  store float %total, ptr addrspace(1) %y.at2
  ret void
}

!0 = !{ptr @program}
