#!/usr/bin/env bash
# Runs the bundle's check-gpu in a minimal Debian with no network, on the CUDA double.
# Usage, as root on Debian: scripts/prove-bundle.sh [ROOT], where ROOT is a root file system made
# by `debootstrap --variant=minbase`. It is copied, not changed. Without it, one is downloaded.
set -euo pipefail

source_dir=$(dirname "$(realpath "$0")")/..
source "$source_dir/scripts/common.sh"
source "$source_dir/scripts/packages.sh"

((EUID == 0)) || die "chroot needs root"
install_packages debootstrap iproute2
"$source_dir/build.sh" bundle
cmake --build "$build_dir" --parallel "$jobs" --target cuda_double

root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
if (($# > 0)); then
  cp -a "$1/." "$root"
else
  say "making a minimal root file system"
  debootstrap --variant=minbase "$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" "$root" \
    "$(debian_mirror)" >/dev/null
fi
found=$(find "$root" -regex '.*/\(g?cc\|mpirun\|lib\(mpi\|hwloc\|OpenCL\)\.so.*\)' ! -type d)
[[ -z $found ]] || die "the root file system is not bare: $found"
# apt brings these two, but the bundle must not count on them.
find "$root" \( -name 'libstdc++.so*' -o -name 'libgcc_s.so*' \) -delete
mkdir -p "$root/srv/elsewhere"
tar -xf "$build_dir/tesela-bundle.tar.gz" -C "$root/srv/elsewhere"

# The mounts and the network exist only for this one command.
check_gpu() {
  # shellcheck disable=SC2016  # the inner shell expands these
  unshare --mount --net --pid --fork --kill-child bash -ec '
    ip link set lo up
    mount -t proc proc "$0/proc"
    mount -t sysfs -o ro sysfs "$0/sys"
    mount -t tmpfs tmpfs "$0/dev/shm"
    chroot "$0" env -i PATH=/usr/bin:/bin HOME=/root "$@" /srv/elsewhere/tesela-bundle/check-gpu /results
  ' "$root" CHECK_GPU_SIZES=256,1024 CHECK_GPU_LARGE=2048 CHECK_GPU_CUBE=12 "$@"
}

expect_refusal() {
  local output status=0
  output=$(check_gpu "${@:2}" 2>&1) || status=$?
  [[ $status -eq 2 && $output == *"$1"* ]] || die "expected \"$1\", got status $status: $output"
  say "refused, as it should: $1"
}

# The double stands where pip would put NVIDIA's libraries.
cuda=$root/usr/local/lib/python3.12/dist-packages/nvidia/cu13/lib
double=$build_dir/tests/cuda_double/lib
mkdir -p "$cuda"
expect_refusal "libcudart.so"
# Only the double needs Fortran's libraries.
ldd "$double/libcuda_double_arithmetic.so" | awk '/gfortran|quadmath/ { print $3 }' |
  xargs cp -t "$cuda"
cp "$double"/libcud*.so* "$double"/libcublas.so* "$cuda"
expect_refusal "libcusolver.so"
cp "$double"/libcusolver.so* "$double"/libcusparse.so* "$cuda"
expect_refusal "no GPU found" CUDA_DOUBLE_DEVICES=0
check_gpu CUDA_DOUBLE_DEVICES=1 || {
  cp "$root/results/check-gpu.log" "$build_dir"
  die "check-gpu failed: see $build_dir/check-gpu.log"
}
say "the bundle works in a minimal root file system, on the CUDA double"
