# ./run clients installs this into .env-clients/.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pip
  - openssl=3
  - pip:
      - elasticsearch==9.*
      - elasticsearch7==7.17.*
      - elasticsearch8==8.19.*
      - langchain-community==0.4.*
      - opensearch-py==3.2.*
      - playwright==1.*
      - prometheus-client==0.*
      - pytest==9.*
