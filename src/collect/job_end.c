/* Finds out that a batch job has ended. A scheduler must not be asked in a tight loop, so the
 * nodes give the cue: it is asked soon only when none of the job's processes is in sight. */
#include "collect/job_end.h"

#include <stdlib.h>
#include <string.h>

#include "transport/stream_child.h"
#include "util/alloc.h"

enum { FIRST_PAUSE_MS = 2000, MAX_PAUSE_MS = 60000 };
enum { PAUSE_IN_SIGHT_MS = 600000 }; /* a stray process may outlive its job */

struct job_end {
    struct loop *loop;
    const char *id;
    int timeout_ms;
    struct stream *question; /* NULL unless one is open */
    int64_t asked, seen;     /* when it was last asked, and a process of the job was last seen */
    int64_t pause;
    uint64_t intervals; /* the cluster's, when the nodes were last looked at */
};

struct job_end *job_end_create(struct loop *loop, const char *id, int timeout_ms)
{
    struct job_end *job_end = alloc_zeroed(1, sizeof *job_end);
    *job_end = (struct job_end){ loop, id, timeout_ms, .pause = FIRST_PAUSE_MS };
    return job_end;
}

void job_end_destroy(struct job_end *job_end)
{
    if (job_end && job_end->question)
        job_end->question->close(job_end->question, true);
    free(job_end);
}

static bool is_in_sight(const struct cluster *cluster)
{
    EACH_NODE (node, cluster)
        if (node->link.state == NODE_UP && node->ranks.batch.has_processes)
            return true;
    return false;
}

static void ask(struct job_end *job_end, int64_t now)
{
    const struct label timeout = text_label("%d", job_end->timeout_ms);
    const char *const argv[] = { "/proc/self/exe", JOB_END_ARGUMENT, job_end->id, timeout.text,
                                 NULL };
    struct failure failure;
    job_end->question = stream_child_open(job_end->loop, argv, NULL, &failure);
    job_end->asked = now;
    job_end->pause = 2 * job_end->pause < MAX_PAUSE_MS ? 2 * job_end->pause : MAX_PAUSE_MS;
}

static bool take_answer(struct job_end *job_end)
{
    struct stream *question = job_end->question;
    if (question->cause == CAUSE_NONE)
        return false;
    const bool has_ended = strcmp(buffer_text(&question->input), JOB_END_ANSWER) == 0;
    question->close(question, false);
    job_end->question = NULL;
    return has_ended;
}

bool job_end_step(struct job_end *job_end, const struct cluster *cluster)
{
    if (job_end->question)
        return take_answer(job_end);
    if (cluster->batch_job_ended || cluster->intervals == job_end->intervals)
        return false;
    job_end->intervals = cluster->intervals;
    const int64_t now = cluster->now;
    if (is_in_sight(cluster)) {
        job_end->seen = now;
        job_end->pause = FIRST_PAUSE_MS;
    }
    const int64_t since = job_end->asked > job_end->seen ? job_end->asked : job_end->seen;
    if (now - since >= job_end->pause || now - job_end->asked >= PAUSE_IN_SIGHT_MS)
        ask(job_end, now);
    return false;
}
