/* Words a fix in the flags of the launcher in use. */
#include "placement/advice.h"

#include "util/alloc.h"
#include "util/numbers.h"

struct ranktop_placement_request advice_request(const struct topo *topo, const struct plan *plan,
                                                enum ranktop_goal goal)
{
    const enum level level =
        plan_level(plan, topo) == LEVEL_NONE ? LEVEL_SOCKET : plan_level(plan, topo);
    struct ranktop_placement_request request = {
        .goal = goal,
        .level = level_names[level].id,
        .ranks = plan->ranks,
        .threads = plan->threads,
        .smt = topo->smt,
        .is_confined = !hwloc_bitmap_isincluded(topo->pus, plan->open),
    };
    LOCAL_BITMAP(cores);
    topo_cores_of(topo, plan->open, cores);
    AUTO_FREE int *sizes = alloc_zeroed((size_t)topo->levels[level].count + 1, sizeof *sizes);
    EACH_BIT (core, cores)
        sizes[topo->levels[level].count ? topo->levels[level].of_core[core] + 1 : 0]++;
    for (int i = 0; i <= topo->levels[level].count; i++)
        if (sizes[i])
            request.domain_cores =
                !request.domains++ || request.domain_cores == sizes[i] ? sizes[i] : 0;
    return request;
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

char *advice_flags_for_masks(const struct ranktop_plugin *plugin,
                             struct ranktop_placement_request request, const struct topo *topo,
                             hwloc_const_bitmap_t open, const hwloc_bitmap_t *masks)
{
    LOCAL_BITMAP(cores);
    LOCAL_BITMAP(pus);
    AUTO_FREE int *position = alloc_zeroed((size_t)topo->core_count, sizeof *position);
    int count = 0;
    topo_cores_of(topo, open, cores);
    EACH_BIT (core, cores)
        position[core] = count++;
    AUTO_CLEAR(number_list_clear) struct number_list pu_list = { 0 }, core_list = { 0 };
    for (; *masks; masks++) {
        topo_cores_of(topo, *masks, cores);
        EACH_BIT (core, cores) {
            hwloc_bitmap_and(pus, *masks, topo->cores[core]->cpuset);
            number_list_add(&pu_list, hwloc_bitmap_first(pus));
            number_list_add(&core_list, position[core]);
        }
    }
    AUTO_FREE char *pu_text = number_list_text_as_added(&pu_list),
                   *core_text = number_list_text_as_added(&core_list);
    request.cpus = pu_text;
    request.cores = core_text;
    return advice_flags(plugin, &request);
}
