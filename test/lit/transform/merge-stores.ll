; RUN: %kfe-opt -S -passes='kfe-merge-stores' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @either(
; CHECK: select i1 %low
; CHECK: store
; CHECK-NOT: store
define void @either(
    i64 "kfe.index"="0" %i, ptr addrspace(1) noalias "kfe.array"="0" %x,
    ptr addrspace(1) noalias "kfe.array"="1" %y)
    "kfe.iteration"="either" !kfe.program !0 {
entry:
  %from = getelementptr double, ptr addrspace(1) %y, i64 %i
  %value = load double, ptr addrspace(1) %from
  %low = fcmp olt double %value, 0.0
  br i1 %low, label %left, label %right
left:
  %left.at = getelementptr double, ptr addrspace(1) %x, i64 %i
  store double 1.0, ptr addrspace(1) %left.at
  br label %done
right:
  %right.at = getelementptr double, ptr addrspace(1) %x, i64 %i
  store double %value, ptr addrspace(1) %right.at
  br label %done
done:
  ret void
}

; The load may need the store before it.
; CHECK-LABEL: @reread(
; CHECK: store double 1.0
; CHECK-NEXT: load
define void @reread(
    i64 "kfe.index"="0" %i, ptr addrspace(1) noalias "kfe.array"="0" %x,
    ptr addrspace(1) noalias "kfe.array"="1" %y)
    "kfe.iteration"="reread" !kfe.program !0 {
entry:
  %from = getelementptr double, ptr addrspace(1) %y, i64 %i
  %value = load double, ptr addrspace(1) %from
  %low = fcmp olt double %value, 0.0
  br i1 %low, label %left, label %right
left:
  %left.at = getelementptr double, ptr addrspace(1) %x, i64 %i
  store double 1.0, ptr addrspace(1) %left.at
  %first = load double, ptr addrspace(1) %x
  store double %first, ptr addrspace(1) %from
  br label %done
right:
  %right.at = getelementptr double, ptr addrspace(1) %x, i64 %i
  store double %value, ptr addrspace(1) %right.at
  br label %done
done:
  ret void
}

!0 = !{ptr @program}
