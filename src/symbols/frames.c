/* Names the calls of a stack. What MPI, the system or a well-known library does inside is of no
 * use, so a stack ends at the call that the program made. */
#include "symbols/frames.h"

#include <jansson.h>
#include <string.h>

#include "symbols/names.h"
#include "util/alloc.h"

/* Outermost first. */
struct frames {
    json_t *names, *places;
    struct label last, place;
    bool is_own_place; /* the place is in the user's own Python */
};

static bool is_library(const struct code_file *file)
{
    static const char *const names[] = {
        "libm[.-]*",  "libmvec*",   "libimf*",    "libsvml*",  "libquadmath*", "libgfortran*",
        "libifcore*", "libstdc++*", "libgcc_s*",  "lib*blas*", "lib*lapack*",  "libmkl*",
        "libblis*",   "lib*atlas*", "libsci_*",   "libarmpl*", "libnvpl*",     "libfftw*",
        "libz[.-]*",  "libhdf5*",   "libnetcdf*", "libcuda*",  "libamdhip*",   NULL
    };
    return file->kind == CODE_OWN && text_matches(basename(file->path), names);
}

/* Several libraries have the name of the reference BLAS, and only their folders tell them apart. */
static struct label library_name(const char *path)
{
    const char *name = basename(path), *start = name, *end = strstr(name, ".so");
    if (text_matches(name, (const char *const[]){ "libblas*", "liblapack*", NULL }))
        for (start -= start > path; start > path && start[-1] != '/';)
            start--;
    return text_label("%.*s", (int)((end ? end : name + strlen(name)) - start), start);
}

/* Where the way in from libc's start-up ends. */
static size_t outermost_of(const struct trace *trace)
{
    size_t end = trace->count;
    if (end > 2 && trace->frames[end - 2].file->kind == CODE_SYSTEM &&
        trace->frames[end - 1].symbol &&
        text_matches(trace->frames[end - 1].symbol->name.text,
                     (const char *const[]){ "_start", "", NULL }))
        end--;
    while (end > 1 && trace->frames[end - 1].file->kind == CODE_SYSTEM)
        end--;
    return end;
}

/* A function may only jump to one with another name or none, so the caller's instruction counts. */
static const char *callee_of(const struct traced *caller)
{
    const char *name = caller->symbol ? module_callee(caller->file->module, caller->offset) : NULL;
    return name && *name ? name : NULL;
}

static struct label mpi_call_at(const struct trace *trace, size_t at, size_t end)
{
    const struct traced *frame = &trace->frames[at];
    if (frame->file->kind != CODE_MPI)
        return (struct label){ "" };
    if (frame->symbol && *frame->symbol->mpi_call.text)
        return frame->symbol->mpi_call;
    const char *callee =
        at + 1 < end && frame[1].file->kind == CODE_OWN ? callee_of(frame + 1) : NULL;
    return callee ? names_mpi_call(callee) : (struct label){ "" };
}

/* FlexiBLAS only passes the call on to the library that does the work. */
static struct label library_call_at(const struct trace *trace, size_t at, size_t end)
{
    const struct traced *frame = &trace->frames[at], *worker = frame;
    const char *callee = at + 1 < end ? callee_of(frame + 1) : NULL;
    const struct label name = callee          ? names_plain(callee)
                              : frame->symbol ? frame->symbol->name
                                              : (struct label){ "" };
    while (worker > trace->frames && text_starts(basename(worker->file->path), "libflexiblas") &&
           is_library(worker[-1].file))
        worker--;
    return text_label("%s%s[%s]", name.text, *name.text ? " " : "",
                      library_name(worker->file->path).text);
}

/* Sets `call` to the name of that frame, if it is a call of MPI or of a library. */
static size_t innermost_of(const struct trace *trace, size_t end, struct label *call)
{
    for (size_t i = end; i-- > 0;)
        if (*(*call = mpi_call_at(trace, i, end)).text)
            return i;
    size_t own = 0;
    while (own < end &&
           (trace->frames[own].file->kind != CODE_OWN || is_library(trace->frames[own].file)))
        own++;
    if (!own)
        return 0;
    const struct traced *frame = &trace->frames[own - 1];
    if (is_library(frame->file))
        *call = library_call_at(trace, own - 1, end);
    else if (frame->file->kind == CODE_MPI &&
             (own == end || !frame->symbol || !*frame->symbol->name.text))
        *call = text_label(UNNAMED_MPI_CALL);
    return own - 1;
}

