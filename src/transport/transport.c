/* The list of transports, and the simplest one: a shell on this machine. */
#include "transport/transport.h"

#include "transport/stream_child.h"

const char *const method_names[METHOD_COUNT] = { "auto", "libssh", "openssh", "srun", "local" };

const struct transport *const transports[METHOD_COUNT] = {
    [METHOD_LIBSSH] = &libssh_transport,
    [METHOD_OPENSSH] = &openssh_transport,
    [METHOD_SRUN] = &srun_transport,
    [METHOD_LOCAL] = &local_transport,
};

static struct stream *open_shell(struct transport_context *context, const struct host *const *hosts,
                                 size_t count, struct failure *failure)
{
    (void)hosts, (void)count;
    const char *const argv[] = { "/bin/sh", "-c", context->bootstrap->script, NULL };
    return stream_child_open(context->loop, argv, NULL, failure);
}

const struct transport local_transport = { .open = open_shell };
