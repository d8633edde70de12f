/* Words why a node was not reached. docs/connecting.md lists these messages. */
#include "transport/failure_text.h"

#include <stdlib.h>
#include <string.h>

#include "util/text.h"

static struct error with_last_words(const struct demux *demux, struct error err)
{
    char *words = demux_last_output(demux);
    if (*words)
        error_set(&err, "%s; it printed: %s", err.text, words);
    free(words);
    return err;
}

/* The node's own words come first, since a row has room for few. ssh's last line adds nothing. */
static struct error refusal(const struct demux *demux, const char *host)
{
    char *words = demux_last_output(demux);
    const char *said = *words ? words : demux->stream->reason.text;
    const char *last = strstr(said, "Permission denied (");
    last = last ? last : strstr(said, "Connection closed by ");
    while (last && last > said && !text_starts(last, " / "))
        last--;
    const int length = (int)(last ? (size_t)(last - said) : strlen(said));
    struct error err;
    error_set(&err, "login refused: %.*s%s'ssh %s true' must work without a prompt", length, said,
              length ? "; " : "", host);
    free(words);
    return err;
}

struct error excuse_fault(const struct demux *demux, enum cause cause, const struct host *node)
{
    const char *name = node ? node->name : "";
    struct error login;
    error_set(&login, "%s%s%s", node && node->user ? node->user : "", node && node->user ? "@" : "",
              name);
    const char *host = login.text;
    struct error err = demux->stream->reason;
    switch (cause) {
    case CAUSE_KEY_UNKNOWN:
        error_set(&err, "unknown host key: run 'ssh %s' once, or pass --accept-new-host-keys",
                  host);
        return err;
    case CAUSE_KEY_CHANGED:
        error_set(&err,
                  "the host key has changed: if your site confirms it, run ssh-keygen -R '%s'",
                  *err.text ? err.text : name);
        return err;
    case CAUSE_KEY_REVOKED:
        error_set(&err, "the host key is revoked: tell your site");
        return err;
    case CAUSE_UNREACHABLE:
        if (*err.text)
            return err;
        error_set(&err, "cannot connect");
        break;
    case CAUSE_DROPPED:
        error_set(&err, "the node closes the connection before SSH starts");
        break;
    case CAUSE_DENIED:
        return refusal(demux, host);
    default:
        if (!*err.text)
            error_set(&err, demux->got_message    ? "connection lost"
                            : demux->sent_payload ? "the probe did not start"
                                                  : "cannot connect");
    }
    return with_last_words(demux, err);
}

struct error excuse_silence(const struct demux *demux, bool ready, bool got_message, int timeout_ms)
{
    struct error err;
    error_set(&err, "%s %g s",
              got_message ? "the probe has been silent for"
              : ready     ? "the probe did not start in"
                          : "no answer in",
              timeout_ms / 1000.0);
    return got_message ? err : with_last_words(demux, err);
}
