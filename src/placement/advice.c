/* Words a fix in the flags of the launcher in use. */
#include "placement/advice.h"

#include <stdlib.h>

#include "util/alloc.h"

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
    int *sizes = alloc_zeroed((size_t)topo->levels[level].count + 1, sizeof *sizes);
    EACH_BIT (core, cores)
        sizes[topo->levels[level].count ? topo->levels[level].of_core[core] + 1 : 0]++;
    for (int i = 0; i <= topo->levels[level].count; i++)
        if (sizes[i])
            request.domain_cores =
                !request.domains++ || request.domain_cores == sizes[i] ? sizes[i] : 0;
    free(sizes);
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

/* Unlike a kernel list, it keeps the order. */
struct ordered_list {
    struct buffer text;
    int first, last; /* of the range that is not written yet; `last` is -1 if there is none */
};

static void write_range(struct ordered_list *list)
{
    if (list->last < 0)
        return;
    buffer_separate(&list->text, ",");
    buffer_printf(&list->text, "%d", list->first);
    if (list->last > list->first)
        buffer_printf(&list->text, "-%d", list->last);
}

static void add_number(struct ordered_list *list, int number)
{
    if (list->last < 0 || number != list->last + 1) {
        write_range(list);
        list->first = number;
    }
    list->last = number;
}

char *advice_flags_for_masks(const struct ranktop_plugin *plugin,
                             struct ranktop_placement_request request, const struct topo *topo,
                             hwloc_const_bitmap_t open, const hwloc_bitmap_t *masks)
{
    LOCAL_BITMAP(cores);
    LOCAL_BITMAP(pus);
    int *position = alloc_zeroed((size_t)topo->core_count, sizeof *position), count = 0;
    topo_cores_of(topo, open, cores);
    EACH_BIT (core, cores)
        position[core] = count++;
    struct ordered_list pu_list = { .last = -1 }, core_list = { .last = -1 };
    for (; *masks; masks++) {
        topo_cores_of(topo, *masks, cores);
        EACH_BIT (core, cores) {
            hwloc_bitmap_and(pus, *masks, topo->cores[core]->cpuset);
            add_number(&pu_list, hwloc_bitmap_first(pus));
            add_number(&core_list, position[core]);
        }
    }
    write_range(&pu_list);
    write_range(&core_list);
    request.cpus = pu_list.text.data;
    request.cores = core_list.text.data;
    char *flags = advice_flags(plugin, &request);
    buffer_clear(&pu_list.text);
    buffer_clear(&core_list.text);
    free(position);
    return flags;
}
