/* Words a failure for people. docs/connecting.md lists these messages. */
#include "transport/failure_text.h"

#include <string.h>

#include "util/alloc.h"
#include "util/text.h"

static char *last_output(const struct failed_attempt *attempt)
{
    return attempt->demux ? demux_last_output(attempt->demux) : alloc_string("");
}

static char *with_last_output(const struct failed_attempt *attempt, const char *text)
{
    AUTO_FREE char *output = last_output(attempt);
    return *output ? alloc_printf("%s; it printed: %s", text, output) : alloc_string(text);
}

/* The node's own words come first, since a row has room for few. ssh's last line adds nothing. */
static char *denied_text(const struct failed_attempt *attempt, const char *login)
{
    AUTO_FREE char *output = last_output(attempt);
    const char *said = *output ? output : attempt->failure->detail.text;
    const char *last = strstr(said, "Permission denied (");
    if (!last)
        last = strstr(said, "Connection closed by ");
    while (last && last > said && !text_starts(last, " / "))
        last--;
    const int length = (int)(last ? (size_t)(last - said) : strlen(said));
    return alloc_printf("login refused: %.*s%s'ssh %s true' must work without a prompt", length,
                        said, length ? "; " : "", login);
}

static char *ended_text(const struct failed_attempt *attempt)
{
    static const char *const texts[] = { [PROGRESS_NO_ANSWER] = "cannot connect",
                                         [PROGRESS_BOOTSTRAP] = "the probe did not start",
                                         [PROGRESS_PROBE] = "connection lost" };
    const char *detail = attempt->failure->detail.text;
    return with_last_output(attempt, *detail ? detail : texts[attempt->progress]);
}

static char *timeout_text(const struct failed_attempt *attempt)
{
    const double seconds = attempt->settings->timeout_ms / 1000.0;
    if (attempt->progress == PROGRESS_PROBE)
        return alloc_printf("the probe has been silent for %g s", seconds);
    const char *what =
        attempt->progress == PROGRESS_BOOTSTRAP ? "the probe did not start in" : "no answer in";
    return with_last_output(attempt, text_label("%s %g s", what, seconds).text);
}

static char *cause_text(const struct failed_attempt *attempt, const char *name, const char *login)
{
    const char *detail = attempt->failure->detail.text;
    switch (attempt->failure->cause) {
    case CAUSE_FILE_LIMIT:
        return alloc_string("too many nodes for the limit on open files: raise 'ulimit -n'");
    case CAUSE_SSH_CONFIG:
        return alloc_printf("libssh cannot honour this: %s; use --transport auto", detail);
    case CAUSE_UNREACHABLE:
        return *detail ? alloc_string(detail) : ended_text(attempt);
    case CAUSE_DROPPED:
        return with_last_output(attempt, "the node closes the connection before SSH starts");
    case CAUSE_KEY_UNKNOWN:
        return alloc_printf("unknown host key: run 'ssh %s' once, or pass --accept-new-host-keys",
                            login);
    case CAUSE_KEY_CHANGED:
        return alloc_printf(
            "the host key has changed: if your site confirms it, run ssh-keygen -R '%s'",
            *detail ? detail : name);
    case CAUSE_KEY_REVOKED:
        return alloc_string("the host key is revoked: tell your site");
    case CAUSE_DENIED:
        return denied_text(attempt, login);
    case CAUSE_ENDED:
    case CAUSE_UNSUPPORTED:
        return ended_text(attempt);
    case CAUSE_TIMEOUT:
        return timeout_text(attempt);
    case CAUSE_OLD_SLURM:
        return alloc_printf("before Slurm 22.05 a step would hold up the job's own, and this is "
                            "%s: SSH is needed",
                            detail);
    case CAUSE_STEP_NOT_STARTED:
        return alloc_string("the node did not start the step");
    case CAUSE_STEP_HELD_UP:
        return alloc_string("srun is waiting for another node");
    case CAUSE_GPUS_REFUSED:
        return with_last_output(attempt, "a step with the job's GPUs was refused");
    case CAUSE_STEP_CANCELLED:
        return alloc_string("Slurm cancelled the probes' step, as it does when a job ends");
    case CAUSE_JOB_ENDED:
        return alloc_printf("job %s has ended", attempt->settings->batch_job);
    default:
        return alloc_string(detail);
    }
}

char *failure_text(const struct failed_attempt *attempt)
{
    const struct host *host = attempt->host;
    const char *name = host ? host->name : "";
    AUTO_FREE char *login =
        host && host->user ? alloc_printf("%s@%s", host->user, name) : alloc_string(name);
    return cause_text(attempt, name, login);
}

char *failure_text_of_libssh(const struct failed_attempt *attempt)
{
    switch (attempt->failure->cause) {
    case CAUSE_SSH_CONFIG:
        return alloc_string(attempt->failure->detail.text);
    case CAUSE_DENIED:
        return alloc_string("libssh has no credentials that it accepts");
    case CAUSE_KEY_UNKNOWN:
        return alloc_string("libssh cannot vouch for its host key");
    default:
        return failure_text(attempt);
    }
}
