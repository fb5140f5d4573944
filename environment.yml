# Everything needed to build and test Warpdex. ./run installs it into .env/.
name: warpdex
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Toolchain
  - gxx_linux-64=16
  - cmake=4.4
  - ninja=1.13
  # Libraries
  - rocksdb=11.8
  - cpp-httplib>=0.43.2,<1
  - nlohmann_json=3.12
  - catch2=3.16
  - simdjson=4.6
  - cli11=2.7
  - icu=78
  - tbb-devel=2023
  - libhwy=1.4
  - xxhash=0.8
  - lz4-c=1.10
  - zstd=1.5
  - zlib=1.3
  - openssl=3  # What conda-forge builds cpp-httplib with.
  - brotli=1
  # The CUDA Toolkit, from NVIDIA's own packages: conda-forge's nvcc does not take GCC 16.
  - python=3.14
  - pip
  - pip:
      - nvidia-cuda-nvcc==13.5.*
      - nvidia-cuda-crt==13.5.*
      - nvidia-nvvm==13.5.*
      - nvidia-cuda-runtime==13.5.*
      - nvidia-cuda-cccl==13.3.*
