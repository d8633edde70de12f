/* The command of `run`: which processes are its own, and how it ended. */
#ifndef RANKTOP_MODEL_COMMAND_H
#define RANKTOP_MODEL_COMMAND_H

#include "hosts/session_info.h"
#include "model/node.h"

/* Zeroed is a command whose end was not seen. */
struct command_end {
    bool is_known;
    int64_t ms; /* for which it ran */
    /* Bytes: the highest peak of any one process that it or its children waited for. */
    int64_t largest;
    int64_t watcher; /* bytes: the peak of ranktop's own */
    bool has_status;
    int status;           /* as wait() gives it */
    bool was_told_to_end; /* by SIGTERM or SIGINT, after which Hydra and others may exit 0 */
};

struct label command_end_text(const struct command_end *end); /* of EVENT_ENDED */
struct command_end command_end_read(const char *text);

bool command_is_on(const struct session_info *info, const struct node *node);
/* Whether the process is the command, or a descendant of it on its own node. */
bool command_is_above(const struct session_info *info, const struct node *node,
                      const struct process *process);
bool command_has_marked(const struct session_info *info, const struct process *process);
/* Either of the last two. */
bool command_owns(const struct session_info *info, const struct node *node,
                  const struct process *process);
bool command_is_younger(const struct session_info *info, const struct node *node,
                        const struct process *process);
/* Whether it is of the command, or else of the batch job; with neither, every process is. */
bool process_is_watched(const struct session_info *info, const struct node *node,
                        const struct process *process);

#endif
