/* What a thread waits for. */
#include "model/thread.h"

float thread_wait_part(const struct thread *thread, enum wait_kind kind)
{
    int looks = 0;
    for (enum wait_kind each = 0; each < WAIT_KINDS; each++)
        looks += thread->looks[each];
    return looks && !thread->stopped ? (float)thread->looks[kind] / (float)looks
           : kind == WAIT_OTHER      ? 1.0F
                                     : 0;
}

enum wait_kind thread_main_wait(const struct thread *thread)
{
    enum wait_kind most = WAIT_OTHER;
    for (enum wait_kind kind = 0; !thread->stopped && kind < WAIT_KINDS; kind++)
        most = thread->looks[kind] > thread->looks[most] ? kind : most;
    return most;
}
