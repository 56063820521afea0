# shellcheck shell=bash disable=SC2154
# Only unpacked: installed, the packages would start servers that listen on every address.
unpack_prometheus() (
  mkdir "$cache/prometheus" && cd "$cache/prometheus" || exit
  update_package_lists
  # Newer releases keep promtool in a package of its own.
  local checker=prometheus archive
  if apt-cache show promtool &>/dev/null; then checker=promtool; fi
  apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$checker" prometheus-node-exporter
  for archive in ./*.deb; do dpkg-deb --extract "$archive" .; done
  rm ./*.deb
)
once prometheus unpack_prometheus
