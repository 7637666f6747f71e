#!/bin/sh
# npm runs this for `npm pack` and an install from a git URL, which need a build, and also for `npm ci` and
# `npm install` in a checkout, which do not.
set -eu

case "${npm_command:-}" in
  ci | install) [ "${INIT_CWD:-}" -ef . ] && exit 0 ;;
esac

# The settings of the npm that called us are inherited, and `npm pack` prints the tarball's name on standard output.
npm_config_global=false npm_config_dry_run=false npm_config_include=dev sh scripts/install.sh >&2
tsx scripts/build.ts >&2
