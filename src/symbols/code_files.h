/* The programs and libraries that stacks point into. Each is read once, for all nodes: on the
 * front end if it has the same file, and else from the node. */
#ifndef RANKTOP_SYMBOLS_CODE_FILES_H
#define RANKTOP_SYMBOLS_CODE_FILES_H

#include "protocol/message.h"
#include "symbols/module.h"

enum code_state {
    CODE_UNOPENED,
    CODE_COPYING, /* the front end's file system keeps us waiting */
    CODE_LACKING, /* the front end has no such file, and no node has been asked yet */
    CODE_COMING,
    CODE_DONE,
};

struct code_file {
    char *path, *id;
    enum code_kind kind;
    enum code_state state;
    struct module *module;  /* or NULL */
    struct file_copy *copy; /* while copying */
    size_t node, bytes;     /* this and the next are of one that is coming */
    int fd;
};

struct code_files;

struct code_files *code_files_create(size_t node_count);
void code_files_destroy(struct code_files *files);
void code_files_add(struct code_files *files, size_t node, const struct message_code *code);
/* The file that a node knows by that number, or NULL. The second opens it, if it can. */
struct code_file *code_files_find(const struct code_files *files, size_t node, int number);
struct code_file *code_files_open(struct code_files *files, size_t node, int number);
void code_file_expect(struct code_file *file, size_t node); /* of one that is lacking */
/* Returns whether that has ended the wait for a file. */
bool code_files_take_piece(struct code_files *files, size_t node,
                           const struct message_piece *piece);
void code_file_give_up(struct code_file *file);

#endif
