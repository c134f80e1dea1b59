#!/bin/sh
# Remakes these fixtures. Needs clang 22, GCC 12, rustc, and llc 14 for the older bitstream.
set -eu
cd "$(dirname "$0")"
clang="clang-22 -O2 -gline-tables-only -fdebug-compilation-dir=. -fno-caret-diagnostics -c kernels.c"
some='-foptimization-record-passes=^$|loop|transform|inline|licm|gvn|prologepilog'

$clang -fsave-optimization-record "$some" 2> /dev/null
$clang -fsave-optimization-record=bitstream "$some" 2> /dev/null
$clang -DBEFORE -foptimization-record-file=before.opt.yaml -foptimization-record-passes=loop-vectorize 2> /dev/null
$clang -Rpass=. -Rpass-missed=. '-Rpass-analysis=loop|stack-frame-layout' 2> clang.log
gcc -O3 -c kernels.c -Wall -fstack-usage -fopt-info-vec-all 2> gcc.log
rustc -O --crate-type lib --emit obj -o kernels.o -Ccodegen-units=1 -Cdebuginfo=1 -Cremark=loop-vectorize \
  --remap-path-prefix "$PWD=." kernels.rs 2> rustc.log
rm kernels.o

# llc records the whole path of the remarks in the object, so this runs in a folder that any machine has.
here=$PWD
cd /tmp
echo 'define i32 @next(i32 %n) { %m = add i32 %n, 1 ret i32 %m }' |
  llc-14 -mtriple=arm64-apple-macos -filetype=obj -o old.o \
    -pass-remarks-output=old.opt.bitstream -pass-remarks-format=bitstream
mv old.o old.opt.bitstream "$here"
