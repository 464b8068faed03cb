# shellcheck shell=bash
# Packs Tesela, its GPU tests and Open MPI for a host that has only glibc, a driver and CUDA.

bundle_name=tesela-bundle
bundle_limit_mib=50

# glibc and NVIDIA's libraries belong to the host. The CUDA double has NVIDIA's names.
host_libraries='^(ld-linux.*|lib(c|m|mvec|dl|rt|util|pthread|resolv|cuda.*|cublas.*|cusolver.*'
host_libraries+='|cusparse|nvJitLink|nvidia-.*))\.so'
# Open MPI's plug-ins for networks and batch systems, which ranks on one host do not use.
unused_plugins='_(ofi|openib|psm2?|ucx|flux|slurm|gridengine|netlink|romio321)\.so$'

# add_licence FILE copies the licence of the Debian package that holds FILE.
add_licence() {
  local package
  # dpkg knows some files of a merged /usr by their old paths.
  package=$({ dpkg-query -S "$1" "${1#/usr}" 2>/dev/null || true; } | sed -n '1s/:.*//p')
  if [[ -f /usr/share/doc/$package/copyright ]]; then
    cp "/usr/share/doc/$package/copyright" "$stage/licenses/$package"
  else
    say "add the licence of $1 before passing the bundle on"
  fi
}

# add_binary FILE PATH copies a program or library, and the libraries it needs.
add_binary() {
  local target=$stage/$2 name path
  [[ ! -e $target ]] || return 0
  install -D --strip "$1" "$target"
  # Unlike a RUNPATH, an RPATH wins over the host's LD_LIBRARY_PATH, which may hold another MPI.
  patchelf --force-rpath \
    --set-rpath "\$ORIGIN/$(realpath -m --relative-to="${target%/*}" "$stage/lib")" "$target"
  [[ $1 == "${build_dir:?}"/* ]] || add_licence "$(realpath "$1")"
  while read -r name path; do
    [[ ! $name =~ $host_libraries ]] || continue
    [[ -f $path ]] || die "$1 needs $name, which was not found"
    add_binary "$path" "lib/$name"
  done < <(ldd "$1" | sed -n 's/ (0x.*//; s/ => / /p')
}

open_mpi_path() { ompi_info --path "$1" --parsable | sed -n '1s/^path:[a-z]*://p'; }

add_open_mpi() {
  local plugin pmix
  add_binary "$(realpath "$(option MPIEXEC_EXECUTABLE)")" bin/mpirun
  for plugin in "$(open_mpi_path pkglibdir)"/mca_*.so; do
    [[ $plugin =~ $unused_plugins ]] || add_binary "$plugin" "lib/openmpi/${plugin##*/}"
  done
  install -D -m 644 -t "$stage/share/openmpi" "$(open_mpi_path pkgdatadir)"/help-*.txt
  pmix=$(pkg-config --variable=prefix pmix) || return 0
  # PMIx would load from the host any that were left out.
  for plugin in "$pmix"/lib/pmix/*.so; do add_binary "$plugin" "lib/pmix/${plugin##*/}"; done
  install -D -m 644 -t "$stage/share/pmix" "$pmix"/share/pmix/help-*.txt
}

# For code that is compiled in, which ldd does not show.
add_static_licences() {
  cmake --install "$build_dir" --component licenses --prefix "$stage/installed" >/dev/null
  find "$stage/installed" -type f -exec mv -t "$stage/licenses" {} +
  rm -r "$stage/installed"
  # Debian's licence files refer to these.
  [[ ! -d /usr/share/common-licenses ]] || cp -r /usr/share/common-licenses "$stage/licenses"
}

bundle() {
  local stage=$build_dir/$bundle_name archive=$build_dir/$bundle_name.tar.gz
  local tests=(test_algorithms test_gpus test_cuda_kernels) program bytes
  ! is_off TESELA_CUDA || die "the bundle needs a build with the CUDA toolkit (-DTESELA_CUDA=ON)"
  if ! is_off TESELA_MPI; then
    [[ $(realpath "$(option MPIEXEC_EXECUTABLE)") == */orterun ]] ||
      die "only Open MPI 4 can be bundled: install it, or pass -DTESELA_MPI=OFF"
    tests+=(test_distributed)
  fi
  compile tesela_cli tesela_lapack "${tests[@]}"

  rm -rf "$stage" "$archive"
  mkdir -p "$stage/licenses"
  add_binary "$build_dir/bin/tesela" bin/tesela
  # tesela predict opens it at run time, so ldd does not show it.
  add_binary "$(option TESELA_XGBOOST_LIBRARY)" "lib/$(basename "$(option TESELA_XGBOOST_LIBRARY)")"
  add_binary "$build_dir/lib/libtesela_lapack.so" lib/libtesela_lapack.so
  # tesela bench opens it by its versioned name.
  ln -s libtesela_lapack.so "$stage/lib/$(patchelf --print-soname "$stage/lib/libtesela_lapack.so")"
  for program in "${tests[@]}"; do add_binary "$build_dir/tests/bin/$program" "bin/$program"; done
  # Tesela opens the OpenCL loader only when it needs it, so ldd does not show it.
  is_off TESELA_OPENCL || add_binary "$(realpath "$(option OpenCL_LIBRARY)")" lib/libOpenCL.so.1
  is_off TESELA_MPI || add_open_mpi
  add_static_licences
  cp "${source_dir:?}"/scripts/bundle/* "$stage"
  tar -czf "$archive" -C "$build_dir" --owner=0 --group=0 "$bundle_name"
  rm -r "$stage"

  bytes=$(stat -c %s "$archive")
  ((bytes < bundle_limit_mib << 20)) || die "$archive is over $bundle_limit_mib MiB"
  say "wrote $archive ($((bytes >> 10)) KiB). On the GPU host:"
  echo "tar -xf $bundle_name.tar.gz && $bundle_name/check-gpu results"
}
