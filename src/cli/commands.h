/* The commands. Each returns the exit status. */
#ifndef RANKTOP_CLI_COMMANDS_H
#define RANKTOP_CLI_COMMANDS_H

#include "cli/session.h"

int cmd_top(const struct options *given); /* also the demo */
int cmd_report(const struct options *options);
int cmd_check(const struct options *options);
int cmd_where(const struct options *given);
int cmd_arch(const struct options *options);
int cmd_stat(const struct options *options);
int cmd_record(const struct options *options);
int cmd_run(const struct options *options, char *const *environment);
int cmd_summary(const struct options *options);
int cmd_diff(const struct options *options);
int cmd_jobs(const struct options *options);
int cmd_plan(const struct options *options);
int cmd_hosts(const struct options *options);

/* Whether standard output is a pipe that nobody reads any more. */
bool cmd_reader_left(void);
/* Every node's tree on standard output, as text or SVG. */
void cmd_print_trees(const struct options *options, const struct analysis *analysis, bool is_plan);

#endif
