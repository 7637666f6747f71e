#!/bin/sh
# Installs the npm packages unless they are current. In shell, because nothing that runs TypeScript is here yet.
set -eu

if ! node -e 'const [major, minor] = process.versions.node.split(".").map(Number); process.exit(major * 1000 + minor < 20019 ? 1 : 0)'; then
  echo "guest-drain needs Node.js 20.19 or later, and this is $(node --version)." >&2
  exit 1
fi

if [ ! -f node_modules/.package-lock.json ] || [ package-lock.json -nt node_modules/.package-lock.json ]; then
  echo 'Installing npm packages (about a minute)...'
  output=$(npm ci --ignore-scripts --no-audit --no-fund 2>&1) || {
    echo "$output" >&2
    exit 1
  }
fi
