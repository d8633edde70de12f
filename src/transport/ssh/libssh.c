/* The libssh transport, for the hosts that it treats as the ssh program would. */
#include <stdlib.h>

#include "transport/ssh/stream_libssh.h"
#include "transport/transport.h"
#include "util/alloc.h"

struct libssh_state {
    struct ssh_targets *targets;
    struct connector *connector;
};

static struct libssh_state *state_of(struct transport_context *context)
{
    if (!context->state) {
        struct libssh_state *state = alloc_zeroed(1, sizeof *state);
        state->targets = ssh_targets_read(context->settings->ssh_config);
        state->connector = connector_create(context->loop, context->settings->timeout_ms);
        context->state = state;
    }
    return context->state;
}

static struct stream *open_session(struct transport_context *context,
                                   const struct host *const *hosts, size_t count,
                                   struct failure *failure)
{
    (void)count;
    const struct libssh_state *state = state_of(context);
    const bool may_use_openssh = context->settings->method == METHOD_AUTO;
    struct ssh_target target = ssh_targets_find(state->targets, hosts[0]->name);
    if (target.need == SSH_CLIENT_OPENSSH_ONLY ||
        (target.need == SSH_CLIENT_OPENSSH_BETTER && may_use_openssh)) {
        *failure = (struct failure){ CAUSE_SSH_CONFIG, target.why };
        return NULL;
    }
    target.lenient = target.lenient && may_use_openssh;
    failure->cause = CAUSE_CANNOT_START;
    return stream_libssh_open(state->connector, &target, hosts[0]->user,
                              context->bootstrap->command, &failure->detail);
}

static bool stop(struct transport_context *context)
{
    struct libssh_state *state = context->state;
    if (!state)
        return true;
    const bool threads_ended = connector_destroy(state->connector);
    ssh_targets_destroy(state->targets);
    free(state);
    return threads_ended;
}

const struct transport libssh_transport = { .open = open_session, .stop = stop };
