#!/usr/bin/env bash
# Gradescope runs this once, to build the image in which every submission is graded.
set -euo pipefail
cd "$(dirname "$0")"
[ -d course ] || cd source

python=
for candidate in python3 python3.13 python3.12 python3.11; do
  if "$candidate" -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11, 1))' 2>/dev/null; then
    python=$candidate
    break
  fi
done
if [ -z "$python" ]; then
  # Ubuntu 22.04 has Python 3.10, so uv fetches a newer one.
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq python3-venv libseccomp2
  python3 -m venv .uv
  .uv/bin/pip install --quiet uv
  .uv/bin/uv python install 3.12
  python=$(.uv/bin/uv python find --system 3.12)
fi

PIP_NO_CACHE_DIR=1 "$python" start.py --light lmgrade --help >/dev/null
# This fills the caches, and fails the build if a model solution fails its own test.
LMCOURSE_CACHE="$PWD/cache" .venv/bin/python -m autograder.shipping.gradescope_run "$PWD/course"
