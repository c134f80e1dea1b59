#!/bin/sh
# Remakes the sample behind `passlens --demo`. Needs clang 22 with its MemProf runtime, lld, the LLVM tools and zstd.
# It takes four minutes: LLVM calls an allocation cold only once it has lived for 200 seconds.
#
# The profile is taken without the lines marked AFTER PROFILING, so that it is a little stale, as real ones are.
set -eu
cd "$(dirname "$0")"
demo=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/before/src" "$work/now" build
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

cd "$work/now"
cxx="$cxx -DRANKED_NOTES=1024"
for unit in $units; do
  $cxx -g -fstack-usage -ftime-trace -fsave-optimization-record -foptimization-record-passes="inline|prologepilog|stack-frame-layout" -Rpass-analysis=stack-frame-layout -c "src/$unit.cpp" 2> /dev/null
  $cxx -Xclang -disable-llvm-passes -c -emit-llvm "src/$unit.cpp"
  keep "$unit.json" "build/$unit.json"
done
cat ./*.opt.yaml > ../remarks.opt.yaml
keep ../remarks.opt.yaml build/remarks.opt.yaml
$cxx -fuse-ld=lld -Wl,--strip-debug ./*.o -o notes.elf
keep notes.elf build/notes.elf
cat ./*.su > "$demo/build/stack-usage.su"
llvm-link-22 ./*.bc -o ../linked.bc
llvm-profdata-22 merge ../profile.yaml -o ../profile.memprofdata
opt-22 '-passes=memprof-use<profile-filename=../profile.memprofdata>' -memprof-report-hinted-sizes -S \
  < ../linked.bc > program.ll 2> "$demo/build/hinted-sizes.txt"
opt-22 -passes=memprof-context-disambiguation -supports-hot-cold-new -memprof-report-hinted-sizes \
  -memprof-export-to-dot -disable-output program.ll 2>> "$demo/build/hinted-sizes.txt"
cp ccg.cloned.dot "$demo/build"
keep program.ll build/program.ll
