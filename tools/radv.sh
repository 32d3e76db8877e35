# shellcheck shell=sh
# Source this after tools/env.sh. It makes RADV's null device the only Vulkan device: AMD's compiler
# for an RDNA 2 GPU, which needs no GPU and runs nothing. The first use unpacks Debian's build of
# Mesa 25 into the tools' folder, and leaves the system's packages alone.
#
#   DXSPV_RADV  a libvulkan_radeon.so to use instead

# Usage: dxspv_unpack_radv FOLDER
dxspv_unpack_radv() (
    # shellcheck disable=SC1091 # It is the system's.
    release=$(. /etc/os-release && [ "$ID" = debian ] && echo "$VERSION_CODENAME") 2>/dev/null || {
        echo "error: RADV is installed only on Debian; set DXSPV_RADV to a libvulkan_radeon.so" >&2
        exit 1
    }
    # shellcheck disable=SC2016 # apt expands it.
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $release" | head -n 1)
    [ -n "$mirror" ] || { echo "error: apt has no source for $release; set DXSPV_RADV" >&2 && exit 1; }
    # Debian 12 itself has Mesa 22, whose code is not that of today's driver.
    newest=$release
    [ "$release" != bookworm ] || newest=$release-backports

    echo "Unpacking RADV from $newest into $1" >&2
    work=$(mktemp -d "$1.XXXXXX") || exit
    trap 'rm -rf "$work"' EXIT
    mkdir -p "$work/lists/partial" "$work/cache/archives/partial" "$work/parts" "$work/root" || exit
    printf '%s\n' "$release" "$newest" | uniq | while read -r suite; do
        echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
    done >"$work/sources.list"
    own_apt() {
        apt-get -qq -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts="$work/parts" \
            -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work/cache" -o Debug::NoLocking=true \
            -o APT::Sandbox::User="$(id -un)" "$@" >&2
    }
    # This also brings the libraries that the system lacks, or has too old.
    own_apt update || exit
    own_apt install --download-only --reinstall --no-install-recommends --target-release "$newest" \
        mesa-vulkan-drivers || exit
    for package in "$work"/cache/archives/*.deb; do
        dpkg-deb --extract "$package" "$work/root" || exit
    done
    for library in "$work"/root/usr/lib/*/libvulkan_radeon.so; do
        rm -rf "$1" && mv "${library%/*}" "$1"
        exit
    done
)

dxspv_use_radv() {
    dxspv_radv=${DXSPV_RADV:-$DXSPV_TOOLS/radv/libvulkan_radeon.so}
    if [ -z "${DXSPV_RADV:-}" ] && ! [ -e "$dxspv_radv" ]; then
        dxspv_unpack_radv "$DXSPV_TOOLS/radv" || return
    fi
    [ -e "$dxspv_radv" ] || { echo "error: there is no $dxspv_radv" >&2 && return 1; }
    dxspv_radv=$(realpath "$dxspv_radv")

    # The loader finds the bare name on the search path, so one file serves any DXSPV_RADV.
    printf '{"file_format_version": "1.0.0", "ICD": {"library_path": "%s", "api_version": "1.3.0"}}\n' \
        "${dxspv_radv##*/}" >"$DXSPV_TOOLS/radv.json" || return
    export LD_LIBRARY_PATH="${dxspv_radv%/*}${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
    export VK_DRIVER_FILES="$DXSPV_TOOLS/radv.json"
    export RADV_FORCE_FAMILY=navi21 MESA_SHADER_CACHE_DISABLE=true
    unset DXSPV_DEVICE VK_ADD_DRIVER_FILES VK_ICD_FILENAMES
}

dxspv_use_radv
