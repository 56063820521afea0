# shellcheck shell=bash disable=SC2154
# measure: bench [LIBRARY...] for the overhead, or bench NAME [ARGUMENT...] for a script in tests/bench
build_with_tests >&2
need_packages time

tests=$PWD/tests
names=(overhead programs own_time pytorch_operator)
if [[ -f $tests/bench/${1:-}.py ]]; then
  names=("$1")
  shift
elif [[ ${1:-} == -* ]]; then
  names=(overhead)
fi
if [[ ${names[*]} =~ own_time|pytorch ]]; then
  need_packages linux-perf
  need_wheels openmm/site-packages openmm==8.6.1
  source dev.d/needs/vendor-pytorch.sh
fi

cd "$OLDPWD" || exit # paths in the arguments are the caller's
for name in "${names[@]}"; do
  GPUTRACE_BUILD=$build PYTHONPATH=$tests "$venv/bin/python" -B "$tests/bench/$name.py" "$@"
  set -- # they are the first one's
done
