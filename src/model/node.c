/* One node, as its last messages describe it. */
#include "model/node.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

const char *const node_state_names[] = { "connecting", "up", "stale", "down" };

static size_t position_of(const struct node *node, int64_t pid)
{
    size_t low = 0;
    if (node->process_count && node->processes[node->process_count - 1]->pid <= pid)
        low = node->process_count - 1; /* as it is for most messages about a new process */
    while (low && node->processes[low - 1]->pid == pid)
        low--;
    for (size_t high = node->process_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (node->processes[middle]->pid < pid)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct process *node_process(const struct node *node, int64_t pid)
{
    for (size_t i = position_of(node, pid);
         i < node->process_count && node->processes[i]->pid == pid; i++)
        if (!node->processes[i]->gone)
            return node->processes[i];
    return NULL;
}

struct process *node_process_near(const struct node *node, int64_t pid, size_t *near)
{
    for (size_t i = *near; i < node->process_count && i <= *near + 1; i++) {
        if (node->processes[i]->pid == pid && !node->processes[i]->gone) {
            *near = i;
            return node->processes[i];
        }
    }
    *near = position_of(node, pid);
    return node_process(node, pid);
}

size_t node_position_of(const struct node *node, const struct process *process)
{
    size_t at = position_of(node, process->pid);
    while (node->processes[at] != process)
        at++;
    return at;
}

const struct rank *node_rank_of(const struct node *node, int pid)
{
    /* One that is gone is still a rank until the next sample, which a pause holds back. */
    for (size_t i = position_of(node, pid);
         i < node->process_count && node->processes[i]->pid == pid; i++)
        if (node->processes[i]->rank >= 0)
            return &node->ranks[node->processes[i]->rank];
    return NULL;
}

struct process *node_add_process(struct node *node, int pid)
{
    node->processes_changed = true;
    const size_t at = position_of(node, pid);
    (void)ARRAY_PUSH(node->processes, node->process_count);
    memmove(&node->processes[at + 1], &node->processes[at],
            (node->process_count - 1 - at) * sizeof *node->processes);
    return node->processes[at] = process_create(pid);
}

/* Ranks point to processes, so one that has ended stays until the next sample. A new one goes at
 * once: nothing points to it, and during a pause no sample comes. Returns NULL. */
static struct process *end_process(struct node *node, struct process *process)
{
    process->gone = node->processes_changed = true;
    if (!process->is_new)
        return NULL;
    const size_t at = node_position_of(node, process);
    node->process_count--;
    memmove(&node->processes[at], &node->processes[at + 1],
            (node->process_count - at) * sizeof *node->processes);
    process_destroy(process);
    return NULL;
}

/* A new probe describes again the processes that the last one saw. They keep their past. */
static struct process *recall_process(struct node *node, int pid, int64_t start)
{
    for (size_t i = position_of(node, pid);
         !node->is_sampling && i < node->process_count && node->processes[i]->pid == pid; i++) {
        if (node->processes[i]->start == start) {
            node->processes[i]->gone = false;
            return node->processes[i];
        }
    }
    return NULL;
}

int node_apply_process(struct node *node, const struct message *message, struct error *err)
{
    struct process *process = node_process(node, message->pid);
    if (message->type == MESSAGE_PROCESS) {
        if (node->process_count >= MAX_PROCESSES)
            return error_set(err, "the probe reports over %d processes", MAX_PROCESSES);
        if (process && process->start != message->process.start)
            process = end_process(node, process);
        if (!process)
            process = recall_process(node, message->pid, message->process.start);
        if (!process)
            process = node_add_process(node, message->pid);
        process_set_facts(process, &message->process);
        node->processes_changed = true;
    } else if (process && message->type == MESSAGE_THREADS) {
        if (!process->thread_count || !message->threads.count)
            node->processes_changed = true;
        node->masks_changed = true;
        process_set_threads(process, &message->threads);
    } else if (process && message->type == MESSAGE_MEMORY) {
        process_set_memory(process, &message->memory);
    } else if (process) {
        if (message->ticks > 0)
            process_count_ticks(process, message->ticks);
        end_process(node, process);
    }
    return 0;
}

void node_forget_processes(struct node *node)
{
    for (size_t i = 0; i < node->process_count; i++)
        node->processes[i]->gone = true;
    node->processes_changed = true;
}

void node_clear_ranks(struct node *node)
{
    for (size_t i = 0; i < node->rank_count; i++) {
        node->ranks[i].job->references--;
        mask_release(node->ranks[i].cpus);
    }
    for (size_t i = 0; i < node->process_count; i++)
        node->processes[i]->rank = -1;
    free(node->ranks);
    free(node->jobs);
    node->ranks = NULL;
    node->jobs = NULL;
    node->rank_count = node->job_count = 0;
}

void node_list_jobs(struct node *node)
{
    for (size_t i = 0; i < node->rank_count; i++) {
        const struct rank *rank = &node->ranks[i];
        if (!i || rank->job != rank[-1].job)
            *ARRAY_PUSH(node->jobs, node->job_count) =
                (struct node_job){ rank->job, i, .size = -1 };
        struct node_job *own = &node->jobs[node->job_count - 1];
        own->count++;
        own->size = rank->size > own->size ? rank->size : own->size;
    }
}

/* The kernel adds an ended process's time to the parent that waits for it, and so on upwards. */
static void pass_up_counted_ticks(struct node *node, const struct process *ended)
{
    int64_t ticks = ended->counted_ticks;
    for (int depth = 0; ticks && depth < MAX_DEPTH; depth++) {
        const size_t at = position_of(node, ended->parent);
        if (at == node->process_count || node->processes[at]->pid != ended->parent)
            return;
        struct process *parent = node->processes[at];
        if (!parent->gone) {
            process_count_ticks(parent, ticks);
            ticks = 0;
        }
        ended = parent;
    }
}

static void drop_gone(struct node *node)
{
    size_t kept = 0;
    node_clear_ranks(node);
    for (size_t i = 0; i < node->process_count; i++)
        if (node->processes[i]->gone)
            pass_up_counted_ticks(node, node->processes[i]);
    for (size_t i = 0; i < node->process_count; i++) {
        if (node->processes[i]->gone)
            process_destroy(node->processes[i]);
        else
            node->processes[kept++] = node->processes[i];
    }
    node->process_count = kept;
}

static void apply_loads(struct node *node, const struct message_sample *sample)
{
    hwloc_bitmap_t online = cpus_parse(sample->online);
    const int count = hwloc_bitmap_last(online) + 1;
    if (count != node->load_count)
        node->loads = alloc_resize(node->loads, (size_t)count, sizeof *node->loads);
    node->load_count = count;
    const int64_t *row = sample->pus.values;
    for (int pu = 0; pu < count; pu++) {
        const bool listed = hwloc_bitmap_isset(online, (unsigned)pu);
        int64_t total = 0, signs = 0;
        for (int column = 0; listed && column < PU_COLUMNS; column++) {
            total += row[column];
            signs |= row[column];
        }
        const bool known = sample->ms && total > 0 && signs >= 0;
        int shift = 0;
        while (total >> shift > UINT16_MAX)
            shift++;
        for (int column = 0; column < PU_COLUMNS; column++)
            node->loads[pu].ticks[column] = known ? (uint16_t)(row[column] >> shift) : 0;
        row += listed ? PU_COLUMNS : 0;
    }
    hwloc_bitmap_free(online);
}

static void apply_figures(struct node *node, const struct message_sample *sample)
{
    const int64_t *row = sample->node.values;
    const float seconds = sample->ms ? (float)sample->ms / 1000 : NAN;
    node->uptime = row[NODE_UPTIME];
    node->memory = row[NODE_MEMORY] < 0 ? -1 : row[NODE_MEMORY] * 1024;
    node->available = row[NODE_AVAILABLE] < 0 ? -1 : row[NODE_AVAILABLE] * 1024;
    for (int i = 0; i < 3; i++)
        node->load_average[i] = row[NODE_LOAD + i] < 0 ? NAN : (float)row[NODE_LOAD + i] / 100;
    for (enum traffic kind = 0; kind < TRAFFIC_KINDS; kind++) {
        const int64_t moved = row[NODE_TRAFFIC + kind];
        const float unit = kind <= IB_OUT ? 4 : 1; /* InfiniBand counts words */
        node->traffic[kind] = moved < 0 ? NAN : (float)moved * unit / seconds;
    }
    node->probe_cost = sample->cost < 0 ? NAN : (float)sample->cost / 10000 / seconds;
    node->interval_ms = sample->ms;
    if (sample->ms)
        node->samples++;
}

static void apply_states(struct node *node, const struct message_sample *sample)
{
    for (size_t i = 0; i < sample->blocked.count; i++) {
        struct process *process = node_process(node, sample->blocked.values[i]);
        if (process)
            process->is_blocked = true;
    }
    if (node->unsampled || sample->unsampled)
        alloc_replace(&node->unsampled, sample->unsampled);
}

static void apply_usage(struct node *node, const struct message_sample *sample)
{
    for (size_t i = 0; i < sample->rss.count; i++) {
        const int64_t *row = sample->rss.values + i * 2;
        struct process *process = node_process(node, row[0]);
        if (process)
            process_apply_rss(process, row[1], sample->ms);
    }
    for (size_t i = 0; i < sample->usage.count; i++) {
        const int64_t *row = sample->usage.values + i * USAGE_COLUMNS;
        struct process *process = node_process(node, row[USAGE_PID]);
        if (process)
            process_apply_usage(process, row);
    }
}

static void apply_clock(struct node *node, const struct message_sample *sample)
{
    enum { MEMORY_MS = 10000 };
    const double kept =
        sample->clock.count || !sample->ms ? exp(-(double)sample->ms / MEMORY_MS) : 0;
    node->clock.sum *= kept;
    node->clock.count *= kept;
    for (size_t i = 0; i < sample->clock.count; i++) {
        if (sample->clock.values[i] > 0) {
            node->clock.sum += (double)sample->clock.values[i] / 1000;
            node->clock.count++;
        }
    }
}

double node_clock(const struct node *node)
{
    return node->clock.count > 0 ? node->clock.sum / node->clock.count : NAN;
}

int node_apply_sample(struct node *node, const struct message_sample *sample, struct error *err)
{
    if (readings_apply(&node->readings, &sample->metrics, err) < 0)
        return -1;
    if (node->processes_changed)
        drop_gone(node);
    /* After a pause, the time of the children that ended has come and gone unseen. */
    const bool missed_samples =
        (sample->node.values[NODE_UPTIME] - node->uptime) * (1000 / TICKS_PER_SECOND) >
        2 * sample->ms;
    for (size_t i = 0; missed_samples && i < node->process_count; i++)
        node->processes[i]->counted_ticks = 0;
    apply_loads(node, sample);
    apply_figures(node, sample);
    node->busy = node->topo ? node_cores_busy(node, 0, node->topo->core_count) : NAN;
    const float growth_kept = process_growth_kept(sample->ms);
    for (size_t i = 0; i < node->process_count; i++)
        process_begin_sample(node->processes[i], growth_kept);
    for (size_t i = 0, near = 0, thread = 0; i < sample->threads.count; i++) {
        const int64_t *row = sample->threads.values + i * ROW_COLUMNS;
        struct process *process = node_process_near(node, row[ROW_PID], &near);
        if (process)
            process_apply_row(process, row, sample->ms, &thread);
    }
    for (size_t i = 0; i < sample->unlisted.count; i++) {
        const int64_t *row = sample->unlisted.values + i * UNLISTED_COLUMNS;
        struct process *process = node_process(node, row[UNLISTED_PID]);
        if (process)
            process_apply_unlisted(process, row, sample->ms, node->load_count);
    }
    apply_states(node, sample);
    apply_usage(node, sample);
    apply_clock(node, sample);
    for (size_t i = 0; i < node->process_count; i++) {
        const bool had_worked = node->processes[i]->has_worked;
        if (process_end_sample(node->processes[i]))
            node->masks_changed = true;
        if (node->has_tasks && node->processes[i]->has_worked != had_worked)
            node->processes_changed = true;
    }
    return 0;
}

bool node_follow(struct node *node, struct node *leader)
{
    if (node == leader || node->leader || node->first_follower || leader->leader)
        return false;
    node->leader = leader;
    node->next_follower = leader->first_follower;
    leader->first_follower = node;
    return true;
}

void node_unfollow(struct node *node)
{
    if (!node->leader)
        return;
    struct node **link = &node->leader->first_follower;
    while (*link != node)
        link = &(*link)->next_follower;
    *link = node->next_follower;
    node->leader = node->next_follower = NULL;
}

void node_release_followers(struct node *node)
{
    while (node->first_follower)
        node_unfollow(node->first_follower);
}

void node_set_topo(struct node *node, const struct topo *topo)
{
    node->topo = topo;
    node->busy = node_cores_busy(node, 0, topo->core_count);
    node->masks_changed = true;
    node->binding_generation++;
    LOCAL_BITMAP(online);
    for (size_t i = 0; i < node->rank_count; i++) { /* they may not be found again for a while */
        hwloc_bitmap_and(online, node->ranks[i].cpus, topo->pus);
        mask_replace(&node->ranks[i].cpus, online);
    }
    free(node->core_history);
    node->core_history = NULL;
}

bool node_has_data(const struct node *node)
{
    return node->state == NODE_UP || node->state == NODE_STALE;
}

bool node_has_figures(const struct node *node)
{
    return node->state == NODE_UP && node->is_sampling && node->interval_ms;
}

/* NAN if no tick is known. */
static float percent_per_tick(const struct load *load)
{
    int total = 0;
    for (int column = 0; column < PU_COLUMNS; column++)
        total += load->ticks[column];
    return total ? 100 / (float)total : NAN;
}

float node_pu_share(const struct node *node, int pu, int column)
{
    if (pu < 0 || pu >= node->load_count)
        return NAN;
    return (float)node->loads[pu].ticks[column] * percent_per_tick(&node->loads[pu]);
}

float node_pu_busy(const struct node *node, int pu)
{
    if (pu < 0 || pu >= node->load_count)
        return NAN;
    const struct load *load = &node->loads[pu];
    const float scale = percent_per_tick(load);
    return (float)load->ticks[PU_USER] * scale + (float)load->ticks[PU_SYSTEM] * scale;
}

float node_core_busy(const struct node *node, int core)
{
    const struct topo *topo = node->topo;
    float most = NAN;
    for (int i = topo->core_start[core]; i < topo->core_start[core + 1]; i++) {
        const float busy = node_pu_busy(node, topo->pu_order[i]);
        most = isnan(most) || busy > most ? busy : most;
    }
    return most;
}

float node_cores_busy(const struct node *node, int first, int count)
{
    float sum = 0;
    int known = 0;
    for (int core = first; core < first + count; core++) {
        const float busy = node_core_busy(node, core);
        if (isnan(busy))
            continue;
        sum += busy;
        known++;
    }
    return known ? sum / (float)known : NAN;
}

void node_clear(struct node *node)
{
    node_unfollow(node);
    node_release_followers(node);
    node_clear_ranks(node);
    for (size_t i = 0; i < node->process_count; i++)
        process_destroy(node->processes[i]);
    for (size_t i = 0; i < node->located_count; i++) {
        free(node->located[i].name);
        free(node->located[i].file);
    }
    void *const owned[] = {
        node->error,        node->transport,    node->probe,     node->identity,
        node->fingerprint,  node->located,      node->loads,     node->history,
        node->core_history, node->rank_history, node->processes, node->unsampled
    };
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
    system_info_clear(&node->system);
    readings_clear(&node->readings);
    devices_clear(&node->devices);
    device_use_clear(&node->device_use);
    memory_limits_clear(&node->limits);
    oom_kills_clear(&node->oom);
    *node = (struct node){
        .name = node->name,
        .slots = node->slots,
        .binding_generation = node->binding_generation + 1,
        .busy = NAN,
        .uptime = -1,
        .memory = -1,
        .available = -1,
        .load_average = { NAN, NAN, NAN },
        .traffic = { NAN, NAN, NAN, NAN },
        .probe_cost = NAN,
    };
}

const char *node_down_reason(const struct node *node)
{
    if (node->error)
        return node->error;
    return node->state == NODE_STALE ? "no sample has come" : "it has not answered";
}
