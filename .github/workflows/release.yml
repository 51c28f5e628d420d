# A version tag makes a draft release. docs/packaging.md lists the secrets; without them it is unsigned.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+", "v[0-9]+.[0-9]+.[0-9]+-*"]

permissions:
  contents: read

concurrency: release-${{ github.ref }}

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - &checkout
        uses: actions/checkout@v6
        with:
          fetch-depth: 0 # the version is counted from tags
          persist-credentials: false
      - &go
        uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          check-latest: true
          cache: false # another run could have written to it
      - run: make test
      - run: make vulncheck

  macos:
    needs: test
    runs-on: macos-15
    timeout-minutes: 120
    environment: release
    steps:
      - *checkout
      - *go
      - name: Lay out the keys
        env:
          DIST_MACOS_CERTIFICATE_BASE64: ${{ secrets.DIST_MACOS_CERTIFICATE_BASE64 }}
          DIST_NOTARY_KEY_BASE64: ${{ secrets.DIST_NOTARY_KEY_BASE64 }}
        run: packaging/ci/keys.sh DIST_MACOS_CERTIFICATE DIST_NOTARY_KEY
      - name: Make a keychain
        env:
          DIST_MACOS_CERTIFICATE_PASSWORD: ${{ secrets.DIST_MACOS_CERTIFICATE_PASSWORD }}
        run: packaging/ci/keychain.sh
      - name: Build, sign and notarize
        env:
          DIST_NOTARY_KEY_ID: ${{ secrets.DIST_NOTARY_KEY_ID }}
          DIST_NOTARY_ISSUER: ${{ secrets.DIST_NOTARY_ISSUER }}
        run: make dist TARGETS=dmg
      - &remove-keys
        name: Remove the keys
        if: always()
        run: rm -rf "$RUNNER_TEMP/keys"
      - name: Run what is in the image
        run: |
          hdiutil attach dist/*.dmg -readonly -nobrowse -mountpoint "$RUNNER_TEMP/volume"
          packaging/ci/smoke.sh "$RUNNER_TEMP/volume/Gatehouse.app/Contents/MacOS"
      - uses: actions/upload-artifact@v7
        with:
          name: macos
          path: dist/*.dmg
          if-no-files-found: error

  linux:
    needs: macos
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    environment: release
    steps:
      - *checkout
      - *go
      - run: scripts/need.sh minisign && make cli
      - uses: actions/download-artifact@v8
        with:
          name: macos
          path: ${{ runner.temp }}/macos
      - name: Lay out the keys
        env:
          DIST_MINISIGN_KEY_BASE64: ${{ secrets.DIST_MINISIGN_KEY_BASE64 }}
          DIST_OPENPGP_KEY_BASE64: ${{ secrets.DIST_OPENPGP_KEY_BASE64 }}
          DIST_AUTHENTICODE_KEY_BASE64: ${{ secrets.DIST_AUTHENTICODE_KEY_BASE64 }}
          DIST_AUTHENTICODE_PASSWORD_FILE_BASE64: ${{ secrets.DIST_AUTHENTICODE_PASSWORD_FILE_BASE64 }}
        run: packaging/ci/keys.sh DIST_MINISIGN_KEY DIST_OPENPGP_KEY DIST_AUTHENTICODE_KEY DIST_AUTHENTICODE_PASSWORD_FILE
      - name: Build and sign all the rest
        env:
          DIST_MINISIGN_PASSWORD: ${{ secrets.DIST_MINISIGN_PASSWORD }}
          DIST_OPENPGP_PASSWORD: ${{ secrets.DIST_OPENPGP_PASSWORD }}
          DIST_AUTHENTICODE_TIMESTAMP_URL: ${{ vars.DIST_AUTHENTICODE_TIMESTAMP_URL }}
          DIST_MAINTAINER: ${{ vars.DIST_MAINTAINER }}
        run: make dist
      - name: Sign one list of everything, and verify it
        env:
          DIST_MINISIGN_PASSWORD: ${{ secrets.DIST_MINISIGN_PASSWORD }}
          DIST_MINISIGN_PUBLIC_KEY: ${{ vars.DIST_MINISIGN_PUBLIC_KEY }}
        run: |
          mv "$RUNNER_TEMP"/macos/*.dmg dist/
          packaging/ci/checksums.sh dist bin/gatehouse "Gatehouse ${GITHUB_REF_NAME#v}"
      - *remove-keys
      - name: Install the package and run it
        run: |
          sudo apt-get install -y ./dist/*.deb
          packaging/ci/smoke.sh /usr/bin
      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: dist/
          if-no-files-found: error

  windows:
    needs: linux
    runs-on: windows-2025
    timeout-minutes: 60
    steps:
      - run: git config --global core.autocrlf false
      - *checkout
      - *go
      - name: Build natively and run
        run: |
          CGO_ENABLED=0 go build -o bin/ ./cmd/gatehouse
          CGO_ENABLED=1 go build -o bin/ ./cmd/gatehouse-tray
          packaging/ci/smoke.sh bin
      - &download
        uses: actions/download-artifact@v8
        with:
          name: release
          path: dist
      - name: Run what was cross-built
        run: |
          7z e -ounpacked dist/gatehouse-[0-9]*-windows-amd64*.zip
          packaging/ci/smoke.sh unpacked

  # The only job that may write. It has no keys, and runs none of the project's code.
  draft:
    needs: windows
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - *download
      - name: Make the draft
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          list=SHA256SUMS title="Gatehouse ${GITHUB_REF_NAME#v}"
          [ -f SHA256SUMS.minisig ] || list=SHA256SUMS-unsigned title="$title (unsigned)"
          sha256sum --check --strict "$list"
          flags=(--draft --verify-tag --generate-notes --title "$title")
          [[ $GITHUB_REF_NAME != *-* ]] || flags+=(--prerelease)
          gh release create "$GITHUB_REF_NAME" "${flags[@]}" ./*
