; RUN: %kfe-opt -passes=kfe-place-transfers -S %s -o %t.ll
; RUN: FileCheck %s --implicit-check-not="call void @kfe_{{.*}}if_resident" < %t.ll
; RUN: %kfe-opt -passes=kfe-place-transfers -S %t.ll -o %t.again
; RUN: opt -S %t.ll | diff - %t.again

target triple = "x86_64-unknown-linux-gnu"

@flag = global i32 0

declare void @opaque()
declare void @free(ptr)
declare double @sqrt(double)
declare i32 @personality(...)

define internal i1 @launch(ptr %a) "kfe.launcher" {
  ret i1 true
}

; Other files call the resident version too, and then get their results.
; CHECK-LABEL: define void @step(
; CHECK: call void @step.resident(ptr %a)
; CHECK-NEXT: call preserve_mostcc void @kfe_leave.if_resident{{[^(]*}}(i64 0,
define void @step(ptr noalias %a) {
  %taken = call i1 @launch(ptr %a)
  br i1 %taken, label %done, label %host
host:
  store i32 0, ptr %a
  br label %done
done:
  ret void
}

; CHECK-LABEL: define void @accesses(
; CHECK: call void @step.resident(ptr %a)
; CHECK-NEXT: call preserve_mostcc void @kfe_touch.if_resident{{[^(]*}}(ptr %a, i64 8, i64 0,
; CHECK: call double @square(
; CHECK-NEXT: call preserve_mostcc void @kfe_touch.if_resident{{[^(]*}}(ptr %b, i64 8, i64 2,
; CHECK: call preserve_mostcc void @kfe_release.if_resident{{[^(]*}}(ptr %a, i64 0, i64 1,
; CHECK: call preserve_mostcc void @kfe_sync.if_resident{{[^(]*}}(
; CHECK-NEXT: store atomic
define void @accesses(ptr %a, ptr %b) {
  %local = alloca double
  call void @step(ptr %a)
  %x = load double, ptr %a
  store volatile double %x, ptr %local
  %y = call double @square(double %x)
  store double %y, ptr %b
  call void @free(ptr %a)
  store atomic i32 1, ptr @flag release, align 4
  store double %y, ptr %b
  ret void
}

; A helper needs its resident version only while something is on the device. One
; in which other threads may launch needs it always.
; CHECK-LABEL: define void @helpers(
; CHECK: call void @clear.either(ptr %a)
; CHECK-NEXT: call void @clear_together.resident(ptr %a)
; CHECK-NEXT: call preserve_mostcc void @kfe_sync.if_resident
define void @helpers(ptr %a) {
  call void @step(ptr %a)
  call void @clear(ptr %a)
  call void @clear_together(ptr %a)
  ret void
}

define void @clear(ptr %a) {
  store i32 0, ptr %a
  ret void
}

declare void @__kmpc_barrier(ptr, i32)

define void @clear_together(ptr %a) {
  call void @__kmpc_barrier(ptr null, i32 0)
  store i32 0, ptr %a
  ret void
}

define double @square(double %x) {
  %root = call double @sqrt(double %x)
  ret double %root
}

; A loop is checked once if its range is known, and waits for everything if not.
; CHECK-LABEL: define void @loops(
; CHECK: call preserve_mostcc void @kfe_touch.if_resident{{[^(]*}}(ptr {{.*}}, i64 1,
; CHECK-NEXT: br label %known
; CHECK: call preserve_mostcc void @kfe_sync.if_resident{{[^(]*}}(
; CHECK-NEXT: br label %chase
define void @loops(ptr %a, i64 %n) {
entry:
  call void @step(ptr %a)
  br label %known
known:
  %i = phi i64 [ 0, %entry ], [ %next, %known ]
  %element = getelementptr i32, ptr %a, i64 %i
  store i32 0, ptr %element
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %known, label %between
between:
  br label %chase
chase:
  %node = phi ptr [ %a, %between ], [ %link, %chase ]
  %link = load ptr, ptr %node
  %last = icmp eq ptr %link, null
  br i1 %last, label %done, label %chase
done:
  ret void
}

; A local array's results are dropped before the rest come back.
; CHECK-LABEL: define void @local(
; CHECK: call preserve_mostcc void @kfe_release.if_resident{{[^(]*}}(ptr %array, i64 400, i64 0,
; CHECK-NEXT: call preserve_mostcc void @kfe_sync.if_resident{{[^(]*}}(
define void @local() {
  %array = alloca [100 x i32]
  call void @step(ptr %array)
  ret void
}

; CHECK-LABEL: define void @unwinding(
; CHECK: call preserve_mostcc void @kfe_sync.if_resident{{[^(]*}}(
; CHECK-NEXT: invoke void @opaque()
; CHECK: call preserve_mostcc void @kfe_sync.if_resident{{[^(]*}}(
; CHECK-NEXT: resume
define void @unwinding(ptr %a) personality ptr @personality {
  call void @step(ptr %a)
  invoke void @opaque() to label %done unwind label %cleanup
done:
  ret void
cleanup:
  %exception = landingpad { ptr, i32 } cleanup
  call void @step(ptr %a)
  resume { ptr, i32 } %exception
}

; CHECK-LABEL: define internal void @step.resident(ptr %a)
; CHECK-LABEL: define internal void @clear.resident(
; CHECK-NEXT: call preserve_mostcc void @kfe_touch.if_resident
; CHECK-LABEL: define internal void @clear_together.resident(
; CHECK-NEXT: call preserve_mostcc void @kfe_meet_team.if_resident
; CHECK: call preserve_mostcc void @kfe_touch.if_resident
; CHECK-LABEL: define internal void @clear.either(
; CHECK: load atomic i64, ptr @kfe_is_resident
; CHECK: call void @clear.resident(
; CHECK: call void @clear(
