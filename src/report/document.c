/* The JSON document. */
#include "report/document.h"

#include <stdlib.h>

#include "model/other_load.h"
#include "util/alloc.h"

enum { FORMAT = 1 };

json_t *document_percent(float value)
{
    return isfinite(value) ? json_real(round((double)value * 10) / 10) : json_null();
}

static json_t *known(int64_t value)
{
    return value < 0 ? json_null() : json_integer(value);
}

/* A text that was cut to fit may end within a character. */
static json_t *text(const char *string)
{
    char *copy = alloc_string(string);
    json_t *value = copy ? json_string(text_clean(copy)) : json_null();
    free(copy);
    return value;
}

static json_t *cpu_list(hwloc_const_bitmap_t cpus)
{
    char *list = cpus ? cpus_text(cpus) : NULL;
    json_t *value = text(list);
    free(list);
    return value;
}

static json_t *names_of(const struct cluster *cluster, const size_t *nodes, size_t count)
{
    json_t *names = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(names, text(cluster->nodes[nodes[i]].name));
    return names;
}

static json_t *arch_of(const struct node *node)
{
    if (!node_has_data(node))
        return json_null();
    const struct cpuinfo *cpu = node->topo->cpu;
    const struct system_info *facts = &node->system;
    json_t *flags = cpu->flag_count ? json_array() : json_null();
    for (size_t i = 0; i < cpu->flag_count; i++)
        json_array_append_new(flags, text(cpu->flags[i]));
    return json_pack("{so so so so so so so so so so so}", "machine", text(cpu->machine), "model",
                     text(cpu->model), "microarch", text(cpu->microarch), "level",
                     text(cpu->isa_version), "flags", flags, "platform", text(facts->platform),
                     "vendor", text(facts->vendor), "kernel", text(facts->kernel), "os",
                     text(facts->os), "glibc", text(facts->glibc), "rdma", text(facts->rdma));
}

static json_t *pus_of(const struct node *node)
{
    static const char *const names[PU_COLUMNS] = { "user", "system", "iowait", "steal", "idle" };
    json_t *pus = json_array();
    EACH_BIT (os, node->topo->pus) {
        const int core = topo_core_of(node->topo, os);
        json_t *pu = json_pack("{si si so so}", "os", os, "core", core, "package",
                               known(node->topo->levels[LEVEL_SOCKET].of_core[core]), "busy",
                               document_percent(node_pu_busy(node, os)));
        for (int column = 0; column < PU_COLUMNS; column++)
            json_object_set_new(
                pu, names[column],
                document_percent(os < node->load_count ? node->loads[os].share[column] : NAN));
        json_array_append_new(pus, pu);
    }
    return pus;
}

static json_t *others_of(const struct cluster *cluster, const struct node *node)
{
    json_t *others = json_array();
    for (size_t i = 0; i < node->process_count; i++) {
        const struct process *process = node->processes[i];
        if (process_is_other_work(process) && process->thread_count)
            json_array_append_new(others,
                                  json_pack("{si so so so so so}", "pid", process->pid, "command",
                                            text(process->command), "uid", known(process->uid),
                                            "user", text(cluster_user(cluster, process->uid)),
                                            "cpus", cpu_list(process->threads[0].mask), "cpu",
                                            document_percent(process->run)));
    }
    return others;
}

static json_t *node_of(const struct cluster *cluster, const struct node *node)
{
    const struct topo *topo = node_has_data(node) ? node->topo : NULL;
    const int sockets = topo ? topo->levels[LEVEL_SOCKET].count : 0;
    json_t *counts =
        topo ? json_pack("{so si si si si si}", "packages",
                         sockets ? json_integer(sockets) : json_null(), "numa", topo->numa_count,
                         "l3", topo->levels[LEVEL_L3].count, "l2", topo->levels[LEVEL_L2].count,
                         "cores", topo->core_count, "pus", topo->pu_count)
             : NULL;
    json_t *load = isnan(node->load_average[0]) ? NULL : json_array();
    for (int i = 0; load && i < 3; i++)
        json_array_append_new(load, json_real(round((double)node->load_average[i] * 100) / 100));
    return json_pack("{so ss so sI so so so so so? so? so so so so? so?}", "name", text(node->name),
                     "state", node_state_names[node->state], "error", text(node->error), "slots",
                     (json_int_t)node->slots, "transport", text(node->transport), "probe",
                     text(node->probe), "same_as", text(node->same_as ? node->same_as->name : NULL),
                     "arch", arch_of(node), "counts", counts, "pus", topo ? pus_of(node) : NULL,
                     "offline", cpu_list(topo ? topo->offline : NULL), "memory",
                     known(node->memory), "memory_available", known(node->available),
                     "load_average", load, "others", topo ? others_of(cluster, node) : NULL);
}

