# What KFE needs to be built and tested, for systems whose own packages lack
# LLVM 22. docs/install.md has the commands.
#
# pocl cannot be listed here: its dependency libllvmspirv rules out every
# llvmdev but that of its own, older LLVM. scripts/setup installs it apart.
name: kfe
channels:
  - conda-forge
  - nodefaults
dependencies:
  # The compiler
  - clangdev=22.1
  - llvm-openmp=22.1
  - lld=22.1
  - cmake>=3.25
  - ninja
  - zlib
  # The runtime
  - ocl-icd
  - opencl-headers
  - nlohmann_json>=3.11
  - xxhash
  - zstd
  # The tests
  - compiler-rt=22.1
  - gtest
  - gmock
  - lit=22.1
  - make
  - pkgconf
