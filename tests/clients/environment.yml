# ./run clients installs this, and then requirements.txt, into .env-clients/.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - openssl=3
