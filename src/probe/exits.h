/* Learns when and how a process ends. Its parent reaps it at once, so a look at the next sample is
 * too late. */
#ifndef RANKTOP_PROBE_EXITS_H
#define RANKTOP_PROBE_EXITS_H

struct exit_watch;

struct exit_watch *exits_watch(int pid); /* NULL where the kernel has no pidfd */
int exits_fd(void);                      /* readable once a process has ended; or -1 */
void exits_take(void);                   /* then call this without delay */
/* Add what is known to a `gone` message. `status` is the wait status if the caller has seen it, or
 * -1. */
void exits_send(const struct exit_watch *watch, int status);
void exits_forget(struct exit_watch *watch); /* NULL is fine, here and above */

#endif
