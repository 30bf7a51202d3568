; A body that the backend cannot print leaves a refusal in place of variants.

; RUN: %kfe-opt -passes=kfe-schedule,kfe-embed -S %s 2> %t.warnings | FileCheck %s
; RUN: FileCheck %s --check-prefix=WARNING < %t.warnings

; WARNING: warning: odd.c:7:0: kfe: loop runs on the host because OpenCL C cannot express it: {{.*}}readcyclecounter
; CHECK: @program = {{.*}} { ptr @kfe.refusal, ptr null, i64 0 }
; CHECK-NOT: define

@program = external constant { ptr, ptr, i64 }
@loop = global ptr @program

define internal void @iteration(i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x)
    "kfe.iteration"="odd" "kfe.file"="odd.c" "kfe.line"="7" !kfe.program !0 {
  %address = getelementptr i64, ptr addrspace(1) %x, i64 %i
  %time = call i64 @llvm.readcyclecounter()
  store i64 %time, ptr addrspace(1) %address
  ret void
}

!0 = !{ptr @program}
