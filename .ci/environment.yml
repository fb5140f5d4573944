# The linters. .ci/run installs them into .env-lint/.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22.1
  - clang-22=22.1  # The compiler's own headers, which clang-tidy needs.
  - shellcheck=0.11
  - ruff=0.16
  - mypy=2.3
  - python=3.11
  - numpy=2  # For its types.
