#!/bin/sh
# `npm start`. The lab takes this shell's place, so that signals reach it.
set -eu

sh scripts/install.sh
tsx scripts/build.ts "$@"
exec node dist/lab.cjs "$@"
