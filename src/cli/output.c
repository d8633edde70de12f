/* Standard output: what several commands print there, and whether it is still read. */
#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/parse.h"
#include "draw/canvas.h"
#include "ui/report_page.h"

enum { PAGE_COLS = 80, MAX_PAGE_COLS = 132 };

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

void output_print_trees(const struct options *options, const struct analysis *analysis,
                        bool is_plan)
{
    struct winsize window = { 0 };
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
    if (options->format == FORMAT_SVG)
        report_page_print_svg(stdout, &(struct report_page){ analysis, PAGE_COLS, false, is_plan });
    else
        report_page_print_text(
            stdout,
            &(struct report_page){ analysis, int_clamp(window.ws_col, PAGE_COLS, MAX_PAGE_COLS),
                                   options->ascii, is_plan },
            options_depth(options));
}
