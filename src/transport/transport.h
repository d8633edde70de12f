/* A way to run the bootstrap on nodes. The pool treats all of them alike. */
#ifndef RANKTOP_TRANSPORT_TRANSPORT_H
#define RANKTOP_TRANSPORT_TRANSPORT_H

#include "hosts/hostlist.h"
#include "transport/demux.h"

/* The methods before METHOD_LOCAL are the values of --transport. */
enum method { METHOD_AUTO, METHOD_LIBSSH, METHOD_OPENSSH, METHOD_SRUN, METHOD_LOCAL, METHOD_COUNT };
extern const char *const method_names[METHOD_COUNT];

/* What the user asked for. */
struct transport_settings {
    enum method method;
    const char *batch_job;  /* or NULL */
    bool has_srun;          /* the job is Slurm's */
    int gpus;               /* how many the job holds on every node, or 0 */
    bool has_parts;         /* the job is heterogeneous */
    const char *ssh_config; /* or NULL */
    bool accept_new_keys;
    int timeout_ms;
};

/* One transport's surroundings, for as long as the pool lives. */
struct transport_context {
    const struct transport_settings *settings;
    struct loop *loop;
    const struct bootstrap *bootstrap;
    bool has_worked; /* the transport has started a bootstrap */
    unsigned opened; /* streams so far */
    void *state;     /* the transport's own; NULL at first */
};

struct transport {
    /* Start the bootstrap on the hosts: one, or with `read_label` many of one part. The host is
     * NULL for the front end. Returns NULL, and fills in `failure`, if no stream can be opened. */
    struct stream *(*open)(struct transport_context *context, const struct host *const *hosts,
                           size_t count, struct failure *failure);
    /* NULL unless one stream carries many nodes. What is sent on it then reaches them all. */
    demux_label_reader *read_label;
    /* Find a closer cause for a stream's end in what its command printed. May be NULL. */
    void (*diagnose)(const struct transport_context *context, const struct demux *demux,
                     struct failure *failure);
    /* Free `state`, once its streams are closed. False if threads are stuck in a library: the
     * process must then end without running exit handlers. May be NULL. */
    bool (*stop)(struct transport_context *context);
};

extern const struct transport libssh_transport, openssh_transport, srun_transport, local_transport;
/* NULL for METHOD_AUTO. */
extern const struct transport *const transports[METHOD_COUNT];

#endif
