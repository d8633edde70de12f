/* The JSON document. */
#include "report/document.h"

#include <stdlib.h>

#include "checks/table.h"
#include "model/activity.h"
#include "model/other_load.h"
#include "placement/threading.h"
#include "summary/job_memory.h"
#include "util/alloc.h"

json_t *document_figure(enum figure_unit unit, double value)
{
    if (!isfinite(value))
        return json_null();
    if (unit == UNIT_PERCENT)
        return json_real(round(value * 10) / 10);
    return json_integer((json_int_t)round(fmin(value, 9e18)));
}

json_t *document_value(double value)
{
    return isfinite(value) ? json_real(round(value * 100) / 100) : json_null();
}

/* A plan's ranks do not run, so all their figures are unknown. */
static json_t *with_figures(json_t *object, enum figure_scope scope, struct figure_target target,
                            bool is_plan)
{
    EACH_FIGURE (figure, scope, IN_DOCUMENT)
        json_object_set_new(
            object, figure->id,
            document_figure(figure->unit, is_plan ? NAN : figure_value(figure, target)));
    return object;
}

static json_t *known(int64_t value)
{
    return value < 0 ? json_null() : json_integer(value);
}

/* jansson takes only UTF-8, which a path or a plugin's text need not be. */
json_t *document_text(const char *string)
{
    char *copy = alloc_string(string);
    json_t *value = copy ? json_string(text_clean(copy)) : json_null();
    free(copy);
    return value;
}

static json_t *cpu_list(hwloc_const_bitmap_t cpus)
{
    char *list = cpus ? cpus_text(cpus) : NULL;
    json_t *value = document_text(list);
    free(list);
    return value;
}

json_t *document_nodes(const struct cluster *cluster, const struct index_list *nodes)
{
    json_t *names = json_array();
    for (size_t i = 0; i < nodes->count; i++)
        json_array_append_new(names, document_text(cluster->nodes[nodes->items[i]].name));
    return names;
}

static json_t *arch_of(const struct node *node)
{
    if (!node_has_data(node))
        return json_null();
    const struct cpuinfo *cpu = node->machine.topo->cpu;
    const struct system_info *system = &node->machine.system;
    json_t *flags = cpu->flag_count ? json_array() : json_null();
    for (size_t i = 0; i < cpu->flag_count; i++)
        json_array_append_new(flags, document_text(cpu->flags[i]));
    return json_pack("{so so so so so so so so so so so}", "machine", document_text(cpu->machine),
                     "model", document_text(cpu->model), "microarch", document_text(cpu->microarch),
                     "level", document_text(cpu->isa_version), "flags", flags, "platform",
                     document_text(system->platform), "vendor", document_text(system->vendor),
                     "kernel", document_text(system->kernel), "os", document_text(system->os),
                     "glibc", document_text(system->glibc), "rdma", document_text(system->rdma));
}

static json_t *pus_of(const struct node *node)
{
    json_t *pus = json_array();
    EACH_BIT (os, node->machine.topo->pus) {
        const int core = topo_core_of(node->machine.topo, os);
        json_t *pu = json_pack("{si si so}", "os", os, "core", core, "package",
                               known(node->machine.topo->levels[LEVEL_SOCKET].of_core[core]));
        json_array_append_new(
            pus, with_figures(pu, OF_PU, (struct figure_target){ node, .pu = os }, false));
    }
    return pus;
}

static json_t *others_of(const struct cluster *cluster, const struct node *node)
{
    json_t *others = json_array();
    for (size_t i = 0; i < node->processes.count; i++) {
        const struct process *process = node->processes.items[i];
        if (process_is_other_work(process) && process->thread_count)
            json_array_append_new(
                others, json_pack("{si sb so so so so so}", "pid", process->pid, "probably_of_job",
                                  other_work_may_be_of_job(cluster, node, process), "command",
                                  document_text(process->program->command), "uid",
                                  known(process->program->uid), "user",
                                  document_text(cluster_user(cluster, process->program->uid)),
                                  "cpus", cpu_list(process->threads[0].mask), "cpu",
                                  document_figure(UNIT_PERCENT, process->run)));
    }
    return others;
}

