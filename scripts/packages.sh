# shellcheck shell=bash
# Sourced by the other scripts: installs the Debian or Ubuntu packages that they need.

# What the default configuration needs to configure and build.
# shellcheck disable=SC2034
build_packages=(gcc g++ libc6-dev cmake ninja-build pkg-config git
    libsimde-dev libcriterion-dev libbenchmark-dev)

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
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" </dev/null
} >&2
