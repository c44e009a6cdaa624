# The Debian 12 packages that Whorl needs, and how to install them. Sourced by ./whorl and .ci/.
# shellcheck shell=bash disable=SC2034

build_packages=(gcc g++ cmake ninja-build liblapacke-dev libeigen3-dev python3-scipy
  git pkgconf dpkg-dev file xvfb xauth)
paraview_packages=(paraview paraview-dev python3-paraview python3-dev
  libdouble-conversion-dev libexpat1-dev libutfcpp-dev libopenmpi-dev libqt5svg5)

say() { echo "whorl: $*" >&2; }

fail() {
  say "$@"
  exit 1
}

# Installs those of the named packages that are missing. Without apt, CMake names what it lacks.
install_packages() {
  command -v apt-get >/dev/null || return 0
  local installed package missing=() sudo=()
  installed=$(dpkg-query -W -f '${db:Status-Status}=${Package} ' "$@" 2>/dev/null || true)
  for package; do
    [[ " $installed" == *" installed=$package "* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "installing with apt-get: ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null ||
      fail "that needs root, and there is no sudo. As root, run: apt-get install ${missing[*]}"
    sudo=(sudo)
  fi
  "${sudo[@]}" apt-get update -qq || say "apt-get update failed; trying the package lists at hand."
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends "${missing[@]}"
}
