/* The commands. Each returns the exit status. */
#ifndef RANKTOP_CLI_COMMANDS_H
#define RANKTOP_CLI_COMMANDS_H

#include "cli/output.h"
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
int cmd_job_end(const char *id, const char *timeout_ms); /* internal: see collect/job_end.h */

#endif
