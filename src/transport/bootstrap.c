/* Starts a probe on a node that has nothing of ours.
 *
 * The script holds no single quote, exclamation mark, backslash or newline, so that every login
 * shell passes it on unchanged. */
#include "transport/bootstrap.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/clock.h"
#include "util/embed.h"

EMBED(native_probes, "obj/native-probes");
EMBED(shell_probe, "obj/shell-probe");

/* BusyBox's head reads a block past the bytes that it was asked for. */
enum { SLACK = 8192 };

#define ENDING_SIGNALS "HUP INT QUIT PIPE TERM USR1 USR2"

/* The file is unlinked while still empty, and proves that it may be executed and has room before
 * the upload. Where no directory allows that, it is the site's policy, and the shell probe runs.
 * A signal between mktemp and rm would leave the file, so signals are ignored meanwhile. */
static const char find_room[] =
    "{ trap \"\" " ENDING_SIGNALS "; "
    "for d in \"$XDG_RUNTIME_DIR\" /dev/shm \"$TMPDIR\" /tmp /var/tmp \"$HOME\"; do "
    "[ -d \"$d\" ] && f=$(mktemp \"$d/.ranktop.XXXXXX\") || continue; "
    "exec 3<\"$f\"; rm -f \"$f\"; p=/proc/self/fd/3; "
    "chmod 700 $p && [ -x $p ] && printf %${n}s x >$p && break; "
    "p=; exec 3<&-; done 2>/dev/null; trap - " ENDING_SIGNALS "; }";

/* The upload follows a line with its machine type and size. The line after it shows that it was not
 * cut short. */
static const char run_native[] =
    "read -r a n || exit; [ \"$a\" = \"$m\" ] || p=; "
    "head -c $n 1<>${p:-/dev/null} && read -r l || exit; "
    "[ -n \"$p\" ] && $p --runs </dev/null 2>/dev/null && exec $p; exec 3<&-; ";

static const char run_shell[] =
    "s=$(while IFS= read -r l; do case $l in (+*) printf %s \"${l#+}\"; echo;; (.) exit;; esac; "
    "done; exit 1) && eval \"$s\"";

/* The prefix makes the native probe pass over these lines. */
static void add_shell_probe(struct buffer *payload)
{
    const char *end = shell_probe + shell_probe_size;
    for (const char *line = shell_probe, *stop; (stop = memchr(line, '\n', (size_t)(end - line)));
         line = stop + 1)
        buffer_printf(payload, "+%.*s\n", (int)(stop - line), line);
    buffer_printf(payload, ".\n");
}

/* Makefile.in has the format. */
static void list_natives(struct bootstrap *bootstrap)
{
    struct utsname system;
    uname(&system);
    for (const char *at = native_probes; at < native_probes + native_probes_size;) {
        const char *space = strchr(at, ' ');
        char *end;
        const size_t size = strtoul(space, &end, 10);
        const struct label machine = at == native_probes
                                         ? text_label("%s", system.machine)
                                         : text_label("%.*s", (int)(space - at), at);
        *ARRAY_PUSH(bootstrap->natives, bootstrap->native_count) =
            (struct native_probe){ machine, end + 1, size };
        at = end + 1 + size;
    }
}

/* The script sets m to the machine type, and p to a file with room for its probe, if there is one.
 */
static char *native_script(const struct bootstrap *bootstrap)
{
    struct buffer script = { 0 };
    buffer_printf(&script, "umask 077; ulimit -c 0; n=; p=; "
                           "{ read -r m </proc/sys/kernel/arch; } 2>/dev/null || m=$(uname -m); "
                           "m=${RANKTOP_PROBE_MACHINE:-$m}; case $m in ");
    for (size_t i = 0; i < bootstrap->native_count; i++)
        buffer_printf(&script, "(%s) n=%zu;; ", bootstrap->natives[i].machine.text,
                      bootstrap->natives[i].size);
    buffer_printf(&script, "esac; [ -n \"$n\" ] && %s; ", find_room);
    return buffer_take(&script);
}

void bootstrap_init(struct bootstrap *bootstrap, const char *probe)
{
    *bootstrap = (struct bootstrap){ 0 };
    snprintf(bootstrap->marker, sizeof bootstrap->marker, "@ranktop-%" PRIx64,
             (uint64_t)clock_wall_ms() * 65537 + (uint64_t)getpid());
    AUTO_FREE char *ready = alloc_printf("export RANKTOP_PROBE_NAME=\"$SLURMD_NODENAME\"; "
                                         "echo; echo \"%s $m $RANKTOP_PROBE_NAME}\"; ",
                                         bootstrap->marker);
    if (strcmp(probe, "auto") == 0) {
        list_natives(bootstrap);
        AUTO_FREE char *start = native_script(bootstrap);
        bootstrap->script = alloc_printf("%s%s%s%s", start, ready, run_native, run_shell);
        buffer_printf(&bootstrap->rest, "\n%*s\n", SLACK, "");
        add_shell_probe(&bootstrap->rest);
    } else if (strcmp(probe, "shell") == 0) {
        bootstrap->script = alloc_printf("m=; %s%s", ready, run_shell);
        add_shell_probe(&bootstrap->rest);
    } else {
        bootstrap->script = alloc_printf("m=; %sIFS= read -r p && exec \"$p\"", ready);
        buffer_printf(&bootstrap->rest, "%s\n", probe);
    }
    bootstrap->command = alloc_printf("exec /bin/sh -c '%s'", bootstrap->script);
}

void bootstrap_add_payload(const struct bootstrap *bootstrap, const char *machine,
                           struct buffer *output)
{
    const struct native_probe *native = bootstrap->natives;
    for (size_t i = 0; i < bootstrap->native_count; i++)
        if (strcmp(bootstrap->natives[i].machine.text, machine) == 0)
            native = &bootstrap->natives[i];
    if (native) {
        buffer_printf(output, "%s %zu\n", native->machine.text, native->size);
        buffer_add(output, native->bytes, native->size);
    }
    buffer_add(output, bootstrap->rest.data, bootstrap->rest.len);
}

void bootstrap_clear(struct bootstrap *bootstrap)
{
    free(bootstrap->script);
    free(bootstrap->command);
    free(bootstrap->natives);
    buffer_clear(&bootstrap->rest);
}
