/* The lines of GNU parallel's sshloginfile. */
#ifndef RANKTOP_HOSTS_SSHLOGIN_H
#define RANKTOP_HOSTS_SSHLOGIN_H

#include "util/buffer.h"
#include "util/error.h"

/* Put a line that only GNU parallel would write into `out`, in the common grammar. Returns 1 if it
 * was one, 0 if not, and -1 if it cannot be used. */
int sshlogin_rewrite(const char *line, struct buffer *out, struct error *err);

#endif
