# libFuzzer and the compiler that it needs. ./run fuzz installs them into .env-fuzz/.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clangxx=22.1
  - compiler-rt=22.1
  - llvm-tools=22.1  # Puts names into stack traces.
