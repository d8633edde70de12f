/* Reads ssh configuration files, and tells which of their lines apply to a host. */
#ifndef RANKTOP_TRANSPORT_SSH_SSHCONFIG_H
#define RANKTOP_TRANSPORT_SSH_SSHCONFIG_H

#include <stdbool.h>
#include <stddef.h>

#include "util/error.h"

struct sshconfig_line {
    char *path, *keyword, *value; /* the keyword is in lower case */
    size_t block;                 /* the Host or Match line that governs it, plus 1; or 0 */
};

struct sshconfig {
    char *home;
    struct sshconfig_line *lines; /* in ssh's order, with included files in place */
    size_t count;
    bool twice; /* the configuration has "Match final": ssh goes through again, with the real host
                   name */
    struct error error; /* unless empty, some file could not be read */
};

enum sshconfig_fit { SSHCONFIG_NO, SSHCONFIG_PERHAPS, SSHCONFIG_YES };

/* `path` is a file, or NULL for the user's and the system's. */
void sshconfig_read(struct sshconfig *config, const char *path);
void sshconfig_clear(struct sshconfig *config);
/* Whether a line applies. Only ssh can tell for most kinds of Match. */
enum sshconfig_fit sshconfig_fits(const struct sshconfig *config, const struct sshconfig_line *line,
                                  const char *host, bool second_pass);
/* Whether a file that failed to open with this errno is not there for ssh either. */
bool sshconfig_is_absent(int code);

#endif
