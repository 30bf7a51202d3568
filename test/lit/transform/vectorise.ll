; RUN: %kfe-opt -S -passes='kfe-normalise,kfe-vectorise<lanes=4>' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @straight(
; CHECK: load <4 x float>
; CHECK: fmul <4 x float>
; CHECK: store <4 x float>
define void @straight(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %y, float "kfe.scalar"="0" %a)
    "kfe.iteration"="straight" !kfe.program !0 {
  %x.at = getelementptr float, ptr addrspace(1) %x, i64 %i
  %v = load float, ptr addrspace(1) %x.at
  %r = fmul float %v, %a
  %y.at = getelementptr float, ptr addrspace(1) %y, i64 %i
  store float %r, ptr addrspace(1) %y.at
  ret void
}

; CHECK-LABEL: @divergent(
; CHECK: %positive{{[0-9]*}} = icmp sgt <4 x i32>
; CHECK: select <4 x i1> %{{.*}}, <4 x i32> %{{.*}}, <4 x i32> splat (i32 1)
; CHECK: sdiv <4 x i32>
; CHECK-DAG: store <4 x i32>
; CHECK-DAG: llvm.masked.scatter
define void @divergent(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %y)
    "kfe.iteration"="divergent" !kfe.program !0 {
entry:
  %x.at = getelementptr i32, ptr addrspace(1) %x, i64 %i
  %v = load i32, ptr addrspace(1) %x.at
  %positive = icmp sgt i32 %v, 0
  br i1 %positive, label %then, label %done
then:
  %r = sdiv i32 100, %v
  %y.at = getelementptr i32, ptr addrspace(1) %y, i64 %i
  store i32 %r, ptr addrspace(1) %y.at
  br label %done
done:
  ret void
}

; CHECK-LABEL: @rows(
; CHECK: phi <4 x i32>
; CHECK: vp.strided.load.v4i32
; CHECK: icmp slt i64
define void @rows(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %a,
    ptr addrspace(1) "kfe.array"="1" %y, i64 "kfe.scalar"="0" %n)
    "kfe.iteration"="rows" !kfe.program !0 {
entry:
  %row = mul nsw i64 %i, %n
  %k.any = icmp sgt i64 %n, 0
  br i1 %k.any, label %loop, label %done
loop:
  %k = phi i64 [ 0, %entry ], [ %k.next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %loop ]
  %ik = add nsw i64 %row, %k
  %a.at = getelementptr i32, ptr addrspace(1) %a, i64 %ik
  %v = load i32, ptr addrspace(1) %a.at
  %sum.next = add i32 %sum, %v
  %k.next = add nuw nsw i64 %k, 1
  %k.more = icmp slt i64 %k.next, %n
  br i1 %k.more, label %loop, label %done
done:
  %total = phi i32 [ 0, %entry ], [ %sum.next, %loop ]
  %y.at = getelementptr i32, ptr addrspace(1) %y, i64 %i
  store i32 %total, ptr addrspace(1) %y.at
  ret void
}

; CHECK-LABEL: @too_wide(
; CHECK-NOT: <4 x
; CHECK: ret void
define void @too_wide(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %y, i64 "kfe.scalar"="0" %m)
    "kfe.iteration"="too_wide" !kfe.program !0 {
  %x.at = getelementptr i64, ptr addrspace(1) %x, i64 %i
  %v = load i64, ptr addrspace(1) %x.at
  %v.wide = zext i64 %v to i128
  %m.wide = zext i64 %m to i128
  %product = mul i128 %v.wide, %m.wide
  %shifted = lshr i128 %product, 32
  %r = trunc i128 %shifted to i64
  %y.at = getelementptr i64, ptr addrspace(1) %y, i64 %i
  store i64 %r, ptr addrspace(1) %y.at
  ret void
}

!0 = !{ptr @program}
