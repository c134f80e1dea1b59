#!/bin/sh
# Needs arm-none-eabi-gcc.
set -eu
cd "$(dirname "$0")"
for program in freertos doubts cmsis zephyr threadx own installed rtx; do
  sh build.sh $program $program.elf arm-none-eabi-gcc -Os -mcpu=cortex-m3
done
sh build.sh freertos freertos-fpu.elf arm-none-eabi-gcc -O0 -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16
sh build.sh freertos freertos-lto.elf arm-none-eabi-gcc -O2 -flto -mcpu=cortex-m3
sh build.sh installed mixed.elf arm-none-eabi-gcc -Os -mcpu=cortex-m3 -DMIXED
sh build.sh zephyr zephyr-switch.elf arm-none-eabi-gcc -Os -mcpu=cortex-m3 -DCONFIG_USE_SWITCH
arm-none-eabi-objcopy --remove-section .vectors threadx.elf tableless.elf
chmod -x ./*.elf
