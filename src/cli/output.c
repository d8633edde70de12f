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

#include "util/whole_file.h"

enum { MIN_TEXT_COLS = 40, MAX_PAGE_COLS = 132 };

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

static enum depth depth_of(FILE *out, const struct options *options)
{
    const char *term = getenv("TERM");
    if (options->colour == COLOUR_NEVER ||
        (options->colour == COLOUR_AUTO &&
         (!isatty(fileno(out)) || !term || strcmp(term, "dumb") == 0)))
        return DEPTH_PLAIN;
    return term && strstr(term, "256") ? DEPTH_256 : DEPTH_8;
}

enum format output_format_of(const char *path, enum format usual)
{
    static const struct {
        const char *ending;
        enum format format;
    } kinds[] = { { ".html", FORMAT_HTML },
                  { ".htm", FORMAT_HTML },
                  { ".svg", FORMAT_SVG },
                  { ".json", FORMAT_JSON } };
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < COUNT_OF(kinds); i++)
        if (strcasecmp(dot, kinds[i].ending) == 0)
            return kinds[i].format;
    return usual;
}

struct page output_page_on(FILE *out, enum format format, const struct options *options)
{
    struct winsize window = { 0 };
    long cols;
    const char *wanted = getenv("RANKTOP_COLUMNS");
    ioctl(fileno(out), TIOCGWINSZ, &window);
    if (format == FORMAT_SVG || format == FORMAT_HTML)
        return (struct page){ out, format,
                              format == FORMAT_SVG && (options->command == CMD_SUMMARY ||
                                                       options->command == CMD_RUN)
                                  ? GRAPH_PAGE_COLS
                                  : PAGE_COLS,
                              .depth = DEPTH_256 };
    if (!wanted || !text_to_long(wanted, MIN_TEXT_COLS, INT16_MAX, &cols))
        cols = window.ws_col ? int_clamp(window.ws_col, MIN_TEXT_COLS, PAGE_COLS) : PAGE_COLS;
    return (struct page){ out,
                          format,
                          int_clamp(window.ws_col, PAGE_COLS, MAX_PAGE_COLS),
                          options->ascii,
                          depth_of(out, options),
                          .text_cols = (int)cols };
}

struct page output_page(const struct options *options)
{
    return output_page_on(stdout, options->format, options);
}

int output_print(const struct options *options, const struct section *const *sections,
                 const struct subject *subject, int status)
{
    AUTO_CLEAR(whole_file_clear) struct whole_file file = { 0 };
    struct error err;
    if (!options->page_file) {
        document_print(output_page(options), sections, subject);
        return status;
    }
    FILE *out =
        whole_file_claim(&file, options->page_file, &err) < 0 ? NULL : whole_file_open(&file, &err);
    if (out)
        document_print(output_page_on(out, options->format, options), sections, subject);
    if (!out || whole_file_close(&file, out, &err) < 0)
        return complain("%s", err.text);
    complain("wrote %s", options->page_file);
    return status;
}
