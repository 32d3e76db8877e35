# shellcheck shell=sh
# What tools/test-capi and tools/test-windows share. Source it in the repository's root. It leaves the
# shell in a temporary folder with the files that the C programs read.

root=$PWD
fail() { echo "$(basename "$0"): $1" >&2 && exit 1; }

cargo build --quiet --bin dxspv
dxspv=$(realpath "${CARGO_TARGET_DIR:-target}/debug/dxspv")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit

for listing in "$root"/corpus/capi/*.asm; do
    "$dxspv" asm "$listing" -o "$(basename "$listing" .asm).dxbc"
done
"$dxspv" rootsig "$root/tests/capi/signature.hlsl" -o signature.rts
"$dxspv" rootsig signature.rts --root-version 1.0 -o signature-1.0.rts
"$dxspv" convert shade.dxbc -o cache --pack shade.pack >convert.txt 2>&1 || fail "$(cat convert.txt)"
cp "$root/tests/stored/options-1.json" .
