# shellcheck shell=bash
# Sourced by every script: where things are, and how to speak to the user.
set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export ROOT

# Messages go to standard error, which leaves standard output to results.
say() { printf '==> %s\n' "$*" >&2; }

die() {
  printf 'sluice: %s\n' "$*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null 2>&1; }

JAVA=${JAVA_HOME:+$JAVA_HOME/bin/}java

require_jdk() {
  local version
  version=$("${JAVA}c" -version 2>&1 | sed -n 's/^javac \([0-9]*\).*/\1/p') || true
  ((${version:-0} >= 17)) || die "a JDK 17 or later is needed: put its bin folder on PATH, or set JAVA_HOME"
}

require_node() {
  local major minor
  IFS=v. read -r _ major minor _ <<<"$(node --version 2>/dev/null)"
  if ! has npm || ((${major:-0} * 1000 + ${minor:-0} < 20019)); then
    die "Node.js 20.19 or later and npm are needed, to build the web UI"
  fi
}

maven() {
  require_jdk
  (cd "$ROOT" && ./mvnw -B "$@")
}

# Puts programs that scripts/tool knows on PATH, with whatever is installed beside them.
use_tools() {
  local name program
  for name; do
    program=$("$ROOT/scripts/tool" "$name")
    [[ $(command -v "${program##*/}") == "$program" ]] || PATH=${program%/*}:$PATH
  done
}
