# shellcheck shell=bash
# The tests of the plugins against all of their libraries, for ./dev.

# test_plugins PYTEST_ARGUMENT...: the environment has .venv's version of Python, so that one build serves both.
test_plugins() {
  local prefix=$HASTEN_ENVS/plugins
  conda_install plugins "python=$(version_of .venv)" pip pytorch-cpu ||
    die "cannot install PyTorch from conda-forge. Put micromamba on PATH and run this again."
  install_requirements "$prefix" test ecosystem plugins
  PYTHONPATH=$PWD/$(build_dir_of .venv)/package run_pytest "$prefix" -m plugins "$@"
}