static json_t *count_if(bool is_known, int count)
{
    return is_known ? json_integer(count) : json_null();
}

/* A machine may have no L3 cache. A kernel that shows no L2 either tells nothing about caches. */
static json_t *counts_of(const struct topo *topo)
{
    const int sockets = topo->levels[LEVEL_SOCKET].count;
    const int l3 = topo->levels[LEVEL_L3].count, l2 = topo->levels[LEVEL_L2].count;
    return json_pack("{so si so so si si}", "packages", count_if(sockets, sockets), "numa",
                     topo->numa_count, "l3", count_if(l3 || l2, l3), "l2", count_if(l2, l2),
                     "cores", topo->core_count, "pus", topo->pu_count);
}

static json_t *load_average_of(const struct node *node)
{
    if (isnan(node->sample.load_average[0]))
        return json_null();
    json_t *load = json_array();
    for (size_t i = 0; i < COUNT_OF(node->sample.load_average); i++)
        json_array_append_new(load, document_value(node->sample.load_average[i]));
    return load;
}

static json_t *devices_of(const struct node *node)
{
    json_t *list = json_array();
    for (const struct device *device = node->machine.devices.items;
         device < node->machine.devices.items + node->machine.devices.count; device++) {
        const bool has_place = !hwloc_bitmap_iszero(device->cpus) &&
                               !(node->machine.topo->levels[LEVEL_SOCKET].count > 1 &&
                                 hwloc_bitmap_isincluded(node->machine.topo->pus, device->cpus));
        json_array_append_new(
            list,
            json_pack("{ss so so so so so so so so}", "kind",
                      device->kind == DEVICE_GPU ? "gpu" : "nic", "address",
                      document_text(device->address), "name", document_text(device->name), "model",
                      document_text(device->model), "cpus",
                      cpu_list(has_place ? device->cpus : NULL), "busy",
                      document_figure(UNIT_PERCENT, device->busy), "memory",
                      document_figure(UNIT_BYTES, device->used), "memory_total",
                      document_figure(UNIT_BYTES, device->memory), "link",
                      document_value(device_link_now(device) > 0 ? device_link_now(device) : NAN)));
    }
    return list;
}

static json_t *devices_used_by(const struct node *node, const struct rank *rank,
                               enum device_kind kind)
{
    json_t *list = json_array();
    for (size_t i = 0; i < node->machine.devices.count; i++)
        if (node->machine.devices.items[i].kind == kind && (rank->uses | rank->may_use) >> i & 1)
            json_array_append_new(list,
                                  json_pack("{so ss}", "address",
                                            document_text(node->machine.devices.items[i].address),
                                            "evidence", rank->uses >> i & 1 ? "uses" : "may-use"));
    return list;
}

static void add_not_checked(json_t *object, const struct cluster *cluster, const struct node *node)
{
    json_t *ids = node->link.probe ? json_array() : json_null(),
           *reasons = node->link.probe ? json_object() : json_null();
    for (const struct check *const *check = checks; node->link.probe && *check; check++) {
        const char *reason = check_obstacle(*check, cluster, node);
        if (!reason)
            continue;
        json_array_append_new(ids, json_string((*check)->id));
        json_object_set_new(reasons, (*check)->id, json_string(reason));
    }
    json_object_set_new(object, "not_checked", ids);
    json_object_set_new(object, "not_checked_reasons", reasons);
}

