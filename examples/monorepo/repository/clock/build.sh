#!/bin/sh
set -eu
mkdir "$DEPLOY_PKG"
cp clock.sh "$DEPLOY_PKG/main"
chmod +x "$DEPLOY_PKG/main"
