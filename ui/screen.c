/* The terminal, through ncurses. */
#include "ui/screen.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "ui/keys.h"
#include "util/alloc.h"

static SCREEN *screen;
static FILE *keyboard;
static enum depth depth;

static void on_crash(int signal)
{
    endwin(); /* NOLINT(bugprone-signal-handler): the process is lost anyway; the terminal is not */
    raise(signal);
}

static void set_up_colours(bool colour)
{
    depth = DEPTH_MONO;
    if (!colour || !has_colors() || start_color() == ERR || use_default_colors() == ERR)
        return;
    depth = COLORS == 256 ? DEPTH_256 : DEPTH_8; /* with more, numbers are RGB values */
    for (int role = 0; role < ROLE_COUNT; role++) {
        const struct look look = palette_look(role, depth);
        init_pair((short)(role + 1), look.foreground, look.background);
    }
}

int screen_open(bool colour, bool mouse, struct error *err)
{
    static const int crashes[] = { SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGQUIT };
    keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
    if (!keyboard)
        return error_set(err, "there is no terminal to read keys from: use 'ranktop report'");
    screen = newterm(NULL, stdout, keyboard);
    if (!screen || !tigetstr("cup")) {
        if (screen)
            screen_close();
        return error_set(
            err, "cannot draw on a terminal of type '%s': set TERM, or use 'ranktop report'",
            getenv("TERM") ? getenv("TERM") : "");
    }
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        sigaction(crashes[i],
                  &(struct sigaction){ .sa_handler = on_crash, .sa_flags = SA_RESETHAND }, NULL);
    cbreak();
    noecho();
    curs_set(0);
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    set_escdelay(25);
    set_up_colours(colour);
    if (mouse) {
        mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
        mouseinterval(0);
    }
    return fileno(keyboard);
}

void screen_close(void)
{
    endwin();
    delscreen(screen);
    if (keyboard != stdin)
        fclose(keyboard);
}

bool screen_has_colour(void)
{
    return depth >= DEPTH_8;
}

struct size screen_size(void)
{
    return (struct size){ LINES, COLS };
}

static struct input read_mouse(void)
{
    MEVENT event;
    if (getmouse(&event) != OK)
        return (struct input){ .kind = GOT_KEY };
    if (event.bstate & BUTTON1_PRESSED)
        return (struct input){ GOT_CLICK, 0, event.y, event.x };
    if (event.bstate & BUTTON4_PRESSED)
        return (struct input){ .kind = GOT_KEY, .key = INPUT_UP };
    return (struct input){ .kind = GOT_KEY,
                           .key = event.bstate & BUTTON5_PRESSED ? INPUT_DOWN : 0 };
}

/* ncurses would wait for ever for the rest of half a mouse sequence. The shell shares the flags, so
 * they are put back at once. */
static int read_key(void)
{
    const int fd = fileno(keyboard), flags = fcntl(fd, F_GETFL);
    fcntl(fd, F_SETFL, flags | O_NONBLOCK);
    const int key = getch();
    fcntl(fd, F_SETFL, flags);
    return key;
}

struct input screen_read(void)
{
    static const int named[][2] = {
        { KEY_UP, INPUT_UP },
        { KEY_DOWN, INPUT_DOWN },
        { KEY_LEFT, INPUT_LEFT },
        { KEY_RIGHT, INPUT_RIGHT },
        { KEY_PPAGE, INPUT_PAGE_UP },
        { KEY_NPAGE, INPUT_PAGE_DOWN },
        { KEY_HOME, INPUT_HOME },
        { KEY_END, INPUT_END },
        { KEY_BTAB, INPUT_BACK_TAB },
        { KEY_ENTER, INPUT_ENTER },
        { '\r', INPUT_ENTER },
        { '\b', INPUT_BACKSPACE },
        { KEY_BACKSPACE, INPUT_BACKSPACE },
    };
    const int key = read_key();
    if (key == ERR) {
        struct pollfd state = { fileno(keyboard), 0, 0 };
        return (struct input){ .kind = poll(&state, 1, 0) > 0 ? GOT_HANGUP : GOT_NOTHING };
    }
    if (key == KEY_RESIZE)
        return (struct input){ .kind = GOT_RESIZE };
    if (key == KEY_MOUSE)
        return read_mouse();
    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (key == named[i][0])
            return (struct input){ .kind = GOT_KEY, .key = named[i][1] };
    if (key > KEY_F(0) && key <= KEY_F(12))
        return (struct input){ .kind = GOT_KEY, .key = INPUT_F0 + key - KEY_F(0) };
    return (struct input){ .kind = GOT_KEY, .key = key < KEY_MIN ? key : 0 };
}

bool screen_show(const struct canvas *canvas, bool afresh)
{
    struct pollfd output = { STDOUT_FILENO, POLLOUT, 0 };
    if (poll(&output, 1, 0) == 0)
        return false;
    AUTO_FREE cchar_t *line = alloc_zeroed((size_t)canvas->cols, sizeof *line);
    /* ncurses writes the last cell by way of the one before it, which a single column lacks.
     * So that cell is left blank, and only ever cleared with the whole screen. */
    if (canvas->cols == 1)
        clear();
    for (int row = 0; row < canvas->rows - (canvas->cols == 1); row++) {
        int count = 0;
        for (int col = 0; col < canvas->cols; col++) {
            const struct cell cell = canvas->cells[row * canvas->cols + col];
            if (cell.glyph == RIGHT_HALF)
                continue;
            const struct look look = palette_look(cell.style, depth);
            setcchar(&line[count++], (const wchar_t[]){ cell.glyph, 0 },
                     (look.bold ? A_BOLD : 0) | (look.reverse ? A_REVERSE : 0),
                     (short)(look.foreground < 0 ? 0 : (cell.style & STYLE_ROLE) + 1), NULL);
        }
        mvadd_wchnstr(row, 0, line, count);
    }
    if (afresh)
        clearok(stdscr, TRUE);
    refresh();
    return true;
}