static json_t *node_of(const struct cluster *cluster, const struct node *node)
{
    const struct topo *topo = node_has_data(node) ? node->machine.topo : NULL;
    json_t *object = json_object();
    json_object_set_new(object, "name", document_text(node->name));
    json_object_set_new(object, "state", document_text(node_state_names[node->link.state]));
    json_object_set_new(object, "error", document_text(node->link.error));
    json_object_set_new(object, "cause",
                        document_text(node->link.error ? cause_names[node->link.cause] : NULL));
    json_object_set_new(object, "slots", json_integer(node->slots));
    json_object_set_new(object, "transport", document_text(node->link.transport));
    json_object_set_new(object, "probe", document_text(node->link.probe));
    add_not_checked(object, cluster, node);
    json_object_set_new(
        object, "not_sampled",
        document_text(node->link.probe ? activity_not_sampled(cluster, node) : NULL));
    json_object_set_new(object, "same_as",
                        document_text(node->same_as ? node->same_as->name : NULL));
    json_object_set_new(object, "arch", arch_of(node));
    json_object_set_new(object, "counts", topo ? counts_of(topo) : json_null());
    json_object_set_new(object, "pus", topo ? pus_of(node) : json_null());
    json_object_set_new(object, "devices", topo ? devices_of(node) : json_null());
    json_object_set_new(object, "offline", cpu_list(topo ? topo->offline : NULL));
    json_object_set_new(object, "load_average", load_average_of(node));
    json_object_set_new(object, "others", topo ? others_of(cluster, node) : json_null());
    return with_figures(object, OF_NODE, (struct figure_target){ .node = node }, false);
}

static json_t *percent(float value, bool is_plan)
{
    return document_value(is_plan ? NAN : value);
}

static json_t *busy_threads_of(const struct demands *demands, size_t rank, bool is_plan)
{
    json_t *list = json_array();
    for (size_t i = demands->first[rank]; i < demands->first[rank + 1]; i++) {
        const struct demand *demand = &demands->items[i];
        const struct thread *thread = demand->thread;
        if (demand->rank->busy_threads)
            json_array_append_new(list, json_pack("{so so so so so so so}", "pid",
                                                  known(is_plan ? -1 : demand->process->pid), "tid",
                                                  known(is_plan ? -1 : thread->tid), "name",
                                                  document_text(is_plan ? NULL : thread->name),
                                                  "cpus", cpu_list(demand->cpus), "last_cpu",
                                                  known(is_plan ? -1 : thread->cpu), "cpu",
                                                  percent(thread->run, is_plan), "wait",
                                                  percent(thread->wait, is_plan)));
    }
    return list;
}

static json_t *settings_of(const struct rank *rank)
{
    json_t *object = json_object();
    for (const char *const *setting = rank->process->facts.variables; *setting; setting++) {
        const size_t name = strcspn(*setting, "=");
        if ((*setting)[name] && threading_is_setting(rank, *setting))
            json_object_set_new(object, text_label("%.*s", (int)name, *setting).text,
                                document_text(*setting + name + 1));
    }
    return object;
}

/* They are rounded so that their sum is 100. */
json_t *document_shares(const struct shares *shares)
{
    if (!shares_are_known(shares))
        return json_null();
    const double own = round(10.0 * shares->percent[CODE_OWN]);
    const double with_mpi = round(10.0 * (shares->percent[CODE_OWN] + shares->percent[CODE_MPI]));
    return json_pack("{sf sf sf}", "own", own / 10, "mpi", (with_mpi - own) / 10, "openmp",
                     (1000 - with_mpi) / 10);
}

static json_t *numa_memory_of(const struct process_details *details)
{
    if (!details->has_memory)
        return json_null();
    json_t *object = json_object();
    for (size_t i = 0; i < details->memory_count; i++)
        json_object_set_new(object, text_label("%u", details->memory[i].node).text,
                            json_integer((json_int_t)details->memory[i].bytes));
    return object;
}

