/* Who waits, for what, and where in the code. */
#include "facts/waiting.h"

#include <math.h>
#include <string.h>

#include "facts/helpers.h"
#include "model/activity.h"
#include "stacks/stack_text.h"

bool has_loss(const struct check_input *input, enum loss loss)
{
    return !input->account->is_still && !input->account->gets_no_note &&
           losses_weight(input->account->losses, 1U << loss) >= NOTED_LOSS;
}

struct fact *facts_add_waiters(const struct check_input *input, struct facts *facts,
                               enum account_part part)
{
    const struct extreme *most = &input->account->survey.most[part];
    struct fact *fact = facts_add(facts);
    EACH_PART (on_node, input->placement) {
        const struct rank *ranks = placement_ranks(input->cluster, on_node);
        for (size_t i = 0; most->value > 0 && i < on_node->placement.count; i++) {
            activity_prefetch(&ranks[i], ranks + on_node->placement.count);
            const float ms = activity_of(&ranks[i])->ms;
            if (ms > 0 && 2 * activity_recent_part(&ranks[i], part) >= most->value * ms) {
                fact_add_rank(fact, &ranks[i]);
                index_list_add(&fact->nodes, on_node->node);
            }
        }
    }
    if (!fact->nodes.count) {
        fact_add_placement(fact, input->placement);
        return fact;
    }
    const struct account account = activity_account(placement_rank(input->cluster, most->rank));
    fact->value = account_percent(&account, part);
    return fact;
}

bool waits_for_files_on(const struct node *node)
{
    EACH_RANK (rank, node)
        if (100 * activity_recent_part(rank, ACCOUNT_FILE) > NOTED_LOSS * activity_of(rank)->ms)
            return true;
    return false;
}

const char *obstacle_to_waits(const struct cluster *cluster, const struct node *node)
{
    (void)cluster;
    return node_can(node, CAN_READ_WAITS) ? NULL : "the probe does not tell what threads wait for";
}

/* A wait whose other party is known says more, and a full pipe more than an empty one. */
static float interest_of(const struct waiter *waiter, const struct thread *thread)
{
    static const float by_kind[WAIT_KINDS] = {
        [WAIT_FILE] = 6,      [WAIT_PIPE_WRITE] = 5, [WAIT_GPU] = 4,
        [WAIT_PIPE_READ] = 3, [WAIT_NETWORK] = 3,    [WAIT_LOCK] = 2,
        [WAIT_TIMER] = 2,     [WAIT_OTHER] = 1,      [WAIT_CHILD] = 0.5F
    };
    const bool matters = thread == waiter->process->threads || thread->active >= 1 ||
                         waiter->kind == WAIT_FILE || waiter->kind == WAIT_PIPE_WRITE;
    return matters ? (by_kind[waiter->kind] + (waiter->party ? 3 : 0)) *
                         thread_wait_part(thread, waiter->kind) * (1 + thread_blocked(thread))
                   : 0;
}

static void consider(struct waiter *best, float *most, const struct process *process,
                     enum account_part part)
{
    struct waiter waiter = *best;
    waiter.process = process;
    for (waiter.kind = 0; waiter.kind < WAIT_KINDS; waiter.kind++) {
        if (part != ACCOUNT_PARTS && account_part_of_wait[waiter.kind] != part)
            continue;
        waiter.party = wait_parties_find(&process_details(process)->parties, waiter.kind);
        EACH_ITEM (struct thread, thread, process->threads, process->thread_count) {
            /* What it waited for a moment ago will do for a part that is asked for. */
            const float interest =
                interest_of(&waiter, thread) + (waiter.party && part != ACCOUNT_PARTS ? 1 : 0);
            if (interest > *most) {
                *most = interest;
                *best = waiter;
            }
        }
    }
}

struct waiter waiter_in(const struct cluster *cluster, struct rank_ref ref, enum account_part part)
{
    const struct rank *rank = placement_rank(cluster, ref);
    struct waiter best = { &cluster->nodes[ref.node], rank, rank->process, WAIT_OTHER, NULL };
    float most = 0;
    for (enum wait_kind kind = WAIT_KINDS; kind-- > 0;)
        best.kind = account_part_of_wait[kind] == part ? kind : best.kind;
    consider(&best, &most, rank->process, part);
    for (size_t i = 0; activity_of(rank)->has_children && i < best.node->processes.count; i++)
        if (best.node->processes.items[i]->rank == rank->process->rank)
            consider(&best, &most, best.node->processes.items[i], part);
    return best;
}

struct waiter waiter_of_job(const struct check_input *input, enum account_part part)
{
    const struct extreme *most = &input->account->survey.most[part];
    return waiter_in(input->cluster, most->value > 0 ? most->rank : input->placement->ranks[0],
                     part);
}

char *waiter_text(const struct waiter *waiter)
{
    static const char *const plain[WAIT_KINDS] = { [WAIT_FILE] = "a file system",
                                                   [WAIT_PIPE_READ] = "input from a pipe",
                                                   [WAIT_PIPE_WRITE] = "room in a pipe",
                                                   [WAIT_NETWORK] = "the network",
                                                   [WAIT_LOCK] = "a lock",
                                                   [WAIT_GPU] = "a GPU",
                                                   [WAIT_TIMER] = "a timer",
                                                   [WAIT_CHILD] = "a child process",
                                                   [WAIT_OTHER] =
                                                       "something that ranktop cannot name" };
    const struct wait_party *party = waiter->party;
    struct buffer text = { 0 };
    if (!party || !*party->file)
        buffer_printf(&text, "%s", plain[waiter->kind]);
    else if (waiter->kind == WAIT_FILE)
        buffer_printf(&text, "%s%s%s%s", party->call, *party->call ? " of " : "",
                      party->is_folder ? "many files in " : "", party->file);
    else
        buffer_printf(&text, "%s %s",
                      waiter->kind == WAIT_NETWORK     ? "the connection to"
                      : waiter->kind == WAIT_LOCK      ? "the lock on"
                      : waiter->kind == WAIT_PIPE_READ ? "input from the FIFO"
                                                       : "room in the FIFO",
                      party->file);
    if (party && party->other)
        buffer_printf(&text, " that %s (pid %d) %s", party->other_name, party->other,
                      waiter->kind == WAIT_LOCK        ? "holds"
                      : waiter->kind == WAIT_PIPE_READ ? "writes"
                                                       : "reads");
    return buffer_take(&text);
}

char *waiter_name(const struct waiter *waiter)
{
    if (waiter->rank->job->is_tasks || waiter->process != waiter->rank->process)
        return alloc_printf("%s (pid %d) on %s", waiter->process->program->command,
                            waiter->process->pid, waiter->node->name);
    return alloc_printf("%s on %s", rank_text(waiter->rank).text, waiter->node->name);
}

struct label percent_of_time(double percent)
{
    return isnan(percent) ? text_label("%s", "") : text_label("%.0f%% of its time ", percent);
}

bool stack_is_blocked(const struct stack *stack)
{
    return *stack->call;
}

bool stack_is_running(const struct stack *stack)
{
    return !*stack->call;
}

char *place_text(const struct process *process, bool (*fits)(const struct stack *stack))
{
    const struct stack *stack = stacks_most(&process_details(process)->stacks, fits);
    AUTO_FREE char *calls = stack ? stack_brief(stack, false) : NULL;
    return calls ? alloc_printf(", in %s", calls) : alloc_string("");
}
