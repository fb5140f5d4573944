# ./run python installs this, and then requirements.txt, into .env-python/.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - libstdcxx>=14