static struct label name_of(const struct traced *frame)
{
    if (frame->symbol && *frame->symbol->name.text)
        return frame->symbol->name;
    const bool is_unread = !frame->symbol && *frame->file->path == '/';
    const char *name = *frame->file->path ? basename(frame->file->path) : "generated code";
    return *name == '[' ? text_label("%s", name)
                        : text_label("[%s%s]", name, is_unread ? ", not readable" : "");
}

static void add_frame(struct frames *frames, struct label name, struct label place)
{
    if (json_array_size(frames->names) == MAX_FRAMES)
        return;
    json_array_append_new(frames->names, json_string(text_clean(name.text)));
    json_array_append_new(frames->places, json_string(text_clean(place.text)));
    frames->last = name;
}

/* The line is that of the user's own code, if the stack has any. */
static void add_python(struct frames *frames, const struct strings *python)
{
    static const char *const installed[] = { "*/lib*/python3*", "*/site-packages/*",
                                             "*/dist-packages/*", "<frozen *", NULL };
    for (const char *const *frame = python->items; frame < python->items + python->count;
         frame += 3) {
        const struct label place = text_label("%.80s:%.9s", basename(frame[1]), frame[2]);
        const bool is_own = !text_matches(frame[1], installed);
        if (strcmp(frame[0], "_bootstrap") == 0) /* a forked worker has its parent's frames above */
            frames->is_own_place = false;
        add_frame(frames, text_label("%s", frame[0]), place);
        if (is_own || !frames->is_own_place)
            frames->place = place;
        frames->is_own_place |= is_own;
    }
}

static void add_native(struct frames *frames, const struct trace *trace, bool is_python)
{
    struct label call = { "" };
    const size_t end = outermost_of(trace), first = innermost_of(trace, end, &call);
    /* The interpreter's own calls of libc say no more than its line. */
    if (is_python && end && trace->frames[end - 1].file->kind == CODE_SYSTEM)
        return;
    for (size_t i = end; i-- > first;) {
        const struct traced *frame = &trace->frames[i];
        const bool is_call = i == first && *call.text;
        const struct label name = is_call ? call : name_of(frame);
        const struct label place =
            !is_call && frame->file->kind == CODE_OWN && frame->symbol && !is_library(frame->file)
                ? frame->symbol->place
                : (struct label){ "" };
        if (strcmp(name.text, frames->last.text) != 0 &&
            !(is_python && *name.text == '[' && i > first))
            add_frame(frames, name, place);
        if (*place.text && !is_python)
            frames->place = place;
    }
}

char *frames_line(const struct message *message, const struct trace *trace)
{
    const struct message_stack *stack = &message->stack;
    struct frames frames = { json_array(), .places = json_array() };
    add_python(&frames, &stack->python);
    add_native(&frames, trace, stack->python.count);
    const char *callee = stack->is_at_return && trace->count ? callee_of(trace->frames) : NULL;
    if (stack->is_at_return)
        add_frame(&frames,
                  callee && *names_mpi_call(callee).text ? names_mpi_call(callee)
                                                         : text_label(UNNAMED_MPI_CALL),
                  (struct label){ "" });
    if (!*frames.last.text && !*stack->call)
        add_frame(&frames, text_label(UNSAMPLED_FRAME), (struct label){ "" });
    /* A sleep within MPI is waiting like any other, unless it is for a file. */
    const bool is_blocked = !text_starts(frames.last.text, "MPI_") || *stack->file == '/' ||
                            strcmp(stack->call, "stopped") == 0;
    /* The number in "pipe:[4711]" tells nobody anything, and differs from rank to rank. */
    const char *file = is_blocked ? stack->file : "";
    json_t *named =
        json_pack("{ss si si sI sI so so ss ss ss% ss*}", "t", "frames", "pid", message->pid,
                  "thread", stack->thread, "ms", (json_int_t)stack->ms, "clock",
                  (json_int_t)stack->clock_ms, "frames", frames.names, "places", frames.places,
                  "place", text_clean(frames.place.text), "call", is_blocked ? stack->call : "",
                  "file", file, strcspn(file, *file == '/' || *file == '.' ? "" : ":"), "no_python",
                  stack->python_failure ? python_failure_names[stack->python_failure] : NULL);
    char *line = alloc_check(json_dumps(named, JSON_COMPACT));
    json_decref(named);
    return line;
}
