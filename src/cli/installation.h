/* Where ranktop's own files are. */
#ifndef RANKTOP_CLI_INSTALLATION_H
#define RANKTOP_CLI_INSTALLATION_H

char *installation_plugins(void); /* the plugins' directory, which the caller frees */
/* Have ncurses find the terminal descriptions of the system, and then those of a bundle. It
 * changes the environment, so call it before any thread is started. */
void installation_add_terminals(void);

#endif
