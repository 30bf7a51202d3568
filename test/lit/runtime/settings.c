// RUN: %{expect}
// RUN: kfe-cc -O2 %{flags} %s -o %t
// RUN: rm -rf %t.dir && mkdir -p %t.dir/none
//
// RUN: env KFE_MEMORY=yes not %t 2>&1 | FileCheck %s --check-prefix=VALUE --implicit-check-not=kfe:
// VALUE: kfe: error: KFE_MEMORY is 'yes', but must be one of 'auto', 'copy'
//
// RUN: env KFE_DEVICE=abacus not %t small 2>&1 | FileCheck %s --check-prefix=DEVICE
// DEVICE: error: KFE_DEVICE is 'abacus', which matches none of these devices:
// DEVICE-NEXT: 0: {{.*}} compute units
//
// RUN: env KFE_OFFLOAD=prefer OCL_ICD_VENDORS=%t.dir/none %t 2> %t.err | diff %t.expected -
// RUN: FileCheck %s --check-prefix=NONE --implicit-check-not=kfe: < %t.err
// RUN: %{shared} OCL_ICD_VENDORS=%t.dir/none not %t 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: kfe: {{.*}} there is no OpenCL platform
//
// RUN: env KFE_OFFLOAD=off KFE_PROFILE=%t.json %t %{same}
// RUN: %{profile} 'device is None' '[l["host_runs"] for l in loops] == [2, 1]'
//
// Small launches never start OpenCL.
// RUN: env KFE_DEVICE= KFE_PROFILE=%t.json %t small 2>&1 | not grep kfe
// RUN: %{profile} 'device is None' 'loops[0]["host_reason"].startswith("it is too small")'
//
// What does not fit the device runs in pieces, or on the host with a reason.
// RUN: %{copy} KFE_MEMORY_LIMIT=1M %t %{same}
// RUN: %{profile} 'kernel_launches > 8' '[l["device_runs"] for l in loops] == [2, 1]'
// RUN: env KFE_OFFLOAD=prefer KFE_MEMORY=copy KFE_MEMORY_LIMIT=1M %t gather 2>&1 | FileCheck %s --check-prefix=LARGE
// LARGE: warning: {{.*}}loops.h:{{[0-9]+}}: this loop runs on the host: '{{[a-z]+}}' is too large
//
// RUN: env KFE_OFFLOAD=prefer KFE_PROFILE=1 %t 2>&1 | FileCheck %s --check-prefix=TABLE
// TABLE: kfe: profile: {{.*}} 3 kernel launches
// TABLE: 2 0 {{.*}}loops.h:
//
// RUN: env KFE_PROFILE=%t.dir/rank.json OMPI_COMM_WORLD_LOCAL_RANK=1 %t small
// RUN: test -s %t.dir/rank.1.json
//
// RUN: env KFE_OFFLOAD=prefer KFE_MEMORY=copy KFE_TRACE=%t.json %t %{same}
// RUN: %{profile} '{e.get("cat") for e in traceEvents} >= {"build", "kernel", "copy to device", "copy from device"}'
//
// A damaged cache is built again, and a sound one is not.
// RUN: %{shared} KFE_CACHE_DIR=%t.dir/cache %t %{same}
// RUN: truncate -s 100 %t.dir/cache/*.kfebin
// RUN: %{shared} KFE_CACHE_DIR=%t.dir/cache %t %{same}
// RUN: %{profile} 'programs_built == 2'
// RUN: %{shared} KFE_CACHE_DIR=%t.dir/cache %t %{same}
// RUN: %{profile} 'programs_built == 0'

#include "loops.h"

int main(int argc, char **argv) {
  long n = argc > 1 && argv[1][0] == 's' ? 100 : 500000;
  unsigned *a = numbers(n), *b = numbers(n), *c = numbers(n);
  if (argc > 1 && argv[1][0] == 'g')
    gather(n, a, b, c);
  blend(n, a, b);
  blend(n, b, a);
  printf("%u\n", total(n, a));
  show(n, b);
}
