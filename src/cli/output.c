/* Standard output: what several commands print there, and whether it is still read. */
#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_PAGE_COLS = 132 };

bool output_reader_left(void)
{
    struct pollfd output = { STDOUT_FILENO, 0, 0 };
    return poll(&output, 1, 0) > 0 && !(output.revents & POLLNVAL);
}

/* The writer stands still while this runs, so a reader that is merely slow makes room. */
static void on_alarm(int signal)
{
    enum { PATIENCE_MS = 1000 };
    const int saved_errno = errno;
    (void)signal;
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        struct stat file;
        if (fstat(fd, &file) < 0 || S_ISCHR(file.st_mode) ||
            poll(&(struct pollfd){ fd, POLLOUT, 0 }, 1, PATIENCE_MS) != 0)
            continue;
        const int unwritable = open("/dev/null", O_RDONLY | O_CLOEXEC);
        if (unwritable >= 0) {
            dup2(unwritable, fd);
            close(unwritable);
        }
    }
    alarm(1);
    errno = saved_errno;
}

void output_stop_waiting(void)
{
    sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_alarm, .sa_flags = SA_RESTART }, NULL);
    alarm(1);
}

static enum depth depth_of(const struct options *options)
{
    const char *term = getenv("TERM");
    if (options->colour == COLOUR_NEVER ||
        (options->colour == COLOUR_AUTO &&
         (!isatty(STDOUT_FILENO) || !term || strcmp(term, "dumb") == 0)))
        return DEPTH_PLAIN;
    return term && strstr(term, "256") ? DEPTH_256 : DEPTH_8;
}
struct page output_page(const struct options *options)
{
    struct winsize window = { 0 };
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
    if (options->format == FORMAT_SVG)
        return (struct page){ stdout, FORMAT_SVG,
                              options->command == CMD_SUMMARY ? GRAPH_PAGE_COLS : PAGE_COLS,
                              .depth = DEPTH_256 };
    return (struct page){ stdout, options->format,
                          int_clamp(window.ws_col, PAGE_COLS, MAX_PAGE_COLS), options->ascii,
                          .depth = depth_of(options) };
}
