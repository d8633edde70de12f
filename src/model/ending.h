/* How what is watched has ended: the first of its ranks to die, and what else is known. */
#ifndef RANKTOP_MODEL_ENDING_H
#define RANKTOP_MODEL_ENDING_H

#include "model/command.h"
#include "protocol/message.h"

/* Zeroed is none. */
struct death {
    struct job *job SAVED_BY(archive_job); /* the death holds a reference */
    long rank SAVED_IN(0, UINT32_MAX);
    size_t node SAVED_IN(0, UINT32_MAX);
    int signal SAVED_IN(0, 127);
    int status SAVED_IN(-1,
                        255); /* with no signal, -1 means that it was not seen how the rank ended */
    int64_t at SAVED_IN(0, MOST_TIME);             /* on the cluster's clock */
    int64_t when_us SAVED_IN(-1, MOST_TIME);       /* on its node's, or -1 */
    char *command, *path SAVED;                    /* of its program; the second may be NULL */
    unsigned killed_after SAVED_IN(0, UINT32_MAX); /* further ranks, by SIGTERM or SIGKILL */
    bool has_mpi SAVED;                            /* the rank is of an MPI program */
    bool is_tie SAVED;                             /* another rank may as well have been first */
};

/* As the scheduler tells it. */
enum end_cause {
    END_UNTOLD,
    END_TIME_LIMIT,
    END_CANCELLED,
    END_PREEMPTED,
    END_NODE_FAILURE,
    END_MEMORY,
    END_CAUSES
};
extern const char *const end_cause_names[END_CAUSES];

/* Zeroed has seen nothing. */
struct ending {
    struct death first SAVED;
    enum end_cause cause SAVED_IN(0, END_CAUSES - 1);
    char *instruction SAVED; /* sentences on what has caused SIGILL, or NULL */
};

#define INSTRUCTION_CAUSE "instruction "

/* Call before the process is removed. */
void ending_note_exit(struct ending *ending, const struct session_info *info,
                      const struct node *node, size_t index, const struct message *gone,
                      int64_t now);
/* Call after a sample has updated the node's ranks. */
void ending_note_ranks(struct ending *ending, const struct node *node, size_t index, int64_t now);
/* The text of EVENT_CAUSE: the name of a cause, or INSTRUCTION_CAUSE and its sentences. */
void ending_read_cause(struct ending *ending, const char *text);
void ending_clear(struct ending *ending);

bool signal_is_crash(int signal);                 /* a program brings it on itself */
bool death_is_failure(const struct death *death); /* whatever the command's status */
bool death_is_unseen(const struct death *death);  /* how it ended was not seen */
struct label signal_name(int signal);             /* "SIGSEGV" */
/* The signal that has ended the command, or that its status stands for as in a shell; or 0. */
int command_end_signal(const struct command_end *end);
/* Whether an illegal instruction may be behind it. The nodes are then worth so long a wait. */
bool command_end_may_be_illegal(const struct command_end *end);
enum { NODES_AFTER_CRASH_MS = 8000 };

#endif
