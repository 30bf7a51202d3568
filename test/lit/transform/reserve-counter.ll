; RUN: %kfe-opt -S -passes='kfe-normalise<disjoint=1>,kfe-reserve-counter' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @compact(
; CHECK-NOT: atomicrmw
; CHECK: load i32, ptr addrspace(1) %count
; CHECK-LABEL: { i32 } @compact.demand(
; CHECK-NOT: store
; CHECK: icmp sgt i32 %value, 0
; CHECK-NOT: store
; CHECK: ret { i32 }
define void @compact(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %count, ptr addrspace(1) "kfe.array"="2" %out)
    "kfe.iteration"="compact" !kfe.program !0 {
entry:
  %x.at = getelementptr i32, ptr addrspace(1) %x, i64 %i
  %value = load i32, ptr addrspace(1) %x.at
  %keeps = icmp sgt i32 %value, 0
  br i1 %keeps, label %keep, label %done
keep:
  %slot = atomicrmw add ptr addrspace(1) %count, i32 1 monotonic
  %out.at = getelementptr i32, ptr addrspace(1) %out, i32 %slot
  store i32 %value, ptr addrspace(1) %out.at
  br label %done
done:
  ret void
}

; The test reads what the loop writes, so it cannot run ahead.
; CHECK-LABEL: @visit(
; CHECK: atomicrmw add
define void @visit(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %count, ptr addrspace(1) "kfe.array"="2" %seen)
    "kfe.iteration"="visit" !kfe.program !0 {
entry:
  %x.at = getelementptr i32, ptr addrspace(1) %x, i64 %i
  %node = load i32, ptr addrspace(1) %x.at
  %seen.at = getelementptr i32, ptr addrspace(1) %seen, i32 %node
  %was = atomicrmw xchg ptr addrspace(1) %seen.at, i32 1 monotonic
  %is.new = icmp eq i32 %was, 0
  br i1 %is.new, label %keep, label %done
keep:
  %slot = atomicrmw add ptr addrspace(1) %count, i32 1 monotonic
  store i32 %slot, ptr addrspace(1) %x.at
  br label %done
done:
  ret void
}

!0 = !{ptr @program}
