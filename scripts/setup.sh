#!/bin/sh
# Brings a checkout and its machine up to date: npm packages, the build, then system packages.
# --dev, --bench and --guest add the programs that the tests, the benchmarks and the guest use. With --guest, those of test:dust.
set -e
cd "$(dirname "$0")/.."

stale() {
  made=$1
  shift
  [ ! -e "$made" ] || [ -n "$(find "$@" -newer "$made" -print -quit)" ]
}

if stale node_modules/.package-lock.json package-lock.json; then
  echo 'Installing npm packages' >&2
  npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error >&2
fi
if stale dist/cli/main.js src tsconfig.json; then
  echo 'Building' >&2
  npm run --silent build >&2
fi
node --import tsx scripts/install-packages.ts "$@"
