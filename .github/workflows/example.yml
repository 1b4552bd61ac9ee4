# Builds and checks the example workspace. Copy it for a workspace of your own,
# and change MESH_ROOT. Faults appear as annotations on their source lines.
name: example

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  catalog:
    runs-on: ubuntu-24.04
    env:
      MESH_ROOT: testdata/workspace
      MESH_STRICT: "1"
      MESH_CACHE_MAX: 500M
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      # Results are found by content, so any earlier cache is safe to start from.
      - uses: actions/cache@v4
        with:
          path: ~/.cache/mesh-build-programs
          key: mesh-${{ runner.os }}-${{ runner.arch }}-${{ github.sha }}
          restore-keys: mesh-${{ runner.os }}-${{ runner.arch }}-
      - run: go tool mage setup programs check
      # An artifact does not keep execute bits, so the catalog travels as an archive.
      - run: tar -C "$MESH_ROOT/out" -czf catalog.tar.gz programs
      - uses: actions/upload-artifact@v4
        with:
          name: catalog
          path: catalog.tar.gz
