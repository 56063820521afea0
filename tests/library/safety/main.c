#include "tests/library/safety/scenarios.h"

char **arguments;

int main(int argc, char **argv) {
  if (argc < 2) return 2;
  arguments = argv + 2;
  return run_scenario(argv[1], endings) && run_scenario(argv[1], forks) &&
         run_scenario(argv[1], surroundings) && run_scenario(argv[1], loads) &&
         run_scenario(argv[1], constraints);
}
