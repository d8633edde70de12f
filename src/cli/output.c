/* Standard output: what several commands print there, and whether it is still read. */
#include "cli/output.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "ui/canvas.h"
#include "ui/report_page.h"

enum { PAGE_COLS = 80, MAX_PAGE_COLS = 132 };

bool output_reader_left(void)
{
    struct pollfd output = { STDOUT_FILENO, 0, 0 };
    return poll(&output, 1, 0) > 0 && !(output.revents & POLLNVAL);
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
