/* The ssh program. */
#include "transport/openssh.h"

#include <stdio.h>
#include <string.h>

#include "util/alloc.h"

struct openssh_call openssh_call(const struct host *host, const char *config, bool accept_new_keys,
                                 const char *command)
{
    /* As a master, our ssh would take the user's other sessions with it when it ends. */
    struct openssh_call call = { { "ssh", "-Txa", "-oBatchMode=yes", "-oControlMaster=no",
                                   "-oClearAllForwardings=yes", "-oRemoteCommand=none",
                                   "-oPermitLocalCommand=no" } };
    const char **next = call.argv;
    while (*next)
        next++;
    if (accept_new_keys)
        *next++ = "-oStrictHostKeyChecking=accept-new";
    if (config) {
        *next++ = "-F";
        *next++ = config;
    }
    if (host->user) {
        *next++ = "-l";
        *next++ = host->user;
    }
    *next++ = "--";
    *next++ = host->name;
    *next = command;
    return call;
}

enum wire_fault openssh_fault(const char *errors)
{
    static const struct {
        const char *says;
        enum wire_fault fault;
    } complaints[] = {
        { "Permission denied (", WIRE_DENIED },
        { "REVOKED HOST KEY", WIRE_KEY_REVOKED },
        { "revoked by file", WIRE_KEY_REVOKED },
        { "HOST IDENTIFICATION HAS CHANGED", WIRE_KEY_CHANGED },
        { "Host key verification failed", WIRE_KEY_UNKNOWN },
        { "ssh: connect to host", WIRE_UNREACHABLE },
        { "ssh: Could not resolve", WIRE_UNREACHABLE },
    };
    for (size_t i = 0; i < COUNT_OF(complaints); i++)
        if (strstr(errors, complaints[i].says))
            return complaints[i].fault;
    return WIRE_ENDED;
}

struct error openssh_complaint(const char *errors)
{
    const char *resolving = strstr(errors, "ssh: Could not resolve"),
               *connecting = strstr(errors, "ssh: connect to host");
    char port[8], cause[128];
    struct error err = { "" };
    if (resolving &&
        sscanf(resolving, "ssh: Could not resolve hostname %*s %127[^\r\n]", cause) == 1)
        error_set(&err, "cannot resolve the name: %s", cause);
    else if (connecting && sscanf(connecting, "ssh: connect to host %*s port %7[0-9]: %127[^\r\n]",
                                  port, cause) == 2)
        error_set(&err, "cannot connect to port %s: %s", port, cause);
    return err;
}
