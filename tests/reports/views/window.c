// window PROFILE OUT: opens a window, says so, and closes it when its input ends. So a test knows
// exactly what lies inside.
#include <stdio.h>

#include "report/format/window/window.h"

int main(int count, char **arguments) {
  struct profile earlier, later;
  if (count != 3 || !profile_open_stopped(&earlier, arguments[1])) return 1;
  puts("open");
  fflush(stdout);
  while (getchar() != EOF) continue;
  if (!profile_open_stopped(&later, arguments[1])) return 1;
  return window_write(arguments[2], &later, &earlier, true);
}
