#!/bin/sh
# Makes the fixtures again. DOTNET_ROOT names the folder of a .NET 10 SDK.
set -eu
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cp Orchard.cs "$work"
fixtures=$PWD
cd "$work"

dotnet=$DOTNET_ROOT/dotnet
compile() {
    "$dotnet" "$DOTNET_ROOT"/sdk/10.*/Roslyn/bincore/csc.dll -nologo -optimize+ -deterministic -debug- -nostdlib \
        -r:"$(echo "$DOTNET_ROOT"/shared/Microsoft.NETCore.App/10.*/System.Private.CoreLib.dll)" \
        -out:app.dll "$@" Orchard.cs
}
echo '{"runtimeOptions":{"framework":{"name":"Microsoft.NETCore.App","version":"10.0.0"}}}' >app.runtimeconfig.json

# Usage: trace NAME [VARIABLE=VALUE]... COMMAND...
trace() {
    name=$1
    shift
    env DOTNET_EnableEventPipe=1 DOTNET_EventPipeRundown=0 DOTNET_EventPipeEnableStackwalk=0 \
        DOTNET_EventPipeConfig=Microsoft-Windows-DotNETRuntime:0x1010:5,Microsoft-Windows-DotNETRuntimePrivate:0x40000:5 \
        DOTNET_EventPipeOutputPath="$name.nettrace" "$@"
    # A trace holds the command line with its folders, in UTF-16. They are overwritten, since offsets must stay.
    perl -0777 -pe 's{(?:/\0(?:[ -.0-~]\0)+){2,}}{"x\0" x (length($&) / 2)}ge' "$name.nettrace" |
        zstd -19 -q -f -o "$fixtures/$name.nettrace.zst"
}

compile
trace exact DOTNET_RichDebugInfo=1 DOTNET_TieredCompilation=0 "$dotnet" app.dll
trace flat DOTNET_TieredCompilation=0 "$dotnet" app.dll
trace tiered DOTNET_RichDebugInfo=1 "$dotnet" app.dll long
DOTNET_TieredCompilation=0 DOTNET_JitTimeLogFile=jit-time.txt DOTNET_JitTimeLogCsv=jit-time.csv "$dotnet" app.dll
cp jit-time.txt jit-time.csv "$fixtures"

compile -define:REPLANTED
trace replanted DOTNET_RichDebugInfo=1 DOTNET_TieredCompilation=0 "$dotnet" app.dll
