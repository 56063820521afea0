# shellcheck shell=bash disable=SC2154
need package

# An OpenCL loader that runs on the oldest glibc.
need_conda portable-opencl ocl-icd=2.3.3

# That of Debian's next release, only unpacked.
unpack_newest_glibc() (
  local state=$cache/newest-glibc/apt mirror
  update_package_lists
  # shellcheck disable=SC2016 # apt expands it
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  mkdir -p "$state/lists/partial"
  cd "$state" || exit
  echo "deb $mirror testing main" >sources.list
  local apt=(apt-get -qq -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=-
    -o APT::Sandbox::User="$(id -un)" -o Dir::State="$state" -o Dir::Cache="$state")
  "${apt[@]}" update
  "${apt[@]}" download libc6
  dpkg-deb --extract libc6_*.deb ..
  rm -r "$state"
)
once newest-glibc unpack_newest_glibc