static json_t *rank_of(const struct node *node, const struct demands *demands,
                       const struct rank *rank, bool is_plan)
{
    const struct process *process = rank->process;
    json_t *object = json_pack(
        "{sI so so so so so sb so so}", "rank", (json_int_t)rank->number, "node",
        document_text(node->name), "pid", known(is_plan ? -1 : process->pid), "command",
        document_text(is_plan ? NULL : process->program->command), "cpus", cpu_list(rank->cpus),
        "cpuset", cpu_list(rank_cpuset(rank)), "stopped", rank->stopped, "numa_memory",
        numa_memory_of(process_details(process)), "variable", document_text(rank->job->variable));
    json_object_set_new(object, "busy_threads",
                        busy_threads_of(demands, (size_t)(rank - node->ranks.items), is_plan));
    json_object_set_new(object, "settings", settings_of(rank));
    json_object_set_new(object, "gpus", devices_used_by(node, rank, DEVICE_GPU));
    json_object_set_new(object, "nics", devices_used_by(node, rank, DEVICE_NIC));
    const struct shares shares = activity_shares(rank);
    json_object_set_new(object, "state",
                        document_text(is_plan ? NULL : rank_state_names[activity_state(rank)]));
    json_object_set_new(
        object, "samples",
        document_figure(UNIT_NUMBER, rank->process->sampled ? shares.samples : NAN));
    json_object_set_new(object, "shares", document_shares(&shares));
    return with_figures(object, OF_RANK, (struct figure_target){ node, .rank = rank }, is_plan);
}

json_t *document_policies(policy_set policies)
{
    json_t *names = json_array();
    for (enum policy policy = 0; policy < POLICY_COUNT; policy++)
        if (policies >> policy & 1)
            json_array_append_new(names, json_string(policy_names[policy]));
    return names;
}

static json_t *memory_of(struct job_memory memory)
{
    return json_pack("{so so so so}", "used", document_figure(UNIT_BYTES, memory.used), "peak",
                     document_figure(UNIT_BYTES, memory.peak), "growth",
                     document_figure(UNIT_BYTES_PER_SECOND, memory.growth), "limit",
                     document_figure(UNIT_BYTES, memory.limit));
}

/* `demands` are by node. */
static json_t *job_of(const struct analysis *analysis, const struct demands *demands, size_t index,
                      bool is_plan)
{
    const struct cluster *cluster = analysis->cluster;
    const struct placement *placement = &analysis->placements.jobs[index];
    json_t *policies = document_policies(placement->policies), *ranks = json_array();
    for (size_t i = 0; i < placement->rank_count; i++) {
        const struct node *node = &cluster->nodes[placement->ranks[i].node];
        json_array_append_new(ranks,
                              rank_of(node, &demands[placement->ranks[i].node],
                                      placement_rank(cluster, placement->ranks[i]), is_plan));
    }
    const struct job_shares job = placement_job_shares(placement, cluster);
    const struct shares shares = shares_of(&job.counts);
    return json_pack(
        "{so so so so so s{ss ss? so ss so so} sb so so so so}", "id",
        document_text(placement->job->id), "launcher", document_text(job_launcher(placement->job)),
        "size", known(is_plan ? (int64_t)placement->rank_count : placement->size), "batch_job",
        document_text(placement->batch_job), "other_batch_job",
        placement->may_be_other ? json_null() : json_boolean(placement->is_other), "placement",
        "binding", binding_name(placement->width.binding), "level",
        placement->level == LEVEL_NONE ? NULL : level_names[placement->level].id, "policies",
        policies, "distribution", placement->distribution.text, "differing",
        document_nodes(cluster, &placement->differing), "summary",
        document_text(placement->verdict), "tasks", placement->job->is_tasks, "memory",
        memory_of(job_memory_of(placement, cluster)), "shares", document_shares(&shares),
        "imbalance", document_figure(UNIT_PERCENT, job_shares_imbalance(&job)), "ranks", ranks);
}

json_t *document_remedy(const struct remedy *remedy)
{
    if (!remedy_is_change(remedy))
        return json_null();
    json_t *variables = json_object();
    for (size_t i = 0; i < remedy->variable_count; i++)
        json_object_set_new(variables, remedy->variables[i].name,
                            document_text(remedy->variables[i].value));
    return json_pack("{so so}", "flags", document_text(remedy->flags), "variables", variables);
}

