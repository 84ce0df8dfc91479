# shellcheck shell=bash
# CPython's own regression tests and the sweep of its standard library, for ./dev.

has_regression_tests() {
  can_host "$1" && "$1" -c 'import importlib.util as u; assert u.find_spec("test.test_grammar")' 2>/dev/null
}

# Sets $python. conda-forge leaves the tests out of its builds, and Debian has them in a package of their own.
find_tested_python() {
  for python in ${HASTEN_TESTED_PYTHON:-python3.13 python3}; do
    has_regression_tests "$python" && return
  done
  [[ -z ${HASTEN_TESTED_PYTHON:-} ]] || return
  python=/usr/bin/python3
  apt_install python3-dev python3-venv &&
    apt_install "lib$(basename "$(realpath $python)")-testsuite" && has_regression_tests $python
}

# test_cpython PYTEST_ARGUMENT...
test_cpython() {
  local python venv=build/venv-tested
  find_tested_python || die "no CPython 3.11 or later with its headers and its \`test\` package.
Name one in HASTEN_TESTED_PYTHON: a build from source, or pyenv's, has both."
  python=$("$python" -c 'import sys; print(sys.executable)')
  if [[ $(cat $venv/base 2>/dev/null) != "$python" ]]; then
    rm -rf build/python*-tested
    "$python" -m venv --clear $venv
    echo "$python" >$venv/base
  fi
  install_requirements $venv test
  build $venv
  run_pytest $venv -m "" tests/cpython "$@"
}
