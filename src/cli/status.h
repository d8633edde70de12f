/* Exit statuses, and complaints. */
#ifndef RANKTOP_CLI_STATUS_H
#define RANKTOP_CLI_STATUS_H

enum status { GO_ON = -1, STATUS_FINE, STATUS_WARNING, STATUS_USAGE, STATUS_UNREAD };

/* Print "ranktop: ..." to standard error. Returns STATUS_USAGE. */
int complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
