# lit provides `config`.
# flake8: noqa: F821
import os
import sys

import lit.formats

config.name = "KFE"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".cpp", ".ll", ".f90", ".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)

lib = os.path.join(config.kfe_build, "lib")
plugin = os.path.join(lib, "KFE.so")
# conda-forge keeps FileCheck, `not` and their kin here.
llvm_utilities = os.path.join(os.path.dirname(config.llvm_tools), "libexec", "llvm")
config.environment["PATH"] = os.pathsep.join(
    [os.path.join(config.kfe_build, "bin"), config.llvm_tools, llvm_utilities, os.environ["PATH"]]
)
config.environment["XDG_CACHE_HOME"] = os.path.join(config.test_exec_root, "cache")
# These choose the OpenCL implementation under test.
for name in ["KFE_DEVICE", "LD_LIBRARY_PATH", "OCL_ICD_VENDORS", "RUSTICL_ENABLE"]:
    if name in os.environ:
        config.environment[name] = os.environ[name]

config.substitutions += [
    ("%kfe-opt", f"opt -load-pass-plugin={plugin}"),
    ("%kfe-plugin", plugin),
    ("%kfe-lib", lib),
    ("%kfe-source", config.kfe_source),
    ("%{profile}", f"{sys.executable} {config.test_source_root}/Inputs/profile.py %t.json"),
]