static json_t *rank_of(const struct node *node, const struct rank *rank, bool is_plan)
{
    const struct process *process = rank->process;
    json_t *numa = process->memory ? json_object() : NULL;
    for (size_t i = 0; process->memory && i < process->memory_count; i++)
        json_object_set_new(numa, text_label("%u", process->memory[i].node).text,
                            json_integer((json_int_t)process->memory[i].bytes));
    return json_pack(
        "{sI so so so so so so so so so sb so so? so}", "rank", (json_int_t)rank->number, "node",
        text(node->name), "pid", known(is_plan ? -1 : process->pid), "command",
        text(is_plan ? NULL : process->command), "cpus", cpu_list(rank->cpus), "last_cpu",
        known(process->last_cpu), "cpu", document_percent(rank->run), "threads",
        known(is_plan ? -1 : (int64_t)process->thread_count), "cpuset", cpu_list(rank->cpuset),
        "wait", document_percent(rank->wait), "stopped", rank->stopped, "memory",
        known(process->rss), "numa_memory", numa, "variable", text(rank->variable));
}

static json_t *job_of(const struct analysis *analysis, size_t index, bool is_plan)
{
    const struct cluster *cluster = analysis->cluster;
    const struct placement *placement = &analysis->placements[index];
    json_t *policies = json_array(), *ranks = json_array();
    for (enum policy policy = 0; policy < POLICY_COUNT; policy++)
        if (placement->policies >> policy & 1)
            json_array_append_new(policies, json_string(policy_names[policy]));
    for (size_t i = 0; i < placement->rank_count; i++) {
        const struct node *node = &cluster->nodes[placement->ranks[i].node];
        json_array_append_new(ranks,
                              rank_of(node, node_rank_of(node, placement->ranks[i].pid), is_plan));
    }
    return json_pack("{so so so so sb s{ss ss? so ss so so} so}", "id", text(placement->job->id),
                     "launcher", text(job_launcher(placement->job)), "size",
                     known(is_plan ? (int64_t)placement->rank_count : placement->size), "batch_job",
                     text(placement->batch_job), "other_batch_job", placement->is_other,
                     "placement", "binding", binding_names[placement->width.binding], "level",
                     placement->level == LEVEL_NONE ? NULL : level_names[placement->level],
                     "policies", policies, "distribution", placement->distribution.text,
                     "differing",
                     names_of(cluster, placement->differing, placement->differing_count), "summary",
                     text(analysis->verdicts[index].words), "ranks", ranks);
}

json_t *document_create(const struct analysis *analysis, bool is_plan)
{
    const struct cluster *cluster = analysis->cluster;
    json_t *nodes = json_array(), *jobs = json_array(), *findings = json_array();
    for (size_t i = 0; i < cluster->count; i++)
        json_array_append_new(nodes, node_of(cluster, &cluster->nodes[i]));
    for (size_t j = 0; j < analysis->job_count; j++)
        json_array_append_new(jobs, job_of(analysis, j, is_plan));
    for (size_t f = 0; f < analysis->findings.count; f++) {
        const struct finding *finding = &analysis->findings.items[f];
        json_array_append_new(
            findings, json_pack("{ss ss so so so}", "id", finding->id, "severity",
                                severity_names[finding->severity], "nodes",
                                names_of(cluster, finding->nodes, finding->node_count), "message",
                                text(finding->message), "fix", text(finding->fix)));
    }
    return alloc_check(json_pack("{si so so so}", "format", FORMAT, "nodes", nodes, "jobs", jobs,
                                 "findings", findings));
}

void document_add_arch(json_t *document, const struct analysis *analysis)
{
    const struct cluster *cluster = analysis->cluster;
    const struct comparison *comparison = analysis->comparison;
    json_t *classes = json_array(), *advice = json_array();
    for (size_t c = 0; c < comparison->class_count; c++) {
        const struct arch_class *class = &comparison->classes[c];
        json_t *names = json_array();
        for (size_t i = 0; i < class->count; i++)
            json_array_append_new(names,
                                  text(cluster->nodes[analysis->compared[class->members[i]]].name));
        json_array_append_new(classes,
                              json_pack("{so so}", "nodes", names, "hosts", text(class->hosts)));
    }
    for (size_t i = 0; i < comparison->advice_count; i++)
        json_array_append_new(advice, text(comparison->advice[i]));
    const struct node *front = cluster->front_end;
    json_object_set_new(document, "classes", classes);
    json_object_set_new(document, "front_end",
                        json_pack("{so so}", "name", text(front ? front->name : NULL), "arch",
                                  front ? arch_of(front) : json_null()));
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
