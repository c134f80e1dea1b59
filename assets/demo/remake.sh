#!/bin/sh
# Remakes the sample behind `passlens --demo`. Needs clang 22 with its MemProf runtime, lld, the LLVM tools and zstd.
# It takes four minutes: LLVM calls an allocation cold only once it has lived for 200 seconds.
#
# The profile is taken without the lines marked AFTER PROFILING, so that it is a little stale, as real ones are.
# That older program is built too, as the baseline of `--demo-baseline`.
set -eu
cd "$(dirname "$0")"
demo=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/before/src" "$work/now" build before
cp -r src "$work/now"
for file in src/*; do grep -v 'AFTER PROFILING' "$file" > "$work/before/$file"; done

units="index main query"
cxx="clang++-22 -std=c++17 -O2 -gmlt -fdebug-info-for-profiling -fdebug-compilation-dir=."
keep() { zstd -q -19 -f "$1" -o "$demo/$2.zst"; }

cd "$work/before"
if [ "${1:-}" = --keep-profile ]; then
  zstd -q -d "$demo/build/profile.yaml.zst" -o ../profile.yaml
else
  $cxx -DRANKED_NOTES=256 -fmemory-profile -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer \
    -fno-optimize-sibling-calls -fuse-ld=lld -no-pie -Wl,--build-id -Wl,--no-rosegment src/*.cpp -o notes
  ./notes 205
  llvm-profdata-22 merge memprof.profraw.* --profiled-binary notes -o raw.memprofdata
  llvm-profdata-22 show --memory raw.memprofdata > ../profile.yaml
  keep ../profile.yaml build/profile.yaml
fi

cp "$demo/build/profile.yaml.zst" "$demo/before"
llvm-profdata-22 merge ../profile.yaml -o ../profile.memprofdata

# The source folder, the folder to fill, and the size of one array.
build() {
  cd "$work/$1"
  to=$2
  compile="$cxx -DRANKED_NOTES=$3"
  for unit in $units; do
    $compile -g -fstack-usage -ftime-trace -fsave-optimization-record -mllvm -inline-cost-full -Rpass-analysis=stack-frame-layout -c "src/$unit.cpp" 2> /dev/null
    $compile -Xclang -disable-llvm-passes -c -emit-llvm "src/$unit.cpp"
    keep "$unit.json" "$to/$unit.json"
  done
  cat ./*.opt.yaml > ../remarks.opt.yaml
  keep ../remarks.opt.yaml "$to/remarks.opt.yaml"
  $compile -fuse-ld=lld ./*.o -o notes.elf
  keep notes.elf "$to/notes.elf"
  cat ./*.su > "$demo/$to/stack-usage.su"
  llvm-link-22 ./*.bc -o ../linked.bc
  opt-22 '-passes=memprof-use<profile-filename=../profile.memprofdata>' -memprof-report-hinted-sizes -S \
    < ../linked.bc > program.ll 2> "$demo/$to/hinted-sizes.txt"
  opt-22 -passes=memprof-context-disambiguation -supports-hot-cold-new -memprof-report-hinted-sizes \
    -memprof-export-to-dot -disable-output program.ll 2>> "$demo/$to/hinted-sizes.txt"
  cp ccg.cloned.dot "$demo/$to"
  keep program.ll "$to/program.ll"
}

build before before 256
build now build 1024
