; RUN: %kfe-opt -disable-output -passes='print<kfe-uniformity>,print<kfe-cost>' %s 2>&1 \
; RUN:   | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK: level 0 of 'shapes':
; CHECK-NEXT: %entry: all lanes
; CHECK: %same = {{.*}} ; uniform
; CHECK: %twice = {{.*}} ; stride 2
; CHECK: %scaled = {{.*}} ; affine
; CHECK: %x.at = {{.*}} ; stride 8
; CHECK: %v = {{.*}} ; varying
; CHECK: %then: masked
; CHECK: %done: all lanes
; CHECK: level 0 of 'shapes':
; CHECK-NEXT: CPU: scalar 4.00, in lanes 3.62, memory 3.38
; CHECK-NEXT: GPU: scalar 4.00, in lanes 2.62, memory 2.38
define void @shapes(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x, i64 "kfe.scalar"="0" %n)
    "kfe.iteration"="shapes" !kfe.program !0 {
entry:
  %same = add i64 %n, 1
  %twice = shl nsw i64 %i, 1
  %scaled = mul nsw i64 %i, %same
  %x.at = getelementptr i32, ptr addrspace(1) %x, i64 %twice
  %v = load i32, ptr addrspace(1) %x.at
  %positive = icmp sgt i32 %v, 0
  br i1 %positive, label %then, label %done
then:
  %x.at2 = getelementptr i32, ptr addrspace(1) %x, i64 %scaled
  store i32 %v, ptr addrspace(1) %x.at2
  br label %done
done:
  ret void
}

!0 = !{ptr @program}
