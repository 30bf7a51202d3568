; RUN: %kfe-opt -S -passes='kfe-vectorise<level=0;lanes=8>,kfe-stream-stores<level=0>' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @copy(
; CHECK-SAME: i64 "kfe.extra"="0" [[COUNT:%[^)]*]])
; CHECK: call i64 @kfe.cache_bytes()
; CHECK: mul i64 [[COUNT]], 8
; CHECK: and i64 %{{.*}}, 15
; CHECK: icmp ne ptr
; CHECK-COUNT-2: store <4 x float> {{.*}}, align 16, !nontemporal
; CHECK: store <8 x float> {{.*}}, align 4{{$}}
define void @copy(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %y)
    "kfe.iteration"="copy" !kfe.program !0 {
  %x.at = getelementptr float, ptr addrspace(1) %x, i64 %i
  %v = load float, ptr addrspace(1) %x.at
  %y.at = getelementptr float, ptr addrspace(1) %y, i64 %i
  store float %v, ptr addrspace(1) %y.at
  ret void
}

; CHECK-LABEL: @update(
; CHECK-NOT: nontemporal
; CHECK: ret void
define void @update(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x)
    "kfe.iteration"="update" !kfe.program !0 {
  %at = getelementptr float, ptr addrspace(1) %x, i64 %i
  %v = load float, ptr addrspace(1) %at
  %negated = fneg float %v
  store float %negated, ptr addrspace(1) %at
  ret void
}

; CHECK-LABEL: @clear(
; CHECK-NOT: nontemporal
; CHECK: ret void
define void @clear(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x)
    "kfe.iteration"="clear" !kfe.program !0 {
  %at = getelementptr float, ptr addrspace(1) %x, i64 %i
  store float 0.0, ptr addrspace(1) %at
  ret void
}

!0 = !{ptr @program}
