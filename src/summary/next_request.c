/* The advice that comes of a whole run. */
#include "summary/next_request.h"

#include "facts/ending_text.h"
#include "util/alloc.h"

#define MARGIN 1.25
#define MIB 1048576.0
#define MOST_OF_NODE 0.9 /* a scheduler keeps some of a node's memory back */

enum { MIN_INTERVALS = 4, MAX_WAITING_PERCENT = 20, TIME_STEP = 300 };

/* A hang that the job has come out of was none. */
static struct label fault_of(const struct summary *summary, const struct cluster *cluster)
{
    EACH_POINTER (struct episode, episode, summary->episodes, summary->episode_count)
        if (episode->worst->check->fault &&
            (episode->worst->check->is_event ||
             episode->last + 2 * (int64_t)cluster->interval_ms >= summary->whole.end))
            return text_label("%s", episode->worst->check->fault);
    if (cluster->command_failed)
        return text_label("the command failed");
    if (cluster->command_end.was_told_to_end)
        return text_label("the command was told to end");
    return cluster->ending.cause ? text_label("the job did not run to its end")
                                 : ending_failed_step(cluster);
}

static struct label gap_of(const struct summary *summary, const struct cluster *cluster)
{
    const struct label gap = coverage_first_gap(&summary->coverage);
    if (*gap.text)
        return gap;
    if (!summary_saw_whole_run(summary, cluster))
        return text_label("the run was not watched from start to end");
    if (!cluster->info->command.node)
        return text_label("only 'ranktop run' sees whether a job ends well");
    if (cluster->info->batch_job_is_part)
        return text_label("the job has further nodes");
    return text_label("%s", summary->whole.intervals ? "" : "nothing of the job was measured");
}

static void ask(struct next_request *request, enum resource resource, double amount,
                struct promise promise, const struct grounds *grounds)
{
    promise.kind = PROMISE_LESS;
    const struct gate_answer answer = gate_judge(&promise, grounds);
    request->amounts[resource] = answer.result == GATE_PASSED ? amount : 0;
    request->withheld[resource] = answer.reason;
}

static struct promise exceeding(const char *limit)
{
    return (struct promise){ .limit = text_label("%s", limit), .exceeds_limit = true };
}

/* Upwards, to a number that one would type. */
static double round_memory(double bytes)
{
    const double step = bytes < 4096 * MIB ? 100 * MIB : 1024 * MIB;
    return ceil(bytes / step) * step;
}

/* What the run had is enough, and is sure to be granted again. */
static void ask_for_memory(struct next_request *request, const struct summary *summary,
                           const struct cluster *cluster, const struct grounds *grounds)
{
    const struct memory_peak *memory = &summary->memory;
    const double granted = (double)cluster->info->batch_job_memory;
    double bytes = round_memory(memory->need * MARGIN);
    struct promise promise = { .doubt = text_label("%s", memory->why_unknown ? memory->why_unknown
                                                                             : "") };
    if (memory->need > memory->least_limit + MIB)
        promise = exceeding("its nodes have different amounts");
    else if (granted >= memory->need || !memory->neediest.is_of_node)
        bytes = fmin(
            bytes,
            floor(fmin(granted >= memory->need ? granted : NAN, memory->least_limit) / MIB) * MIB);
    else if (bytes > MOST_OF_NODE * memory->neediest.limit)
        promise = exceeding("the job needs nearly all of a node's memory");
    ask(request, MEMORY, bytes, promise, grounds);
}

static bool has_warning_of_placement(const struct summary *summary, bool *has_remedy)
{
    bool any = false;
    EACH_POINTER (struct episode, episode, summary->episodes, summary->episode_count) {
        any = any || episode->worst->check->explains_waiting ||
              episode->worst->check->is_last_resort ||
              episode->worst->check->remedy == REMEDY_OF_PLACEMENT;
        *has_remedy = *has_remedy || (episode->worst->check->remedy == REMEDY_OF_PLACEMENT &&
                                      remedy_is_change(&episode->worst->remedy));
    }
    return any;
}

/* Why fewer cores than the run had might be slower, or short of memory; or "". */
static const char *doubt_of_fewer_cores(const struct next_request *request,
                                        const struct summary *summary, bool is_even,
                                        bool gives_up_nodes)
{
    const struct core_use *use = &summary->cores;
    if (*summary->coverage.gaps[GAP_START].text)
        return summary->coverage.gaps[GAP_START].text;
    if (summary->whole.intervals < MIN_INTERVALS)
        return "the run was too short to show how many it needs";
    if (100 * use->waiting > MAX_WAITING_PERCENT * use->measured)
        return "the job often waited, for its own processes, I/O or a timer; 'ranktop where' shows";
    if (100 * use->with_idle > MAX_WAITING_PERCENT * use->measured)
        return "some of its processes were idle, and may be stages of a pipeline";
    if (summary->coverage.missed_launch || (gives_up_nodes && summary->memory.has_several))
        return "a brief launch, which was not seen, may need them";
    if (use->is_spread)
        return "the ranks are spread out, which may be for the sake of memory";
    if (!is_even)
        return "its nodes need different numbers of cores";
    return request->amounts[MEMORY]
               ? ""
               : "fewer cores may come with less memory, and its need is unknown";
}