static json_t *finding_of(const struct cluster *cluster, const struct finding *finding)
{
    char *ranks = finding->ranks.count ? number_list_text(&finding->ranks) : NULL;
    json_t *object =
        json_pack("{ss ss so so so so so so so}", "id", finding->id, "severity",
                  severity_names[finding->severity], "job",
                  document_text(finding->job ? finding->job->id : NULL), "nodes",
                  document_nodes(cluster, &finding->nodes), "ranks", document_text(ranks), "cpus",
                  cpu_list(hwloc_bitmap_iszero(finding->cpus) ? NULL : finding->cpus), "value",
                  document_value(finding->value), "message", document_text(finding->message), "fix",
                  document_text(finding->fix));
    json_object_set_new(object, "remedy", document_remedy(&finding->remedy));
    free(ranks);
    return object;
}

json_t *document_batch_job(const char *id, const struct batch_details *details, int64_t now)
{
    if (!id)
        return json_null();
    return json_pack("{so so so so so}", "id", document_text(id), "name",
                     document_text(details->name), "user", document_text(details->user), "elapsed",
                     known(details->has_elapsed ? details->elapsed + now / 1000 : -1), "limit",
                     known(details->limit ? details->limit : -1));
}

json_t *document_create(const struct analysis *analysis, bool is_plan)
{
    const struct cluster *cluster = analysis->cluster;
    json_t *nodes = json_array(), *jobs = json_array(), *findings = json_array();
    for (size_t i = 0; i < cluster->count; i++)
        json_array_append_new(nodes, node_of(cluster, &cluster->nodes[i]));
    struct demands *demands = demands_on_each(cluster);
    for (size_t j = 0; j < analysis->placements.job_count; j++)
        json_array_append_new(jobs, job_of(analysis, demands, j, is_plan));
    demands_destroy_each(demands, cluster);
    for (size_t f = 0; f < analysis->engine.findings.count; f++)
        json_array_append_new(findings, finding_of(cluster, analysis->engine.findings.items[f]));
    return alloc_check(json_pack(
        "{si ss? so so so so}", "format", DOCUMENT_FORMAT, "time",
        is_plan ? NULL : session_info_date(cluster->info, cluster->now).text, "batch_job",
        document_batch_job(cluster->info->batch_job, &cluster->info->details, cluster->now),
        "nodes", nodes, "jobs", jobs, "findings", findings));
}

void document_add_arch(json_t *document, const struct analysis *analysis)
{
    const struct cluster *cluster = analysis->cluster;
    const struct comparison *comparison = analysis->hardware.comparison;
    json_t *classes = json_array(), *advice = json_array();
    for (size_t c = 0; c < comparison->class_count; c++) {
        const struct arch_class *class = &comparison->classes[c];
        json_t *names = json_array();
        for (size_t i = 0; i < class->count; i++)
            json_array_append_new(
                names,
                document_text(cluster->nodes[comparison_node(comparison, class->members[i])].name));
        json_array_append_new(
            classes, json_pack("{so so}", "nodes", names, "hosts", document_text(class->hosts)));
    }
    for (size_t i = 0; i < comparison->advice_count; i++)
        json_array_append_new(advice, document_text(comparison->advice[i]));
    const struct node *front = cluster->front_end;
    json_object_set_new(document, "classes", classes);
    json_object_set_new(document, "front_end",
                        json_pack("{so so}", "name", document_text(front ? front->name : NULL),
                                  "arch", front ? arch_of(front) : json_null()));
    json_object_set_new(
        document, "common",
        json_pack("{ss? ss?}", "level", comparison->isa_version, "march", comparison->march));
    json_object_set_new(document, "advice", advice);
    json_object_set_new(document, "binary", json_null());
}

void document_print(FILE *out, json_t *document)
{
    json_dumpf(document, out, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
    fputc('\n', out);
    json_decref(document);
}
