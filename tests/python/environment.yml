# ./run python installs this into .env-python/.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14  # The newest that Ray runs on.
  - pip
  - libstdcxx>=16
  - pip:
      - nanobind==3.1.*
      - numpy==2.*
      - pandas==3.*
      - pyarrow==27.*
      - pytest==9.*
      - ray==2.*
      - scipy==1.*
      - sparse-dot-topn==1.2.*
