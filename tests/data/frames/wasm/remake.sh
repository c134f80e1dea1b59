#!/bin/sh
# Rebuilds the WebAssembly samples. It needs clang 22, lld 22, binaryen and wabt.
set -eu
cd "$(dirname "$0")"
clang="clang-22 -nostdlib -fdebug-compilation-dir=."
link="-Wl,--no-entry,--allow-undefined,-z,stack-size=8192 --no-wasm-opt"

$clang --target=wasm32 -O2 -g -fstack-usage -c kiln.c glaze.c
$clang --target=wasm32 $link kiln.o glaze.o -o kiln.wasm
$clang --target=wasm32 $link -s kiln.o glaze.o -o stripped.wasm
$clang --target=wasm32 $link -O0 kiln.c glaze.c -o kiln-O0.wasm
$clang --target=wasm64 $link -O2 kiln.c glaze.c -o kiln-64.wasm
wasm-opt -O3 -g --strip-dwarf --all-features kiln-O0.wasm -o kiln-opt.wasm
$clang --target=wasm32 $link -O2 -fwasm-exceptions guard.cpp -o guard-try.wasm
$clang --target=wasm32 $link -O2 -fwasm-exceptions -mllvm -wasm-use-legacy-eh=false guard.cpp -o guard-try-table.wasm
wat2wasm --enable-all --debug-names shapes.wat -o shapes.wasm
$clang --target=wasm32 -O2 -c traps.c
$clang --target=wasm32 -O2 -DSTUB -Dremainder_of=unused -c traps.c -o traps-stub.o
$clang --target=wasm32 $link -Wl,-z,stack-size=256 kiln.o glaze.o -o kiln-small.wasm
wat2wasm --debug-names twins.wat -o twins.wasm
wat2wasm --enable-all shapes.wat -o shapes-stripped.wasm
chmod -x ./*.wasm
