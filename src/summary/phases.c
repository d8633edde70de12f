/* Cuts a run where its busiest program changes, and merges what is too brief to tell of. */
#include "summary/phases.h"

#include <stdlib.h>
#include <string.h>

#include "model/activity.h"
#include "util/alloc.h"
#include "util/buffer.h"
#include "util/numbers.h"

enum { BRIEF_ONE_IN = 25, MAIN_PERCENT = 75, MOST_CHARGED = 2 };
#define SHORT_COMMANDS "short commands"

static int64_t length_of(const struct phase *phase)
{
    return phase->to - phase->from;
}

static int longest_first(const void *left, const void *right)
{
    const struct phase_program *a = left, *b = right;
    return a->ms != b->ms ? COMPARE(b->ms, a->ms) : strcmp(a->command.text, b->command.text);
}

static void add_program(struct phase *phase, const struct phase_program *added)
{
    struct phase_program *at = phase->programs, *last = at + PROGRAMS_OF_PHASE - 1;
    while (at < last && at->ms && strcmp(at->command.text, added->command.text) != 0)
        at++;
    if (strcmp(at->command.text, added->command.text) == 0)
        at->ms += added->ms;
    else if (added->ms > at->ms)
        *at = *added;
    qsort(phase->programs, PROGRAMS_OF_PHASE, sizeof *at, longest_first);
}

/* `next` follows it. */
static void absorb(struct phase *phase, const struct phase *next)
{
    phase->to = next->to;
    account_add(&phase->account, 1, &next->account);
    for (enum loss loss = 0; loss < LOSS_COUNT; loss++)
        phase->losses.losses[loss] += next->losses.losses[loss];
    for (size_t i = 0; i < PROGRAMS_OF_PHASE && next->programs[i].ms; i++)
        add_program(phase, &next->programs[i]);
}

static void join_with_next(struct phases *phases, size_t at)
{
    absorb(&phases->items[at], &phases->items[at + 1]);
    memmove(&phases->items[at + 1], &phases->items[at + 2],
            (--phases->count - at - 1) * sizeof *phases->items);
}

static bool has_one_program(const struct phase *phase)
{
    return 100 * phase->programs->ms >= MAIN_PERCENT * length_of(phase);
}

static bool has_program(const struct phase *phase, const char *command)
{
    for (size_t i = 0; i < PROGRAMS_OF_PHASE; i++)
        if (phase->programs[i].ms && strcmp(phase->programs[i].command.text, command) == 0)
            return true;
    return false;
}

/* Programs that take turns are one phase. */
static bool are_alike(const struct phase *a, const struct phase *b)
{
    if (!has_one_program(a) && !has_one_program(b))
        return true;
    return strcmp(a->programs->command.text, b->programs->command.text) == 0 ||
           (!has_one_program(a) && length_of(b) < length_of(a) &&
            has_program(a, b->programs->command.text)) ||
           (!has_one_program(b) && length_of(a) < length_of(b) &&
            has_program(b, a->programs->command.text));
}

static size_t briefest(const struct phases *phases)
{
    size_t best = 0;
    for (size_t i = 1; i < phases->count; i++)
        best = length_of(&phases->items[i]) < length_of(&phases->items[best]) ? i : best;
    return best;
}

/* A phase goes to the briefer of its neighbours. */
static void dissolve(struct phases *phases, size_t at)
{
    const struct phase *items = phases->items;
    join_with_next(phases, at && (at + 1 == phases->count ||
                                  length_of(&items[at - 1]) <= length_of(&items[at + 1]))
                               ? at - 1
                               : at);
    for (size_t i = phases->count - 1; i-- > 0;)
        if (are_alike(&items[i], &items[i + 1]))
            join_with_next(phases, i);
}

