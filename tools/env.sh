# shellcheck shell=sh
# Source this for spirv-val, lavapipe, the Vulkan loader and the validation layer.
# The first use installs them from conda-forge or, without conda, from the distribution.
#
#   DXSPV_TOOLS   where they go, instead of ~/.cache/dxspv/tools
#   DXSPV_DEVICE  a part of a device's name; the system's drivers are then visible too

dxspv_has_conda() {
    command -v micromamba || command -v mamba || command -v conda
} >/dev/null

# Usage: dxspv_install PREFIX PACKAGE...
dxspv_install() {
    dxspv_prefix=$1
    shift
    for dxspv_installer in micromamba mamba conda; do
        command -v "$dxspv_installer" >/dev/null || continue
        echo "Installing $* into $dxspv_prefix" >&2
        dxspv_action=create
        [ -d "$dxspv_prefix/conda-meta" ] && dxspv_action=install
        "$dxspv_installer" "$dxspv_action" --yes --quiet --prefix "$dxspv_prefix" \
            --override-channels --channel conda-forge "$@" >&2
        return
    done
    echo "error: micromamba, mamba or conda is needed to install $*" >&2
    return 1
}

# These may be years older than conda-forge's, which DXSPV_DISTRIBUTION_TOOLS tells tools/test.
dxspv_use_distribution() {
    set -- spirv-tools libvulkan1 mesa-vulkan-drivers vulkan-validationlayers
    if ! command -v apt-get >/dev/null; then
        cat >&2 <<MESSAGE
error: the tools come from micromamba, mamba, conda or apt-get, and none is on PATH.
Or install spirv-val, a Vulkan 1.3 driver and the validation layer yourself, and run
    cargo test --all-features -- --include-ignored --skip outside_ --skip radv_
MESSAGE
        return 1
    fi
    if [ "$(dpkg-query --show --showformat '${db:Status-Status}\n' "$@" 2>/dev/null |
        grep -cx installed)" -lt $# ]; then
        echo "There is no conda, so apt-get installs $*" >&2
        dxspv_sudo=$([ "$(id -u)" = 0 ] || echo sudo)
        $dxspv_sudo apt-get update -qq >&2 &&
            $dxspv_sudo apt-get install -y -qq --no-install-recommends "$@" >&2 || return
    fi
    export DXSPV_DISTRIBUTION_TOOLS=1
    [ -z "${DXSPV_DEVICE:-}" ] || return 0
    set -- /usr/share/vulkan/icd.d/lvp_icd*.json
    # Older loaders know only the second name.
    VK_DRIVER_FILES=$(IFS=: && echo "$*")
    export VK_DRIVER_FILES VK_ICD_FILENAMES="$VK_DRIVER_FILES"
}

# Puts a program from crates.io on PATH, and builds it first if need be.
# Usage: dxspv_cargo_tool CRATE VERSION
dxspv_cargo_tool() {
    dxspv_root=$DXSPV_TOOLS/crates/$1-$2
    if ! [ -x "$dxspv_root/bin/$1" ]; then
        echo "Building $1 $2 into $dxspv_root" >&2
        # Optimizing would take longer than it saves.
        cargo install --quiet --debug --locked --root "$dxspv_root" "$1@$2" \
            --config profile.dev.debug=false --config profile.dev.incremental=false \
            --config 'profile.dev.package."*".opt-level=0' || return
    fi
    export PATH="$dxspv_root/bin:$PATH"
}

dxspv_use_tools() {
    DXSPV_TOOLS=${DXSPV_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/dxspv/tools}
    if ! { [ -x "$DXSPV_TOOLS/bin/spirv-val" ] && [ -e "$DXSPV_TOOLS/lib/libvulkan.so.1" ] &&
        [ -e "$DXSPV_TOOLS/lib/libvulkan_lvp.so" ] &&
        [ -e "$DXSPV_TOOLS/lib/libVkLayer_khronos_validation.so" ]; }; then
        if ! dxspv_has_conda; then
            mkdir -p "$DXSPV_TOOLS" && dxspv_use_distribution
            return
        fi
        dxspv_install "$DXSPV_TOOLS" spirv-tools mesa-lavapipe libvulkan-loader \
            vulkan-validation-layers || return
    fi

    unset DXSPV_DISTRIBUTION_TOOLS
    # Only these go on the search paths: the rest would hide the system's programs and libraries.
    dxspv_exposed=$DXSPV_TOOLS/exposed
    mkdir -p "$dxspv_exposed" || return
    for dxspv_file in bin/spirv-val bin/spirv-dis bin/spirv-as bin/spirv-opt lib/libSPIRV-Tools-shared.so \
        lib/libvulkan.so.1 lib/libvulkan_lvp.so lib/libVkLayer_khronos_validation.so; do
        [ -L "$dxspv_exposed/${dxspv_file#*/}" ] || ln -sf "../$dxspv_file" "$dxspv_exposed" || return
    done
    export PATH="$dxspv_exposed:$PATH"
    export LD_LIBRARY_PATH="$dxspv_exposed${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
    export VK_LAYER_PATH="$DXSPV_TOOLS/share/vulkan/explicit_layer.d"
    if [ -n "${DXSPV_DEVICE:-}" ]; then
        export VK_ADD_DRIVER_FILES="$DXSPV_TOOLS/share/vulkan/icd.d"
    else
        export VK_DRIVER_FILES="$DXSPV_TOOLS/share/vulkan/icd.d"
    fi
}

dxspv_use_tools
