#!/bin/sh
# Needs arm-none-eabi-gcc.
set -eu
cd "$(dirname "$0")"
for program in freertos doubts cmsis zephyr threadx own; do
  sh build.sh $program $program.elf arm-none-eabi-gcc -Os -mcpu=cortex-m3
done
sh build.sh freertos freertos-fpu.elf arm-none-eabi-gcc -O0 -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16
sh build.sh freertos freertos-lto.elf arm-none-eabi-gcc -O2 -flto -mcpu=cortex-m3
chmod -x ./*.elf
