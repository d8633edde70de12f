/* Turns a symbol into the name that a programmer knows. */
#include "symbols/names.h"

#include <ctype.h>
#include <dlfcn.h>
#include <string.h>
#include <strings.h>

#include "util/alloc.h"

/* The caller frees the result, which may be NULL. libstdc++ is loaded only once C++ turns up. */
static char *demangle(const char *symbol)
{
    static char *(*function)(const char *, char *, size_t *, int *);
    if (!function) {
        void *library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL);
        *(void **)&function = library ? dlsym(library, "__cxa_demangle") : NULL;
    }
    int status;
    return function ? function(symbol, NULL, NULL, &status) : NULL;
}

static bool is_in_identifier(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* Whether the keyword starts at `at`, and not a part of a name such as apply_operator. */
static bool is_operator(const char *name, const char *at)
{
    return text_starts(at, "operator") && (at == name || !is_in_identifier(at[-1])) &&
           !is_in_identifier(at[strlen("operator")]);
}

/* "void ns::f<int>(int) const" becomes "ns::f". A lambda gets the name of its function. */
static struct label without_types(const char *name)
{
    static const char anonymous[] = "(anonymous namespace)::";
    const char *const whole = name;
    AUTO_FREE char *plain = alloc_zeroed(strlen(name) + 1, 1);
    size_t length = 0;
    for (int depth = 0; *name && (depth || *name != '(' || text_starts(name, anonymous)); name++) {
        if (text_starts(name, anonymous)) {
            name += strlen(anonymous) - 1;
        } else if (!depth && text_starts(name, "::{lambda")) {
            break;
        } else if (!depth && is_operator(whole, name)) {
            const size_t sign = strlen("operator") + 1;
            strncpy(plain + length, name,
                    name[sign - 1] ? sign + strcspn(name + sign, "(") : sign - 1);
            length += strlen(plain + length);
            break;
        } else if (*name == '<' || *name == '>') {
            depth += *name == '<' ? 1 : -1;
        } else if (!depth && *name == ' ') {
            memset(plain, 0, length);
            length = 0;
        } else if (!depth) {
            plain[length++] = *name;
        }
    }
    return text_label("%.*s", (int)length, plain);
}

/* gfortran has __module_MOD_name, and Intel module_mp_name_. */
static struct label without_fortran(const char *name, size_t length)
{
    const char *gnu = text_starts(name, "__") ? strstr(name, "_MOD_") : NULL;
    if (gnu && gnu > name + 2 && gnu + 5 < name + length)
        return text_label("%.*s::%.*s", (int)(gnu - name - 2), name + 2,
                          (int)(name + length - gnu - 5), gnu + 5);
    const bool is_decorated = length > 1 && name[length - 1] == '_' && *name != '_';
    while (is_decorated && name[length - 1] == '_')
        length--;
    const char *intel = is_decorated ? strstr(name, "_mp_") : NULL;
    if (intel && intel + 4 < name + length)
        return text_label("%.*s::%.*s", (int)(intel - name), name, (int)(name + length - intel - 4),
                          intel + 4);
    return text_label("%.*s", (int)length, name);
}

/* What follows a dot is the compiler's, as in solve.isra.0, and what follows @ the linker's. */
struct label names_plain(const char *symbol)
{
    AUTO_FREE char *bare = alloc_check(strndup(symbol, strcspn(symbol + 1, ".@") + 1));
    AUTO_FREE char *demangled = text_starts(bare, "_Z") ? demangle(bare) : NULL;
    struct label name = demangled ? without_types(demangled) : without_fortran(bare, strlen(bare));
    text_clean(name.text);
    return name;
}

struct label names_mpi_call(const char *symbol)
{
    static const char *const endings[] = { "_f08ts", "_f08", "_f", "_c" };
    struct label name = names_plain(symbol);
    /* A function of MPICH may only jump to such a one. */
    if (text_matches(name.text, (const char *const[]){ "internal_[A-Z]*", NULL }))
        name = text_label("mpi_%s", name.text + strlen("internal_"));
    char *call = name.text;
    const bool is_binding = text_matches(call, (const char *const[]){ "ompi_*_f", NULL });
    if (is_binding || tolower((unsigned char)*call) == 'p')
        call++;
    if (strncasecmp(call, "mpi_", strlen("mpi_")) != 0 || !call[strlen("mpi_")])
        return text_label("%s", "");
    call += strlen("mpi_");
    for (char *at = call; *at; at++)
        *at = (char)(at == call ? toupper : tolower)((unsigned char)*at);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        const size_t length = strlen(call), ending = strlen(endings[i]);
        if (length > ending && strcmp(call + length - ending, endings[i]) == 0)
            call[length - ending] = '\0';
    }
    return text_label("MPI_%s", call);
}
