# shellcheck shell=bash
# ./dev gpu-check. A machine with a GPU may have no network and no LLVM, so this uses whatever Hasten is at hand.

# has_hasten PYTHON
has_hasten() { "$1" -c 'import hasten.gpu' 2>/dev/null; }

# use_carried_wheel: sets $python and PYTHONPATH, if dist/ has a wheel for an interpreter here.
use_carried_wheel() {
  local tag wheel site=$PWD/build/gpu-check
  for python in python3 "${PYTHON_VERSIONS[@]/#/python}"; do
    tag=$("$python" -c 'import sys; print("cp%d%d" % sys.version_info[:2] + sys.abiflags)' 2>/dev/null) || continue
    for wheel in dist/hasten-*-"$tag"-{linux,manylinux}*"$(uname -m)".whl; do
      [[ -f $wheel ]] || continue
      say "Using $wheel with $python"
      rm -rf "$site"
      "$python" -m zipfile -e "$wheel" "$site"
      export PYTHONPATH=$site${PYTHONPATH:+:$PYTHONPATH}
      "$python" -c 'import hasten.gpu' || die "$wheel does not load here"
      return
    done
  done
  return 1
}

# check_gpu_without_building ARGUMENT...: returns only if there is no Hasten to check.
check_gpu_without_building() {
  if [[ -f .venv/hasten.stamp ]] && has_hasten .venv/bin/python; then
    python=.venv/bin/python
    say "Using .venv as it was last built; ./dev build would bring it up to date"
  elif ! use_carried_wheel; then
    python=python3
    has_hasten $python || return 0
    say "Using the Hasten that $python has"
  fi
  exec "$python" -u -m bench.gpu_check "$@"
}

# make_wheel VERSION
make_wheel() {
  ensure_venv "$1" || die "there is no CPython $1 with its headers"
  # shellcheck disable=SC2154 # ensure_venv sets it.
  [[ $venv == .venv ]] || install_requirements "$venv" test
  pip_in_tree "$venv" wheel -q --wheel-dir dist
  say "Copy this checkout with dist/ to the other machine, and run ./dev gpu-check there"
}
