/* The ssh program. */
#include "transport/ssh/openssh.h"

#include <stdio.h>
#include <string.h>

#include "transport/stream_child.h"
#include "transport/transport.h"
#include "util/alloc.h"
#include "util/child.h"
#include "util/text.h"

/* RemoteCommand came with 7.6, and an older ssh refuses the option. The answer holds for the
 * process. */
static bool knows_remote_command(int timeout_ms)
{
    static const char *const older[] = { "OpenSSH_[1-6].*", "OpenSSH_7.[0-5]*", NULL };
    static bool asked, knows;
    if (!asked) {
        AUTO_CLEAR(buffer_clear) struct buffer printed = { 0 };
        struct error err;
        child_run((const char *[]){ "ssh", "-V", NULL }, timeout_ms, &printed, &printed, &err);
        knows = !text_matches(buffer_text(&printed), older);
        asked = true;
    }
    return knows;
}

void openssh_prepare(struct openssh_call *call, const struct host *host,
                     const struct openssh_settings *settings, const char *command)
{
    /* As a master, our ssh would take the user's other sessions with it when it ends. */
    *call = (struct openssh_call){ .argv = { "ssh", "-Txa", "-oBatchMode=yes", "-oControlMaster=no",
                                             "-oClearAllForwardings=yes", "-oPermitLocalCommand=no",
                                             "-oUpdateHostKeys=no" } };
    const char **next = call->argv;
    while (*next)
        next++;
    if (knows_remote_command(settings->timeout_ms))
        *next++ = "-oRemoteCommand=none";
    /* Under "LogLevel QUIET" it would give no reasons. */
    *next++ = settings->verbose ? "-v" : "-oLogLevel=INFO";
    /* Our own deadlines come first. These end an ssh that waits on a dead node if we are killed. */
    snprintf(call->timeout, sizeof call->timeout, "-oConnectTimeout=%d",
             settings->timeout_ms / 1000 + 2);
    *next++ = call->timeout;
    *next++ = "-oServerAliveInterval=30";
    if (settings->accept_new_keys)
        *next++ = "-oStrictHostKeyChecking=accept-new";
    if (settings->config) {
        *next++ = "-F";
        *next++ = settings->config;
    }
    if (host->user) {
        *next++ = "-l";
        *next++ = host->user;
    }
    *next++ = "--";
    *next++ = host->name;
    *next = command;
}

static const char *after(const char *text, const char *words)
{
    const char *at = strstr(text, words);
    return at ? at + strlen(words) : "";
}

static void read_reason(const char *errors, enum cause cause, struct error *reason)
{
    char port[8], text[256];
    *reason = (struct error){ "" };
    if (cause == CAUSE_KEY_CHANGED && sscanf(after(errors, "ost key for "), "%255s", text) == 1)
        error_set(reason, "%s", text);
    if (cause != CAUSE_UNREACHABLE)
        return;
    if (sscanf(after(errors, "Could not resolve hostname "), "%*s %255[^\r\n]", text) == 1)
        error_set(reason, "cannot resolve the name: %s", text);
    else if (sscanf(after(errors, "connect to host "), "%*s port %7[0-9]: %255[^\r\n]", port,
                    text) == 2)
        error_set(reason, "cannot connect to port %s: %s", port, text);
    else if (sscanf(after(errors, "open failed: "), "%255[^\r\n]", text) == 1)
        error_set(reason, "the jump host cannot reach it: %s", text);
}

enum cause openssh_cause(const char *errors, struct error *reason)
{
    /* The first that fits counts: most causes are followed by a vaguer line. */
    static const struct {
        const char *says;
        enum cause cause;
    } complaints[] = {
        { "Permission denied (", CAUSE_DENIED },
        { "REVOKED HOST KEY", CAUSE_KEY_REVOKED },
        { "revoked by file", CAUSE_KEY_REVOKED },
        { "HOST IDENTIFICATION HAS CHANGED", CAUSE_KEY_CHANGED },
        { "Host key verification failed", CAUSE_KEY_UNKNOWN },
        { "ssh: connect to host", CAUSE_UNREACHABLE },
        { "ssh: Could not resolve", CAUSE_UNREACHABLE },
        { "open failed: ", CAUSE_UNREACHABLE },
        { "timed out", CAUSE_UNREACHABLE },
        { "exchange_identification: ", CAUSE_DROPPED },
        { "banner exchange: ", CAUSE_DROPPED },
        { "Connection closed by ", CAUSE_DENIED }, /* as after PAM's account check */
        { "Received disconnect from ", CAUSE_DENIED },
    };
    enum cause cause = CAUSE_ENDED;
    for (size_t i = 0; i < COUNT_OF(complaints) && cause == CAUSE_ENDED; i++)
        if (strstr(errors, complaints[i].says))
            cause = complaints[i].cause;
    read_reason(errors, cause, reason);
    return cause;
}

static struct stream *open_ssh(struct transport_context *context, const struct host *const *hosts,
                               size_t count, struct failure *failure)
{
    (void)count;
    const struct transport_settings *settings = context->settings;
    struct openssh_call call;
    openssh_prepare(&call, hosts[0],
                    &(struct openssh_settings){ .config = settings->ssh_config,
                                                .timeout_ms = settings->timeout_ms,
                                                .accept_new_keys = settings->accept_new_keys },
                    context->bootstrap->command);
    return stream_child_open(context->loop, call.argv, NULL, failure);
}

/* Once the bootstrap has started, what is printed is the node's and not ssh's. */
static void diagnose(const struct transport_context *context, const struct demux *demux,
                     struct failure *failure)
{
    (void)context;
    if (!demux->sent_payload)
        failure->cause = openssh_cause(buffer_text(&demux->other_output), &failure->detail);
}

const struct transport openssh_transport = { .open = open_ssh, .diagnose = diagnose };
