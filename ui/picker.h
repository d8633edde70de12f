/* Lets the user pick a batch job or this machine, on the whole terminal. */
#ifndef RANKTOP_UI_PICKER_H
#define RANKTOP_UI_PICKER_H

#include "registry/job_list.h"

struct picker {
    const struct job_list *jobs;
    bool ascii, colour, mouse;
};

/* Returns the job's index, or -1 to quit. The count of the jobs stands for this machine, which is
 * also the choice without a usable terminal. */
int picker_run(const struct picker *picker);

#endif
