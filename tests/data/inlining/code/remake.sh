#!/bin/sh
# Remakes the programs in this folder. Needs clang 22, lld, the LLVM tools, dwz, rustc, and GCC for the host, Arm and RISC-V.
set -eu
cd "$(dirname "$0")"
rm -rf built
mkdir built

flags="-O2 -g -ffunction-sections -ffile-prefix-map=$PWD=."
link="-nostdlib -static -Wl,--gc-sections,-N,--build-id=none"
clang="clang-22 $flags -fuse-ld=lld $link sample.c show.c"

for unit in sample show; do
  clang-22 $flags -c $unit.c -o built/$unit.o -fsave-optimization-record -foptimization-record-passes=inline
done
$clang -o built/clang.elf
$clang -DBEFORE -o built/before.elf
gcc $flags $link -Wl,--no-warn-rwx-segments sample.c show.c -o built/gcc.elf -fopt-info-inline-all 2> built/gcc.log
riscv64-unknown-elf-gcc $flags -c sample.c -o built/riscv.o
clang-22 $flags -fbasic-block-sections=all -c sample.c -o built/parts.o
arm-none-eabi-gcc $flags $link -mthumb -mcpu=cortex-m4 -Wl,-Ttext=0,--no-warn-rwx-segments sample.c show.c -o built/at-zero.elf
clang++-22 $flags -c largest.cpp -o built/largest.o
rustc -O --crate-type=lib --emit=obj generic.rs -o built/generic.o

$clang -gsplit-dwarf -o built/split.elf
$clang -Wl,--build-id=0x0123456789abcdef -o built/with-id.elf
cd built
(cd .. && llvm-dwp-22 -e built/split.elf -o built/split.elf.dwp)
llvm-objcopy-22 --compress-debug-sections=zlib clang.elf zlib.elf
llvm-objcopy-22 --compress-debug-sections=zstd clang.elf zstd.elf
llvm-objcopy-22 --only-keep-debug clang.elf linked.debug
llvm-objcopy-22 --strip-all --add-gnu-debuglink=linked.debug clang.elf linked.elf
llvm-objcopy-22 --only-keep-debug with-id.elf with-id.debug
llvm-objcopy-22 --strip-all with-id.elf
cp gcc.elf shrunk.elf
cp gcc.elf twin.elf
dwz -5 -m common.dwz shrunk.elf twin.elf
rm twin.elf
chmod a-x ./*
