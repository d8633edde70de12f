/* Words a fix in the flags of the launcher in use. */
#include "placement/advice.h"

#include <stdlib.h>

#include "util/alloc.h"

struct ranktop_placement_request advice_request(const struct topo *topo, enum ranktop_goal goal,
                                                enum level level, size_t ranks, int threads)
{
    level = level == LEVEL_NONE ? LEVEL_SOCKET : level;
    const int domains = topo->levels[level].count;
    const int each = domains ? topo->core_count / domains : topo->core_count;
    bool equal = true;
    for (int core = 0; domains && core < topo->core_count; core++)
        equal = equal && topo->levels[level].of_core[core] == core / each;
    return (struct ranktop_placement_request){
        .domain_cores = equal ? each : 0,
        .goal = goal,
        .level = level_names[level].id,
        .domains = domains ? domains : 1,
        .ranks = (int)ranks,
        .threads = threads > 1 ? threads : 1,
        .smt = topo->smt,
    };
}

enum ranktop_goal advice_goal(enum policy policy)
{
    static const enum ranktop_goal goals[] = { [POLICY_SCATTER] = RANKTOP_SCATTER,
                                               [POLICY_BUNCH] = RANKTOP_BUNCH,
                                               [POLICY_SPREAD] = RANKTOP_SPREAD,
                                               [POLICY_UNBOUND] = RANKTOP_UNBIND };
    return goals[policy];
}

char *advice_flags(const struct ranktop_plugin *plugin,
                   const struct ranktop_placement_request *request)
{
    char flags[2048] = "";
    const struct ranktop_launcher *launcher = plugin ? plugin->launcher : NULL;
    if (!launcher || !launcher->advise || !launcher->advise(request, flags, sizeof flags - 1))
        return NULL;
    return alloc_string(text_clean(flags));
}

char *advice_sentence(const struct job *job, const struct ranktop_placement_request *request,
                      const char *what)
{
    char *flags = advice_flags(job->plugin, request);
    char *sentence = flags ? alloc_printf("%s: with %s, use %s", what, job_title(job), flags)
                           : alloc_printf("%s.", what);
    free(flags);
    return sentence;
}

char *advice_for_goal(const struct job_on_node *job, enum ranktop_goal goal, int threads,
                      const char *what)
{
    const struct ranktop_placement_request request =
        advice_request(job->node->topo, goal, LEVEL_NONE, job->count, threads);
    return advice_sentence(job->job, &request, what);
}

char *advice_keep_to(const struct job_on_node *job, hwloc_const_bitmap_t cores, const char *what)
{
    const struct topo *topo = job->node->topo;
    struct ranktop_placement_request request =
        advice_request(topo, RANKTOP_KEEP_TO, LEVEL_NONE, job->count, 1);
    LOCAL_BITMAP(pus);
    EACH_BIT (core, cores)
        hwloc_bitmap_set(pus, (unsigned)hwloc_bitmap_first(topo->cores[core]->cpuset));
    char *pu_list = cpus_text(pus), *core_list = cpus_text(cores);
    char *goal = alloc_printf("%s, on P#%s", what, cpus_label(pus, 40).text);
    request.cpus = pu_list;
    request.cores = core_list;
    char *sentence = advice_sentence(job->job, &request, goal);
    free(goal);
    free(pu_list);
    free(core_list);
    return sentence;
}
