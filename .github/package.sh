#!/usr/bin/env bash
# package.sh PROGRAM PLATFORM FOLDER: tries the built program, then writes its release archive into FOLDER.
# Run it from the root of the repository.
set -euo pipefail
program=$1 platform=$2
mkdir -p "$3"
output=$(cd "$3" && pwd)
[[ $platform == windows-* ]] && program=$program.exe

version=$("$program" --version)
name=tickweave-${version##* }-$platform
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
stage=$work/$name
mkdir -p "$stage/completions"

# The compiler is the part that depends on the platform, so it has to agree with the interpreter here.
checksum() { "$program" demo --headless --cycles 1000000 --jit "$1" --screenshot "$work/demo.png" | grep checksum; }
interpreted=$(checksum off)
compiled=$(checksum on)
test "$interpreted" = "$compiled"

cp "$program" README.md LICENSE-* "$stage"
git ls-files -z docs gradle-plugin examples/blink | tar --null -T - -cf - | tar -xf - -C "$stage"
"$program" runtime -o "$stage/tickweave-runtime.jar"
javadoc -quiet -Xdoclint:all -Werror -notimestamp -d "$stage/javadoc" \
    -sourcepath context/java -subpackages org.serialthreads -exclude org.serialthreads.runtime
for shell in bash:tickweave.bash zsh:_tickweave fish:tickweave.fish powershell:tickweave.ps1; do
    "$program" completions "${shell%:*}" > "$stage/completions/${shell#*:}"
done

cd "$work"
if [[ $platform == windows-* ]]; then
    7z a -bso0 "$output/$name.zip" "$name"
else
    tar -czf "$output/$name.tar.gz" "$name"
fi
