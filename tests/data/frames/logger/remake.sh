#!/bin/sh
# Compiles the manual's example with each producer. Needs arm-none-eabi-gcc, clang-22 and lld-22.
set -eu
cd "$(dirname "$0")"
cp ../../../../docs/example/logger.c .
echo 'void flash_write(const char *bytes, int count) {}' >flash.c
flags="-O1 -ffreestanding -fdebug-prefix-map=$PWD=."
link="ld.lld-22 -e log_task -z max-page-size=16"
arm-none-eabi-gcc $flags -mcpu=cortex-m4 -mthumb -c logger.c -fstack-usage -fcallgraph-info=su -Wstack-usage=32 2>gcc-warnings.txt
for target in thumbv7em-none-eabi aarch64-none-elf riscv32-none-elf powerpc-none-elf x86_64-none-elf; do
  name=${target%%-*}
  clang-22 $flags -g --target=$target -c logger.c -fstack-size-section -fstack-usage -o $name.o
  clang-22 $flags --target=$target -c flash.c -fstack-size-section
  $link $name.o flash.o -o $name.elf
done
$link x86_64.o flash.o --strip-all -o stripped.elf
clang-22 $flags -g --target=x86_64-none-elf -c logger.c -Rpass-analysis='stack-frame-layout|prologepilog' 2>remarks.txt
rm logger.c logger.o flash.c flash.o
