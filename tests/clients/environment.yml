# ./run clients installs this, and then requirements.txt, into .env-clients/.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pip
  - openssl=3
