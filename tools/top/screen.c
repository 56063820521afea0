#include "tools/top/screen.h"

#include <curses.h>
#include <locale.h>
#include <poll.h>
#include <unistd.h>

#include "report/support/words.h"
#include "tools/clock.h"
#include "tools/top/lines.h"

static int64_t now_ms(void) { return (int64_t)clock_ms(CLOCK_MONOTONIC); }

static void draw_line(int row, const struct line *line) {
  static const attr_t attributes[] = {[LINE_PLAIN] = A_NORMAL,
                                      [LINE_HEADING] = A_REVERSE,
                                      [LINE_PROCESS] = A_BOLD,
                                      [LINE_ALARM] = A_STANDOUT};
  attrset(attributes[line->style]);
  if (line->style == LINE_HEADING) mvhline(row, 0, ' ' | A_REVERSE, COLS);
  mvaddnstr(row, 0, line->text, (int)text_fitting(line->text, COLS));
}

// The heading stays, and `scrolled` lines below it are passed over.
static void draw(const struct recent *recent, long *scrolled) {
  struct lines lines = {0};
  long rows = LINES > 2 ? LINES - 1 : LINES, hidden;
  lines_compose(&lines, recent, COLS, rows);
  hidden = (long)lines.list.count > rows ? (long)lines.list.count - rows : 0;
  *scrolled = *scrolled < 0 ? 0 : *scrolled > hidden ? hidden : *scrolled;
  erase();
  for (long row = 0; row < rows && row < (long)lines.list.count; row++)
    draw_line((int)row, lines.list.rows[row ? row + *scrolled : 0]);
  const char *help =
      hidden ? arena_printf(&lines.arena, "q quits; arrows scroll to %ld more", hidden) : "q quits";
  if (rows < LINES) draw_line((int)rows, &(struct line){LINE_PLAIN, help});
  refresh();
  arena_clear(&lines.arena);
}

// Without a terminal to read from, getch returns at once.
static int next_key(int64_t deadline_ms) {
  int wait_ms = deadline_ms > now_ms() ? (int)(deadline_ms - now_ms()) : 0;
  timeout(wait_ms);
  int key = getch();
  if (key == ERR && deadline_ms > now_ms()) poll(NULL, 0, (int)(deadline_ms - now_ms()));
  return key;
}

static long scroll_for(int key) {
  switch (key) {
  case KEY_DOWN: return 1;
  case KEY_UP: return -1;
  case KEY_NPAGE: return LINES - 2;
  case KEY_PPAGE: return 2 - LINES;
  default: return 0;
  }
}

bool screen_show(struct recent *recent) {
  setlocale(LC_CTYPE, "");
  SCREEN *screen = newterm(NULL, stdout, stdin);
  if (!screen) return false;
  bool can_draw = tigetstr("cup");
  cbreak();
  noecho();
  curs_set(0);
  keypad(stdscr, true);
  long scrolled = 0;
  // The terminal can go away without a signal that ends us, as under nohup.
  for (int64_t due_ms = 0; can_draw && isatty(STDOUT_FILENO);) {
    if (now_ms() >= due_ms) {
      recent_refresh(recent);
      due_ms = now_ms() + TOP_PERIOD_MS;
    }
    draw(recent, &scrolled);
    int key = next_key(due_ms);
    if (key == 'q' || key == 'Q') break;
    scrolled += scroll_for(key);
  }
  endwin();
  delscreen(screen);
  return can_draw;
}
