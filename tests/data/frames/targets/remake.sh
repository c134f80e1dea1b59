#!/usr/bin/env bash
# Rebuilds the programs for AVR and Xtensa and an object for i386, and runs those of meter.c.
# Each NAME.txt has the bytes that its roots touched.
# It needs gcc, gcc-avr, avr-libc, simavr, gcc-xtensa-lx106, clang-22, llvm-22 and qemu-user.
set -euo pipefail
cd "$(dirname "$0")"

avr() {
  local name=$1 device=$2
  shift 2
  avr-gcc -std=gnu11 -mmcu="$device" -DLARGE=290 "$@" meter.c runner.c -o "$name.elf"
  simavr -m "$device" -f 16000000 "$name.elf" 2>&1 | grep -oP '[0-9a-f]{4}(?=\.)' > "$name.txt"
}
avr atmega328p atmega328p -Os
avr atmega2560 atmega2560 -O0
avr atmega2560-prologues atmega2560 -Os -mcall-prologues -mrelax

link=(-nostdlib -T xtensa.ld)
xtensa-lx106-elf-gcc -Os -ffreestanding -mlongcalls -DLARGE=2400 meter.c runner.c "${link[@]}" -o xtensa-call0.elf
windowed=(-Xclang -target-feature -Xclang +windowed -Xclang -target-feature -Xclang +density)
for unit in meter runner idf; do
  # clang 22 misplaces the literals when it assembles by itself.
  clang-22 --target=xtensa "${windowed[@]}" -fno-addrsig -Os -ffreestanding -DLARGE=2400 -S "$unit.c" -o - |
    llvm-mc-22 -triple xtensa -mcpu=esp32 -filetype=obj -o "$unit.o"
done
xtensa-lx106-elf-gcc meter.o runner.o "${link[@]}" -o xtensa-windowed.elf
mv meter.o xtensa-windowed.o
xtensa-lx106-elf-gcc idf.o "${link[@]}" -Wl,-e,app_main,--defsym,ets_printf=0x40007d54 -o idf.elf
rm runner.o idf.o
for name in xtensa-call0 xtensa-windowed; do
  qemu-xtensa -cpu dc233c "$name.elf" > "$name.txt"
done

avr-gcc -std=gnu11 -mmcu=atmega328p -Os -DLARGE=290 -fstack-usage -c meter.c -o atmega328p.o
xtensa-lx106-elf-gcc -Os -ffreestanding -mlongcalls -DLARGE=2400 -fstack-usage -c meter.c -o xtensa-call0.o
gcc -m32 -fno-pie -O1 -ffreestanding -DLARGE=2400 -fstack-usage -c meter.c -o i386.o
avr-gcc -mmcu=atmega328p -Os clock.c -o clock.elf
avr-gcc -mmcu=atmega328p -Os -DNESTS='sei()' clock.c -o clock-sei.elf
avr-gcc -mmcu=atmega328p -Os -DNESTS='SREG |= 0x80' clock.c -o clock-sreg.elf
avr-gcc -mmcu=atmega328p -Os -DWITH_SECTION -Wl,--section-start=.history=0x800200 clock.c -o clock-section.elf
avr-gcc -std=gnu11 -mmcu=atmega328p -Os -DLARGE=290 -mcall-prologues -c meter.c -o atmega328p-prologues.o
avr-gcc -mmcu=attiny2313 -Os clock.c -o clock-attiny.elf
chmod -x ./*.elf
