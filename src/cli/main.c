/* ranktop: sets the process up, and runs a command. */
#include <locale.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/parse.h"
#include "collect/job_end.h"
#include "collect/topologies.h"
#include "util/alloc.h"

/* hwloc's variables would make it describe another machine than the one that it is given. Returns
 * the environment as it was, for the caller to free. */
static char **shield_hwloc(void)
{
    size_t count = 0;
    while (environ[count])
        count++;
    char **original =
        memcpy(alloc_zeroed(count + 1, sizeof *original), environ, count * sizeof *original);
    for (size_t i = 0; i < count; i++)
        if (text_starts(original[i], "HWLOC_"))
            unsetenv(text_label("%.*s", (int)strcspn(original[i], "="), original[i]).text);
    setenv("HWLOC_PLUGINS_PATH", "/nonexistent", 1);
    setenv("HWLOC_HIDE_ERRORS", "2", 1);
    setenv("HWLOC_LIBXML", "0", 1); /* an older hwloc cannot read buffers through a newer libxml2 */
    return original;
}

static int run(const struct options *options, char *const *environment)
{
    static int (*const commands[CMD_COUNT])(const struct options *) = {
        [CMD_TOP] = cmd_top,     [CMD_REPORT] = cmd_report, [CMD_CHECK] = cmd_check,
        [CMD_ARCH] = cmd_arch,   [CMD_STAT] = cmd_stat,     [CMD_RECORD] = cmd_record,
        [CMD_PLAN] = cmd_plan,   [CMD_HOSTS] = cmd_hosts,   [CMD_DEMO] = cmd_top,
        [CMD_WHERE] = cmd_where, [CMD_JOBS] = cmd_jobs,     [CMD_SUMMARY] = cmd_summary,
        [CMD_DIFF] = cmd_diff,
    };
    if (options->command == CMD_RUN)
        return cmd_run(options, environment);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    return commands[options->command](options);
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], TOPOLOGIES_ARGUMENT) == 0)
        return topologies_main();
    if (argc == 4 && strcmp(argv[1], JOB_END_ARGUMENT) == 0)
        return cmd_job_end(argv[2], argv[3]);
    setlocale(LC_CTYPE, ""); /* numbers keep their point */
    mallopt(M_ARENA_MAX, 2); /* what connecting threads free must be of use to the rest */
    AUTO_FREE char **environment = shield_hwloc();
    struct options options;
    int status = options_parse(&options, argc, argv);
    if (status == STATUS_CONTINUE)
        status = run(&options, environment);
    options_clear(&options);
    /* A reader that has had enough is no error. */
    if ((fflush(stdout) != 0 || ferror(stdout)) && !output_reader_left())
        status = complain("cannot write the output");
    return status;
}
