#!/usr/bin/env bash
# Builds the samples again, with LLVM 22 and Debian's gcc-mingw-w64-x86-64.
set -euo pipefail
cd "$(dirname "$0")"
rm -rf mac-* win-* mingw universal

flags=(-O2 -fno-stack-protector -fstack-usage -fno-ident -ffile-prefix-map="$PWD"=.)
cpp_flags=(-O2 -fno-stack-protector -fno-rtti -fno-ident -ffile-prefix-map="$PWD"=.)
export ZERO_AR_DATE=1

# The second argument chooses between the two ways in which dyld is told of pointers.
mac() {
  local folder=mac-$1 target=--target=$1-apple-macos13
  local link=(ld64.lld-22 -arch "$1" -platform_version macos 13 13 "$2" -oso_prefix . -no_adhoc_codesign)
  mkdir "$folder"
  clang-22 "$target" "${flags[@]}" -g -c pump.c -o "$folder/pump.o"
  clang-22 "$target" "${cpp_flags[@]}" -g -c valves.cpp -o "$folder/valves.o"
  "${link[@]}" -e _direct -U _report "$folder/pump.o" -o "$folder/pump" -U dyld_stub_binder
  "${link[@]}" -e _through_vtable "$folder/valves.o" -o "$folder/valves"
  dsymutil-22 "$folder/pump" "$folder/valves"
  llvm-strip-22 "$folder/pump" -o "$folder/stripped"
  rm -r "$folder"/*.dSYM/Contents/Resources/Relocations "$folder/valves.o"
}
mac arm64 -fixup_chains
mac x86_64 -no_fixup_chains

mkdir universal
llvm-lipo-22 -create mac-*/pump -output universal/pump
llvm-libtool-darwin-22 -static mac-*/pump.o -o universal/libpump.a

# The library `system` stands for the C runtime, which has the routine that probes the stack.
windows() {
  local folder=win-$1 target=--target=$1-pc-windows-msvc
  local link=(lld-link-22 -subsystem:console -entry:direct -Brepro -opt:noref "$folder/pump.o" "$folder/system.lib")
  mkdir "$folder"
  printf 'LIBRARY system.dll\nEXPORTS\nreport\n%s\n' "$3" > "$folder/system.def"
  llvm-dlltool-22 -m "$2" -d "$folder/system.def" -l "$folder/system.lib"
  rm "$folder/system.def"
  clang-22 "$target" "${flags[@]}" -gdwarf -c pump.c -o "$folder/pump.o"
  "${link[@]}" -debug:dwarf -ignore:longsections -out:"$folder/pump.exe"
  if [ "$1" = x86_64 ]; then
    "${link[@]}" -debug -pdbaltpath:pump.pdb -out:"$folder/pdb-only.exe"
    rm "$folder/pdb-only.pdb"
    clang-22 "$target" "${cpp_flags[@]}" -gcodeview -gno-codeview-command-line -Xclang -object-file-name=catch.obj \
      -DCATCH -c valves.cpp -o "$folder/catch.obj"
    llvm-lib-22 "$folder/pump.o" "$folder/system.lib" -out:"$folder/mixed.lib"
  fi
}
windows x86_64 i386:x86-64 __chkstk
windows aarch64 arm64 __chkstk
windows i686 i386 _chkstk

mkdir mingw
printf 'LIBRARY system.dll\nEXPORTS\nreport\n' > mingw/system.def
x86_64-w64-mingw32-dlltool -D system.dll -d mingw/system.def -l mingw/libsystem.a
x86_64-w64-mingw32-gcc "${flags[@]}" -g -Wa,-mbig-obj -c pump.c -o mingw/pump.o
x86_64-w64-mingw32-gcc -nostdlib -e direct -Wl,--no-insert-timestamp mingw/pump.o mingw/libsystem.a -lgcc -o mingw/pump.exe
rm mingw/system.def
