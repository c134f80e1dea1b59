#!/usr/bin/env bash
# Fuzzes each named job, such as `format/stack-usage` or `decoder/avr`, or else all of them. `--list` names them.
# FUZZ_SECONDS is the time for each. It needs cargo-fuzz, a C++ compiler, zstd, clang-22 and llvm-22.
set -euo pipefail
cd "$(dirname "$0")"
data=../data

# Adds fixtures to the corpus of a job.
seed() {
  local job=$1 file
  shift
  mkdir -p "corpus/$job"
  for file in "$@"; do
    zstd -qdcf "$data/$file" > "corpus/$job/${file//\//-}"
  done
}

# Adds a text.
seed_text() {
  mkdir -p "corpus/$1"
  printf '%b' "$3" > "corpus/$1/$2"
}

seed_code() {
  mkdir -p "corpus/decoder/$1"
  llvm-objcopy-22 -O binary -j .text "$2" "corpus/decoder/$1/$(basename "$2")"
}

seed_all() {
  local format kind file command target
  mkdir -p corpus/load/any
  while read -r format kind file command; do
    seed "format/$format" "$file"
    cp "$data/$file" "corpus/load/any/${file//\//-}"
  done < <(grep -v '^#' "$data/formats.txt")
  gzip -nc "$data/frames/gcc.su" > corpus/load/any/gzip
  iconv -t UTF-16 "$data/frames/gcc.su" > corpus/load/any/utf-16
  sed 's/^/2026-03-04T05:06:07Z \x1b[1m/; s/$/\r/' "$data/frames/gcc.su" > corpus/load/any/prefixed
  ar rc corpus/load/any/archive "$data/frames/logger/riscv32.o" "$data/frames/gcc.su"

  for target in x86-64=x86_64-elf i386=i686-elf thumb=thumbv8.1m.main-none-eabi a32=armv7a-none-eabi \
    aarch64=aarch64-elf riscv32=riscv32-elf riscv64=riscv64-elf; do
    clang-22 --target="${target#*=}" -Os -c "$data/frames/painted/tables.c" -o corpus/tables.o
    seed_code "${target%=*}" corpus/tables.o
  done
  seed_code avr "$data/frames/targets/atmega2560-prologues.elf"
  seed_code xtensa "$data/frames/targets/xtensa-call0.elf"
  seed_code xtensa "$data/frames/targets/xtensa-windowed.o"

  seed parser/settings frames/firmware/own.yaml ../../docs/example/passlens.yaml
  seed parser/recording record/version-1/current/passlens-recording.json
  seed parser/compile-commands record/version-1/current/compile_commands.json
  seed parser/source record/tally/include/tally.h frames/painted/runner.c ../../src/lazy.rs
  seed_text parser/command-line clang 'ccache clang++ -O2 -I "a b" -isystem c -x c++ -MF a.d -Xclang -v -c a.cc -o a.o'
  seed_text parser/query terms "pa'rse !main ^std >48 0x1f\nstd::parse(int)"
  seed_text parser/names itanium '_ZNSt6vectorIiSaIiEE9push_backERKi.isra.0\nvoid std::vector<T>::push_back(const T&) [with T = int]'
  seed_text parser/names rust '_RNvCs1234_3app4main\n_ZN3app4main17h0123456789abcdefE'
  seed_text parser/names msvc '?run@Pump@@QEAAXH@Z\nPump:run(int):this'
}

seed_all
if [ $# = 0 ] || [ "$1" = --list ]; then
  jobs=$(cd corpus && echo */*/ | tr ' ' '\n' | sed 's|/$||')
  [ $# = 0 ] || { echo "$jobs"; exit; }
  set -- $jobs
fi

# passlens has no unsafe code, so a sanitizer would only slow the search.
cargo fuzz build --fuzz-dir . --sanitizer none --codegen-units 16
failed=()
for job in "$@"; do
  mkdir -p "artifacts/$job"
  KIND=${job#*/} RAYON_NUM_THREADS=1 "target/$(rustc --print host-tuple)/release/${job%/*}" "corpus/$job" \
    -max_total_time="${FUZZ_SECONDS:-300}" -timeout=10 -rss_limit_mb=2048 -max_len=65536 -print_final_stats=1 \
    -artifact_prefix="artifacts/$job/" > "artifacts/$job/log" 2>&1 || failed+=("$job")
  echo "$job: $(grep -E 'panicked|ERROR|^Done' "artifacts/$job/log" | head -n 1)"
done
[ ${#failed[@]} = 0 ]
