/* What the site's Slurm allows a step beside the job's own to do. */
#ifndef RANKTOP_TRANSPORT_SRUN_SITE_H
#define RANKTOP_TRANSPORT_SRUN_SITE_H

#include <stdbool.h>

#include "util/text.h"

struct slurm_site {
    struct label version; /* "22.05.8"; empty if srun does not say */
    bool can_overlap;     /* a step can share the job's CPUs without holding up its next step */
    bool needs_no_vni;    /* a step would otherwise take one of a node's few Slingshot services */
    bool sets_gpu_clocks; /* at the start and the end of every step that has GPUs */
};

/* The first call asks srun and scontrol, also for children that are forked later. What they do not
 * say is taken to be the case that could harm the job. */
const struct slurm_site *slurm_site(int timeout_ms);

#endif