static void ask_for_cores(struct next_request *request, const struct summary *summary,
                          const struct cluster *cluster, const struct grounds *grounds)
{
    struct {
        long cores, threads, nodes;
    } had = { 0 }, wanted = { 0 };
    bool is_even = true;
    for (size_t i = 0; summary->cores.nodes && i < cluster->count; i++) {
        const struct node_cores *node = &summary->cores.nodes[i];
        is_even = is_even &&
                  (!node->wanted || !wanted.nodes || node->wanted * wanted.nodes == wanted.cores);
        had.cores += node->allocated;
        had.threads += (long)node->allocated * node->smt;
        had.nodes += node->allocated > 0;
        wanted.cores += node->wanted;
        wanted.threads += (long)node->wanted * node->smt;
        wanted.nodes += node->wanted > 0;
    }
    if (has_warning_of_placement(summary, &request->comes_after_fix))
        wanted = had;
    request->keeps_cores = wanted.cores == had.cores;
    const struct promise promise = {
        .doubt =
            text_label("%s", request->keeps_cores ? ""
                                                  : doubt_of_fewer_cores(request, summary, is_even,
                                                                         wanted.nodes < had.nodes))
    };
    ask(request, CORES, (double)wanted.cores, promise, grounds);
    request->nodes = request->amounts[CORES] ? wanted.nodes : 0;
    request->hardware_threads = request->amounts[CORES] ? wanted.threads : 0;
}

/* The run has fitted into its limit, and a longer one may be refused. */
static void ask_for_time(struct next_request *request, const struct summary *summary,
                         const struct cluster *cluster, const struct grounds *grounds)
{
    const long limit = cluster->info->details.limit / 60 * 60;
    const double run = summary_run_seconds(summary, cluster),
                 seconds = ceil(run * MARGIN / TIME_STEP + 0.001) * TIME_STEP;
    if (cluster->info->batch_job)
        ask(request, SECONDS, limit ? fmin(seconds, (double)limit) : seconds,
            limit && run > (double)limit ? exceeding("the run took longer than its limit")
                                         : (struct promise){ 0 },
            grounds);
}

/* The first kill for memory of a job that the summary is about, or NULL. */
static const struct oom_kill *first_kill(const struct summary *summary,
                                         const struct cluster *cluster)
{
    EACH_NODE (node, cluster) {
        for (size_t i = 0; i < node->sample.oom.count; i++) {
            AUTO_FREE char *key = job_key(node->sample.oom.items[i].job);
            const bool is_ours = map_get(&summary->job_by_key, key);
            if (is_ours)
                return &node->sample.oom.items[i];
        }
    }
    return NULL;
}

/* To ask for more needs no whole run, but helps only if the limit was the job's own. */
static void ask_for_more_memory(struct next_request *request, const struct summary *summary,
                                const struct oom_kill *kill)
{
    const struct promise promise =
        kill->is_of_node ? exceeding("the node has no more")
        : kill->limit < summary->memory.least_limit
            ? exceeding("the limit was that of a step, which srun --mem sets")
            : (struct promise){ 0 };
    const struct gate_answer answer = gate_judge(&promise, &(struct grounds){ 0 });
    request->needs_more_memory = true;
    request->amounts[MEMORY] = answer.result == GATE_PASSED ? kill->limit : 0;
    request->withheld[MEMORY] = answer.reason;
}

struct next_request next_request_of(const struct summary *summary, const struct cluster *cluster)
{
    struct grounds grounds = { gap_of(summary, cluster), fault_of(summary, cluster), .working = 0 };
    struct next_request request = { .needs_more_memory =
                                        *grounds.gap.text && summary_ended_growing(summary) };
    if (*grounds.fault.text) /* the fault says more */
        grounds.gap = (struct label){ "" };
    ask_for_memory(&request, summary, cluster, &grounds);
    ask_for_cores(&request, summary, cluster, &grounds);
    ask_for_time(&request, summary, cluster, &grounds);
    const struct oom_kill *kill = first_kill(summary, cluster);
    if (kill)
        ask_for_more_memory(&request, summary, kill);
    return request;
}

struct gate_answer next_request_judge_fix(const struct summary *summary,
                                          const struct cluster *cluster,
                                          const struct episode *episode)
{
    const struct job_summary *job =
        episode->job_key ? map_get(&summary->job_by_key, episode->job_key) : NULL;
    const struct grounds grounds = { .fault = fault_of(summary, cluster),
                                     .working = job ? job->most_working : 0 };
    return episode->worst->advice.answer.result == GATE_PASSED
               ? gate_judge(&episode->worst->advice.promise, &grounds)
               : episode->worst->advice.answer;
}
