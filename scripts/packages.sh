# shellcheck shell=bash
# Debian's packages. apt is called only when one is missing.

uses_apt() { [[ -z ${TESELA_NO_APT:-} ]] && have apt-get && have dpkg-query; }

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status} ' "$1" 2>/dev/null) =~ (^| )installed ]]; }

# The compiler wrapper alone proves nothing: Debian ships it apart from the headers.
has_mpi() { mpicc -E -x c - <<<'#include <mpi.h>' &>/dev/null; }

build_packages() {
  printf '%s\n' g++ cmake ninja-build make pkg-config libblis-serial-dev
  is_off TESELA_TOOLS ||
    printf '%s\n' libcli11-dev libfmt-dev nlohmann-json3-dev libfast-float-dev zlib1g-dev \
      libpugixml-dev libgraphviz-dev libzydis-dev libcsv-dev libxgboost-dev
  ! has_option TESELA_TRAIN || is_off TESELA_TRAIN || is_off TESELA_TOOLS || echo libtorch-dev
  is_off TESELA_OPENCL || echo ocl-icd-opencl-dev
  is_off TESELA_MPI || has_mpi || printf '%s\n' libopenmpi-dev openmpi-bin
  is_off TESELA_TESTS || printf '%s\n' libboost-test-dev libopenblas-dev gfortran \
    libblas3 liblapack3 libblas-test liblapack-test liblapacke
  is_off TESELA_TESTS || is_off TESELA_OPENCL || echo pocl-opencl-icd
  # It depends on Open MPI, which would displace another MPI as the default.
  is_off TESELA_TESTS || is_off TESELA_MPI || { has_mpi && ! is_installed libopenmpi-dev; } ||
    echo scalapack-mpi-test
}

# One unreachable source should not stop the rest: a package that it lacks fails later, by name.
update_package_lists() { apt-get -qq update >&2 || say "some package lists could not be updated"; }

install_packages() {
  uses_apt || return 0
  local package missing=()
  for package in "$@"; do is_installed "$package" || missing+=("$package"); done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || die "packages are missing. Install them with
  sudo apt-get update && sudo apt-get install ${missing[*]}
-DTESELA_MPI=OFF and -DTESELA_OPENCL=OFF do without MPI's and OpenCL's.
If they are installed in some other way, set TESELA_NO_APT=1."
  say "installing ${missing[*]}"
  update_package_lists
  DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0 \
    install --no-install-recommends "${missing[@]}" >/dev/null
}

is_offered() { [[ $(apt-cache show "$1" 2>/dev/null) == *Filename:* ]]; }

# pinned_tool NAME VERSION prints NAME-VERSION, or NAME where the distribution lacks that version.
pinned_tool() {
  local pinned=$1-$2
  local lacking=${build_dir:?}/no-$pinned
  if ! have "$pinned" && [[ ! -e $lacking ]] && uses_apt; then
    if ((EUID == 0)); then update_package_lists; fi
    if is_offered "$1" && ! is_offered "$pinned"; then install -D /dev/null "$lacking"; fi
  fi
  if have "$pinned" || { uses_apt && [[ ! -e $lacking ]]; }; then
    echo "$pinned"
  else
    say "no $pinned here, so using $1, whose findings may differ"
    echo "$1"
  fi
}

# The mirror in this machine's apt settings. Prints nothing on other distributions.
debian_mirror() {
  uses_apt && grep -qsx 'ID=debian' /etc/os-release || return 0
  local codename
  codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  # shellcheck disable=SC2016  # apt expands these
  {
    apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian'
    # Until the lists have been downloaded, only the suite tells the sources apart.
    apt-get indextargets --format '$(REPO_URI)' --no-release-info \
      "Release: $codename" 'Component: main'
  } | sed -n 1p
}
