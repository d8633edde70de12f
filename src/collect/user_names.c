/* Looks up the names of users, one at a time and each in a thread of its own. */
#include "collect/user_names.h"

#include <inttypes.h>
#include <pwd.h>
#include <stdlib.h>

#include "protocol/event.h"
#include "util/alloc.h"
#include "util/map.h"
#include "util/text.h"
#include "util/worker.h"

struct user_names {
    struct loop *loop;
    void (*found)(void *context, const char *text);
    void *context;
    struct map asked;
    uid_t *queue;
    size_t count, done;
    struct worker worker;
    /* The worker owns these while `done` is below `count`. */
    uid_t uid;
    struct label answer;
};

struct user_names *user_names_create(struct loop *loop,
                                     void (*found)(void *context, const char *text), void *context)
{
    struct user_names *names = alloc_zeroed(1, sizeof *names);
    *names = (struct user_names){ .loop = loop, .found = found, .context = context };
    return names;
}

static void look_up(void *context)
{
    struct user_names *names = context;
    struct passwd entry, *user = NULL;
    char texts[16384];
    getpwuid_r(names->uid, &entry, texts, sizeof texts, &user);
    const struct label number = text_label("%u", names->uid);
    names->answer = text_label("%s %s", number.text, user ? user->pw_name : number.text);
}

static void on_answer(void *context);

static void start_next(struct user_names *names)
{
    for (; user_names_busy(names); names->done++) {
        names->uid = names->queue[names->done];
        if (worker_start(&names->worker, look_up, names)) {
            loop_watch(names->loop, names->worker.done, false, on_answer, names);
            return;
        }
    }
}

static void on_answer(void *context)
{
    struct user_names *names = context;
    if (!worker_is_done(&names->worker))
        return;
    loop_forget(names->loop, names->worker.done);
    worker_join(&names->worker);
    names->found(names->context, names->answer.text);
    names->done++;
    start_next(names);
}

void user_names_ask(struct user_names *names, int64_t uid)
{
    if (uid < 0 || names->count >= MAX_USERS ||
        (names->count && names->queue[names->count - 1] == uid))
        return;
    const struct label key = text_label("%" PRId64, uid);
    if (map_get(&names->asked, key.text))
        return;
    map_set(&names->asked, key.text, names);
    const bool was_busy = user_names_busy(names);
    *ARRAY_PUSH(names->queue, names->count) = (uid_t)uid;
    if (!was_busy)
        start_next(names);
}

bool user_names_busy(const struct user_names *names)
{
    return names->done < names->count;
}

bool user_names_destroy(struct user_names *names)
{
    if (user_names_busy(names)) {
        loop_forget(names->loop, names->worker.done);
        if (!worker_is_done(&names->worker))
            return false;
        worker_join(&names->worker);
    }
    map_clear(&names->asked, NULL);
    free(names->queue);
    free(names);
    return true;
}
