; RUN: %kfe-opt -S -passes='kfe-normalise,kfe-vectorise,kfe-share-divisors' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @shared(
; CHECK: udiv i32 -1,
; CHECK-NOT: rem
; CHECK: mul <8 x i64>
; CHECK-NOT: rem
; CHECK: ret void
define void @shared(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %y, i32 "kfe.scalar"="0" %d)
    "kfe.iteration"="shared" !kfe.program !0 {
  %x.at = getelementptr i32, ptr addrspace(1) %x, i64 %i
  %v = load i32, ptr addrspace(1) %x.at
  %r = urem i32 %v, %d
  %y.at = getelementptr i32, ptr addrspace(1) %y, i64 %i
  store i32 %r, ptr addrspace(1) %y.at
  ret void
}

; CHECK-LABEL: @masked(
; CHECK: udiv i32 -1,
; CHECK-NOT: sdiv
; CHECK: ret void
define void @masked(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %y, i32 "kfe.scalar"="0" %d)
    "kfe.iteration"="masked" !kfe.program !0 {
entry:
  %x.at = getelementptr i32, ptr addrspace(1) %x, i64 %i
  %v = load i32, ptr addrspace(1) %x.at
  %positive = icmp sgt i32 %v, 0
  br i1 %positive, label %then, label %done
then:
  %r = sdiv i32 %v, %d
  %y.at = getelementptr i32, ptr addrspace(1) %y, i64 %i
  store i32 %r, ptr addrspace(1) %y.at
  br label %done
done:
  ret void
}

; CHECK-LABEL: @apart(
; CHECK: udiv <8 x i32>
define void @apart(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %y, i32 "kfe.scalar"="0" %d)
    "kfe.iteration"="apart" !kfe.program !0 {
  %x.at = getelementptr i32, ptr addrspace(1) %x, i64 %i
  %v = load i32, ptr addrspace(1) %x.at
  %r = udiv i32 %d, %v
  %y.at = getelementptr i32, ptr addrspace(1) %y, i64 %i
  store i32 %r, ptr addrspace(1) %y.at
  ret void
}

!0 = !{ptr @program}
