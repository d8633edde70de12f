/* Words why a node was not reached. docs/connecting.md lists these messages. */
#include "transport/excuse.h"

#include <stdlib.h>
#include <string.h>

#include "util/text.h"

static struct error with_last_words(const struct link *link, struct error err)
{
    char *words = link_last_words(link);
    if (*words)
        error_set(&err, "%s; it printed: %s", err.text, words);
    free(words);
    return err;
}

/* The node's own words come first, since a row has room for few. ssh's last line adds nothing. */
static struct error refusal(const struct link *link, const char *host)
{
    char *words = link_last_words(link);
    const char *said = *words ? words : link->wire->reason.text;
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

struct error excuse_fault(const struct link *link, enum wire_fault fault, const struct host *node)
{
    const char *name = node ? node->name : "";
    struct error login;
    error_set(&login, "%s%s%s", node && node->user ? node->user : "", node && node->user ? "@" : "",
              name);
    const char *host = login.text;
    struct error err = link->wire->reason;
    switch (fault) {
    case WIRE_KEY_UNKNOWN:
        error_set(&err, "unknown host key: run 'ssh %s' once, or pass --accept-new-host-keys",
                  host);
        return err;
    case WIRE_KEY_CHANGED:
        error_set(&err,
                  "the host key has changed: if your site confirms it, run ssh-keygen -R '%s'",
                  *err.text ? err.text : name);
        return err;
    case WIRE_KEY_REVOKED:
        error_set(&err, "the host key is revoked: tell your site");
        return err;
    case WIRE_UNREACHABLE:
        if (*err.text)
            return err;
        error_set(&err, "cannot connect");
        break;
    case WIRE_DROPPED:
        error_set(&err, "the node closes the connection before SSH starts");
        break;
    case WIRE_DENIED:
        return refusal(link, host);
    default:
        if (!*err.text)
            error_set(&err, link->heard     ? "connection lost"
                            : link->greeted ? "the probe did not start"
                                            : "cannot connect");
    }
    return with_last_words(link, err);
}

struct error excuse_silence(const struct link *link, bool ready, bool heard, int timeout_ms)
{
    struct error err;
    error_set(&err, "%s %g s",
              heard   ? "the probe has been silent for"
              : ready ? "the probe did not start in"
                      : "no answer in",
              timeout_ms / 1000.0);
    return heard ? err : with_last_words(link, err);
}
