# shellcheck shell=bash disable=SC2154
# run the tests on a real NVIDIA GPU, from the bundle that this builds in build/gpu-bundle
bundle=$build/gpu-bundle

if [[ -x $bundle/run && ! -d $cache/nvcc ]]; then
  echo "Running $bundle as it is, since it was built on another machine." >&2
else
  build_with_tests
  source dev.d/needs/vendor-cupti.sh
  /usr/bin/python3 -B tests/gpu/bundle.py "$build" "$cache/nvcc/nvidia/cu13" "$bundle"
  echo "Built $bundle; to test on another host, copy it there and start its ./run." >&2
fi
exec "$bundle/run" --results "$build/gpu-results" "$@"
