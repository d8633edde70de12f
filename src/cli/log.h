/* Exit statuses, and complaints. */
#ifndef RANKTOP_CLI_LOG_H
#define RANKTOP_CLI_LOG_H

/* STATUS_CONTINUE is no exit status: the options are fine, and the command is to run. */
enum status { STATUS_CONTINUE = -1, STATUS_FINE, STATUS_WARNING, STATUS_USAGE, STATUS_UNREAD };

/* Print "ranktop: ..." to standard error. Returns STATUS_USAGE. */
int complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
