# shellcheck shell=bash
# Fuzzing the readers of tests/readers, for ./dev.

# fuzz_readers PYTHON [SECONDS]: goes on after a failure, so that one run shows them all.
fuzz_readers() {
  local python=$1 seconds=${2:-60} tree=build/readers seeds name failed=()
  [[ $# -le 2 && $seconds =~ ^[1-9][0-9]*$ ]] || die "usage: ./dev fuzz-readers [SECONDS]"
  cmake -S . -B $tree -G Ninja -DHASTEN_FUZZ_READERS=ON "-DPython_EXECUTABLE=$python" --log-level=WARNING
  cmake --build $tree
  for seeds in tests/readers/seeds/*; do
    name=${seeds##*/}
    # What a run learns goes in the first directory, and the next run starts from there.
    mkdir -p "$tree/corpus/$name"
    if "$tree/tests/readers/fuzz_$name" "$tree/corpus/$name" "$seeds" -max_total_time="$seconds" -max_len=4096 \
      -timeout=10 -artifact_prefix="$tree/$name-" 2>"$tree/$name.log"; then
      say "$name: $(tail -n 1 "$tree/$name.log")"
    else
      tail -n 60 "$tree/$name.log" >&2
      failed+=("$name")
    fi
  done
  ((${#failed[@]} == 0)) || die "failed: ${failed[*]} (each input and log is in $tree)"
}
