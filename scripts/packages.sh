# shellcheck shell=bash
# Sourced by the other scripts: installs the Debian or Ubuntu packages that they need.

# What the library and the command need; what CPack needs; and what a build of everything needs.
command_packages=(gcc libc6-dev cmake ninja-build pkg-config libsimde-dev libjansson-dev
    libpng-dev libisal-dev libjpeg-dev libembree-dev libassimp-dev)
cpack_packages=(dpkg-dev file)
# shellcheck disable=SC2034
build_packages=("${command_packages[@]}" "${cpack_packages[@]}" g++ gfortran git python3 locales
    glslang-tools libcriterion-dev libbenchmark-dev libcgal-demo libopenmpi-dev openmpi-bin)

# install_packages NAME...: installs those that are missing. It writes only to standard error.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This system has no apt-get. Assuming that it has the equivalents of: $*"
        return
    fi

    local package missing=()
    for package in "$@"; do
        if [[ $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>/dev/null) != installed* ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]})) || return 0

    echo "Installing missing packages: ${missing[*]}"
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "That needs root, and sudo is missing. As root: apt-get install ${missing[*]}"
            return 1
        fi
        apt=(sudo "${apt[@]}")
    fi
    # One unreachable third-party source fails the update, but need not stop the installation.
    "${apt[@]}" update </dev/null || true
    # Container images leave out /usr/share/doc, which is where libcgal-demo keeps its meshes.
    "${apt[@]}" install -y --no-install-recommends \
        -o 'DPkg::Options::=--path-include=/usr/share/doc/libcgal-dev/*' "${missing[@]}" </dev/null
} >&2
