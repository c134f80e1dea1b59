#!/bin/sh
# build.sh PROGRAM OUTPUT COMPILER [FLAG...] links one program with the board and the stand-in for its kernel.
set -eu
program=$1 output=$(realpath "$2")
shift 2
cd "$(dirname "$0")"
"$@" -g -w -ffreestanding -fdebug-prefix-map="$PWD"=. -ffunction-sections -fdata-sections -nostdlib -Wl,--gc-sections,-n \
  -T link.ld -D"$program" "$program.c" kernels.c board.c ${LIBRARIES-} -o "$output"
