# shellcheck shell=bash disable=SC2154
# make a wheel, a tarball and a .deb in build/packages, or in the given directory
need build
need package
umask 022

packages=$(realpath -m "${1:-$build/packages}")
staging=$build/package-staging
rm -rf "$staging"
mkdir -p "$packages" "$staging"

wheel_tool() {
  PYTHONPATH=$cache/wheel-tools PATH=$cache/wheel-tools/bin:$PATH "$@"
}

# The .deb is the ordinary build, since it depends on the system's libraries.
cmake -S . -B "$build" -G Ninja --log-level=WARNING >/dev/null
cmake --build "$build" --target gputrace gputrace_library manual
cpack --config "$build/CPackConfig.cmake" -B "$staging" >/dev/null

# The wheel is what pip would build, but against an old glibc, and with its libraries inside.
echo "Building for glibc 2.28 in $build/package-build" >&2
GPUTRACE_PORTABLE_ROOT=$cache/portable "$venv/bin/pip" wheel --quiet --wheel-dir "$staging" . \
  --config-settings build-dir="$build/package-build" \
  --config-settings cmake.toolchain-file="$PWD/cmake/portable.cmake"
wheel_tool wheel unpack --dest "$staging/unpacked" "$staging"/*.whl >/dev/null
name=$(basename "$staging"/unpacked/*)
tree=$staging/unpacked/$name/$name.data/data
wheel_tool "$venv/bin/python" -B dev.d/lib/bundle.py "$cache/portable" "$tree"
wheel_tool wheel pack --dest-dir "$staging" "$staging/unpacked/$name" >/dev/null
# With nothing left to copy, this checks each symbol against the policy, and sets the tag.
wheel_tool auditwheel repair --plat "manylinux_2_28_$(uname -m)" --only-plat \
  --wheel-dir "$staging/audited" "$staging"/*.whl

# The tarball holds the same files.
name+=-linux-$(uname -m)
mv "$tree" "$staging/$name"
tar -C "$staging" --sort=name --owner=0 --group=0 -czf "$staging/$name.tar.gz" "$name"

for package in "$staging"/{audited/*.whl,*.tar.gz,*.deb}; do
  cp "$package" "$packages"
  echo "$packages/${package##*/}"
done
