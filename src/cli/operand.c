/* Bare jobs, recordings, hostfiles and programs. */
#include "cli/operand.h"

#include <ctype.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/text.h"

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool starts_with(const char *path, const char *magic)
{
    char start[8] = "";
    const int fd = is_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    const bool is_read = fd >= 0 && read(fd, start, sizeof start - 1) > 0;
    if (fd >= 0)
        close(fd);
    return is_read && text_starts(start, magic);
}

/* Recordings are gzip files. */
static bool is_recording(const char *path)
{
    return starts_with(path, "\037\213") ||
           text_matches(path, (const char *const[]){ "*.rt", NULL });
}

/* A job's id wins over a file of that name, such as its output. */
static bool is_job_id(const char *text)
{
    return isdigit((unsigned char)*text) && !strchr(text, '/') && !is_recording(text);
}

bool operand_is_source(const char *text)
{
    return is_job_id(text) || strchr(text, '/') || is_recording(text);
}

static int set_once(const char **member, const char *text, const char *what)
{
    if (*member)
        return complain("give only one %s, not '%s' and '%s'", what, *member, text);
    *member = text;
    return STATUS_CONTINUE;
}

/* A job is often named after its script or its program, so a file needs a slash unless it is a
 * recording. */
int operand_take(struct options *options, const char *text)
{
    const bool is_demo = strcmp(text, "demo") == 0 && !is_recording(text);
    options->plays_demo |= is_demo;
    if (is_demo || is_recording(text) || options->command == CMD_SUMMARY)
        return set_once(&options->replay, text, "recording");
    if (options->command == CMD_ARCH && !is_job_id(text))
        return set_once(&options->binary, text, "program");
    if (!strchr(text, '/'))
        return set_once(&options->batch_job, text, "job");
    if (starts_with(text, "\177ELF") && text_is_clean(text)) {
        options->is_program_bare = true;
        return set_once(&options->process, basename(text), "program");
    }
    *ARRAY_PUSH(options->sources, options->source_count) = (struct source_option){ 'f', text };
    return STATUS_CONTINUE;
}
