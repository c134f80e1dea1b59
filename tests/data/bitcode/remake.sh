#!/usr/bin/env bash
# Compiles the samples again, with each of clang-14 to clang-23 that is on the path.
set -euo pipefail
cd "$(dirname "$0")"

flags=(-O1 -g -fdebug-compilation-dir=. -fno-ident -fno-discard-value-names -c calls.cpp)
for version in {14..23}; do
  if command -v "clang-$version" > /dev/null; then
    "clang-$version" --target=x86_64-linux-gnu -flto=thin "${flags[@]}" -o "clang-$version.bc"
  fi
done
llvm-as-22 < ../memprof/module.ll > ../memprof/module.bc
llvm-as-22 < ../graph/module.ll > ../graph/module.bc
