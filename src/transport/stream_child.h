/* A stream to a child program: a shell, ssh or srun. */
#ifndef RANKTOP_TRANSPORT_STREAM_CHILD_H
#define RANKTOP_TRANSPORT_STREAM_CHILD_H

#include "transport/stream.h"

/* NULL, with `failure` filled in, if it cannot be started. A NULL environment means ours. */
struct stream *stream_child_open(struct loop *loop, const char *const *argv,
                                 char *const *environment, struct failure *failure);

#endif