/* A launch counts as its ranks' program. Work of no process that was seen is that of brief ones. */
static struct label busiest_program(const struct cluster *cluster,
                                    const struct placement *placement, float running)
{
    const struct rank *best = placement_rank(cluster, placement->ranks[0]);
    for (size_t i = 1; placement->job->is_tasks && i < placement->rank_count; i++) {
        const struct rank *rank = placement_rank(cluster, placement->ranks[i]);
        const bool is_shell = rank->process->program->is_shell,
                   was_shell = best->process->program->is_shell;
        if (fmaxf(rank->run, best->run) >= IDLE_BELOW ? rank->run > best->run || isnan(best->run)
                                                      : was_shell >= is_shell)
            best = rank;
    }
    const bool is_unseen = best->process->ended_children > best->process->run ||
                           less_or_unknown(best->run, IDLE_BELOW);
    return text_label("%s", placement->job->is_tasks && 100 * running >= BUSY_FROM && is_unseen &&
                                    best->process->program->is_shell
                                ? SHORT_COMMANDS
                                : best->process->program->command);
}

void phases_add(struct phases *phases, const struct analysis *analysis)
{
    const struct cluster *cluster = analysis->cluster;
    struct phase now = { phases->count ? phases->items[phases->count - 1].to : 0,
                         .to = cluster->now };
    float most = -1;
    for (size_t j = 0; j < analysis->placements.job_count; j++) {
        const struct placement *placement = &analysis->placements.jobs[j];
        const struct job_account *account = &analysis->accounts.jobs[j];
        if (!placement_is_watched(placement, cluster))
            continue;
        const float running = account_running(&account->last);
        run_account_add(&now.account, &now.losses, account, (double)cluster->interval_ms / 1000);
        if (running > most)
            now.programs->command = busiest_program(cluster, placement, running);
        most = fmaxf(most, running);
    }
    now.programs->ms = length_of(&now);
    if (most < 0 && !phases->count)
        return;
    struct phase *last = phases->count ? &phases->items[phases->count - 1] : NULL;
    if (last && most < 0) { /* between two programs, or after the last */
        last->programs->ms += length_of(&now);
        last->to = now.to;
    } else if (last && strcmp(last->programs->command.text, now.programs->command.text) == 0) {
        absorb(last, &now);
    } else {
        if (phases->count == MOST_OPEN_PHASES)
            dissolve(phases, briefest(phases));
        phases->items[phases->count++] = now;
    }
}

/* A single interval between two programs is mostly the one's end and the other's start. */
void phases_finish(struct phases *phases, int64_t end, int interval_ms)
{
    const double least = fmax((double)end / BRIEF_ONE_IN, 1.5 * interval_ms);
    if (phases->count && end > phases->items[phases->count - 1].from)
        phases->items[phases->count - 1].to = end;
    while (phases->count > MOST_PHASES ||
           (phases->count > 1 && (double)length_of(&phases->items[briefest(phases)]) < least))
        dissolve(phases, briefest(phases));
}

unsigned phases_charged_with(const struct phases *phases, loss_set losses)
{
    double own[MOST_PHASES] = { 0 }, all = 0, named = 0;
    unsigned chosen = 0;
    for (size_t i = 0; i < phases->count; i++) {
        for (enum loss loss = 0; loss < LOSS_COUNT; loss++)
            own[i] += losses >> loss & 1 ? phases->items[i].losses.losses[loss] : 0;
        all += own[i];
    }
    for (size_t count = 1; all > 0 && count <= MOST_CHARGED && count < phases->count; count++) {
        size_t worst = 0;
        for (size_t i = 1; i < phases->count; i++)
            worst = own[i] > own[worst] ? i : worst;
        chosen |= 1U << worst;
        named += own[worst];
        own[worst] = 0;
        if (100 * named >= MAIN_PERCENT * all)
            return chosen;
    }
    return 0;
}

struct label phases_text(const struct phases *phases, unsigned chosen)
{
    AUTO_CLEAR(buffer_clear) struct buffer text = { 0 };
    for (size_t i = 0; i < phases->count; i++)
        if (chosen >> i & 1)
            buffer_append(&text, " and ", "phase %zu (%.40s)", i + 1,
                          phase_name(&phases->items[i]).text);
    return text_label("%s", text.len ? text.data : "");
}

struct label phase_name(const struct phase *phase)
{
    const struct phase_program *programs = phase->programs;
    if (has_one_program(phase) || !programs[1].ms)
        return programs->command;
    return text_label(programs[2].ms ? "%.30s, %.30s and others" : "%.30s and %.30s",
                      programs[0].command.text, programs[1].command.text);
}
