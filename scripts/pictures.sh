#!/bin/sh
# Usage: pictures.sh [FOLDER]
# Takes the manual's pictures from the real app, on a desktop of its own, into docs/ or
# FOLDER. e2e/desktop_pictures_test.go stages them. It runs on Linux.
set -eu

cd "$(dirname "$0")/.."
scripts/need.sh go tray desktop panel reading browser pictures
raw=$(mktemp -d)
trap 'rm -rf "$raw"' EXIT

GATEHOUSE_TEST_ALL=1 CGO_ENABLED=0 go test ./e2e -count=1 -run '^TestPictures' -pictures "$raw"
for picture in "$raw"/*.png; do
	pngquant --force --strip --speed 1 --nofs --output "${1:-docs}/${picture##*/}" "$picture"
done
