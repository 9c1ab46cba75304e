// SPDX-License-Identifier: GPL-2.0-only
#include "cli/top/screen.h"

#define NCURSES_NOMACROS
#include <curses.h>
#include <locale.h>

#include "cli/terminal/terminal.h"

#define MOST_REMARKS 4
#define ESCAPE 27
#define DELETE 127
#define ESCAPE_MILLISECONDS 50
#define WARNING_COLOUR 1
#define TABLE_HEAD_LINES 3 /* an empty one, the titles and a rule */

struct error *top_screen_check(void)
{
	if (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && terminal_is_smart())
		return NULL;
	return error_remedy(
		error_usage("-top needs a terminal that it can draw on"),
		"give ssh or docker -t; in a script, collect with -duration and use -report");
}

/* A host often lacks the description of a newer terminal, and nearly all of those do as xterm does. */
struct error *top_screen_open(struct top_screen *screen)
{
	if (!setlocale(LC_CTYPE, "C.UTF-8"))
		setlocale(LC_CTYPE, "");
	screen->terminal = newterm(NULL, stdout, stdin) ?: newterm("xterm", stdout, stdin);
	if (!screen->terminal)
		return error_remedy(
			error_new("there is no description of the terminal '%s'", getenv("TERM")),
			"install ncurses-base, or point TERMINFO at a copy of /lib/terminfo");
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, true);
	nodelay(stdscr, true);
	set_escdelay(ESCAPE_MILLISECONDS);
	if (terminal_of(NULL, 0).colour && start_color() == OK && use_default_colors() == OK)
		init_pair(WARNING_COLOUR, COLOR_YELLOW, -1);
	return NULL;
}

void top_screen_close(struct top_screen *screen)
{
	if (!screen->terminal)
		return;
	endwin();
	delscreen(steal(screen->terminal));
}

/* Lines are drawn from the top, each over whatever ran on from the one before. */
static void draw_line(int *y, attr_t attributes, short colour, const char *text)
{
	if (*y >= LINES)
		return;
	move(*y, 0);
	clrtobot();
	addnstr(text, 4 * COLS);
	mvchgat(*y, 0, -1, attributes, colour, NULL);
	++*y;
}

static void draw_remarks(int *y, const struct top_screen *screen, const struct strings *remarks)
{
	for (size_t i = 0; i < MIN(remarks->count, MOST_REMARKS); i++) {
		AUTO_FREE char *line = NULL;

		if (i + 1 == MOST_REMARKS && remarks->count > MOST_REMARKS)
			line = xasprintf("(%zu more warnings follow at the end)",
					 remarks->count - i);
		else
			line = xasprintf("%s%s", !i && screen->frozen ? "FROZEN  " : "",
					 remarks->items[i]);
		draw_line(y, A_NORMAL, i > 1 && COLORS ? WARNING_COLOUR : 0, line);
	}
}

static void scroll_to_selection(struct top_screen *screen, const struct live *live)
{
	screen->first_row = MIN(screen->first_row,
				live->rows.count - MIN(live->rows.count, screen->room));
	screen->first_row = MIN(screen->first_row, live->selected);
	if (live->selected >= screen->first_row + screen->room)
		screen->first_row = live->selected + 1 - screen->room;
}

static void draw_table(int *y, struct top_screen *screen, const struct live *live)
{
	AUTO_FREE char *text = NULL;
	size_t size, number = 0;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		abort();
	screen->room = MAX(LINES - *y - TABLE_HEAD_LINES, 1);
	scroll_to_selection(screen, live);
	text_set_terminal((struct text_terminal){ MAX(COLS, TEXT_LEAST_WIDTH) });
	live_write_table(live, screen->first_row, screen->room, out);
	fclose(out);
	for (char *rest = text, *line; (line = strsep(&rest, "\n")) && rest; number++) {
		bool is_selected = screen->first_row + number == live->selected + TABLE_HEAD_LINES;

		if (number)
			draw_line(y, is_selected ? A_REVERSE : A_NORMAL, 0, line);
	}
}

void top_screen_draw(struct top_screen *screen, const struct live *live,
		     const struct strings *remarks)
{
	AUTO_FREE char *title = live_describe(live);
	int y = 0;

	erase();
	draw_remarks(&y, screen, remarks);
	draw_line(&y, A_NORMAL, 0, "");
	draw_line(&y, A_BOLD, 0, title);
	draw_table(&y, screen, live);
	draw_line(&y, A_NORMAL, 0, live->rows.count ? "" : "No samples.");
	y = LINES - 1;
	draw_line(&y, A_BOLD, 0,
		  "Enter in  Esc out  c containers  p processes  f functions  s sort  q quit");
	refresh();
}

static void obey(int key, struct top_screen *screen, struct live *live)
{
	if (key == '\n' || key == KEY_ENTER || key == KEY_RIGHT || key == 'l')
		live_enter(live);
	else if (key == ESCAPE || key == KEY_BACKSPACE || key == DELETE || key == KEY_LEFT ||
		 key == 'h')
		live_leave(live);
	else if (key == 'c')
		live_switch(live, LIVE_CONTAINERS);
	else if (key == 'p')
		live_switch(live, LIVE_PROCESSES);
	else if (key == 'f')
		live_switch(live, LIVE_FUNCTIONS);
	else if (key == 's')
		live_toggle_order(live);
	else if (key == ' ')
		screen->frozen = !screen->frozen;
	else if (key == KEY_UP || key == 'k')
		live_move(live, -1);
	else if (key == KEY_DOWN || key == 'j')
		live_move(live, 1);
	else if (key == KEY_PPAGE || key == KEY_NPAGE)
		live_move(live, (key == KEY_PPAGE ? -1 : 1) * (long)screen->room);
	else if (key == KEY_HOME || key == KEY_END)
		live_move(live, (key == KEY_HOME ? -1 : 1) * (long)live->rows.count);
}

bool top_screen_take_keys(struct top_screen *screen, struct live *live)
{
	int key;

	while ((key = getch()) != ERR && key != 'q')
		obey(key, screen, live);
	return key != 'q';
}
