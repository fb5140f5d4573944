# The linters. .ci/run installs them into .env-lint/.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22.1
  - clang-22=22.1  # The compiler's own headers, which clang-tidy needs.
  - shellcheck=0.11
  - python=3.14
  - pip
  - pip:
      - ruff==0.17.*
      - mypy==2.5.*
      - numpy==2.*  # For its types.
