# ./run python installs this, and then requirements.txt, into .env-python/.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14  # The newest that Ray runs on.
  - pip
  - libstdcxx>=16
