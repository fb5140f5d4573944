# The engine whose answers Warpdex must match. ./run conformance installs it into .env-conformance/.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - opensearch=3.5.0
  - openjdk=25
