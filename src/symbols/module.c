/* A program or library, read with libdw. */
#include "symbols/module.h"

#include "config.h"

#ifdef HAVE_LIBDW
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "symbols/callee.h"
#include "symbols/names.h"
#include "util/alloc.h"
#include "util/map.h"

struct module {
    Dwfl *session;
    Dwfl_Module *module;
    struct map symbols; /* by offset */
};

bool module_is_supported(void)
{
    return true;
}

struct module *module_open(const char *path, int fd)
{
    /* Unlike the standard one, this looks only in /usr/lib/debug. */
    static const Dwfl_Callbacks callbacks = { .find_debuginfo = dwfl_build_id_find_debuginfo };
    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *reported = session ? dwfl_report_elf(session, path, path, fd, 0, true) : NULL;
    if (!reported) {
        dwfl_end(session);
        close(fd);
        return NULL;
    }
    dwfl_report_end(session, NULL, NULL);
    struct module *module = alloc_zeroed(1, sizeof *module);
    *module = (struct module){ .session = session, .module = reported };
    return module;
}

void module_close(struct module *module)
{
    if (!module)
        return;
    dwfl_end(module->session);
    map_clear(&module->symbols, free);
    free(module);
}

static Dwarf_Addr address_of(const struct module *module, int64_t offset)
{
    Dwarf_Addr bias;
    Elf *elf = dwfl_module_getelf(module->module, &bias);
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && (uint64_t)offset - segment.p_offset < segment.p_filesz)
            return (uint64_t)offset - segment.p_offset + segment.p_vaddr + bias;
    return 0;
}

const struct symbol *module_symbol(struct module *module, int64_t offset)
{
    const struct label key = text_label("%" PRIx64, offset);
    struct symbol *symbol = map_get(&module->symbols, key.text);
    if (symbol)
        return symbol;
    map_set(&module->symbols, key.text, symbol = alloc_zeroed(1, sizeof *symbol));
    const Dwarf_Addr address = address_of(module, offset);
    GElf_Off within;
    GElf_Sym entry;
    const char *name =
        dwfl_module_addrinfo(module->module, address, &within, &entry, NULL, NULL, NULL);
    if (name && *name && within < entry.st_size) {
        symbol->name = names_plain(name);
        symbol->mpi_call = names_mpi_call(name);
    }
    int number = 0;
    Dwfl_Line *line = dwfl_module_getsrc(module->module, address);
    const char *source = line ? dwfl_lineinfo(line, NULL, &number, NULL, NULL, NULL) : NULL;
    if (source && number > 0)
        symbol->place = text_label("%s:%d", basename(source), number);
    text_clean(symbol->place.text);
    return symbol;
}

struct label module_mpi_call_before(struct module *module, int64_t offset)
{
    struct symbol *symbol = (struct symbol *)module_symbol(module, offset);
    if (!symbol->knows_callee) {
        Dwarf_Addr bias;
        Elf *elf = dwfl_module_getelf(module->module, &bias);
        const char *name = callee_name(elf, address_of(module, offset) + 1 - bias);
        symbol->mpi_callee = names_mpi_call(name ? name : "?");
        symbol->knows_callee = true;
    }
    return symbol->mpi_callee;
}

static struct slot_value moved(struct slot_value value, Dwarf_Word by)
{
    value.offset = (int64_t)((Dwarf_Word)value.offset + by);
    return value;
}

static struct slot_value word_at(const struct unwound_frame *frame, struct slot_value address)
{
    const uint64_t index = (uint64_t)address.offset / sizeof(uint64_t);
    return address.kind == VALUE_STACK && index < STACK_WORDS ? frame->words[index]
                                                              : (struct slot_value){ 0 };
}

static struct slot_value register_of(const struct unwound_frame *frame, Dwarf_Word number)
{
    return number < FIRST_WORD_SLOT ? frame->registers[number] : (struct slot_value){ 0 };
}

/* Compilers use only these few operations, and never two values at once. */
static struct slot_value evaluate(const struct unwound_frame *frame, struct slot_value base,
                                  const Dwarf_Op *ops, size_t count)
{
    struct slot_value value = { 0 };
    for (const Dwarf_Op *op = ops; op < ops + count; op++) {
        if (op->atom == DW_OP_call_frame_cfa)
            value = base;
        else if (op->atom == DW_OP_bregx)
            value = moved(register_of(frame, op->number), op->number2);
        else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
            value = moved(register_of(frame, op->atom - DW_OP_breg0), op->number);
        else if (op->atom == DW_OP_plus_uconst)
            value = moved(value, op->number);
        else if (op->atom == DW_OP_deref)
            value = word_at(frame, value);
        else
            return (struct slot_value){ 0 };
    }
    return value;
}

/* A register that the rules do not mention has kept its value. */
static bool follow_rules(Dwarf_Frame *rules, struct unwound_frame *frame)
{
    Dwarf_Op *ops, room[3];
    size_t count;
    if (dwarf_frame_cfa(rules, &ops, &count) != 0)
        return false;
    const struct slot_value base = evaluate(frame, (struct slot_value){ 0 }, ops, count);
    struct unwound_frame caller = *frame;
    caller.registers[SLOT_IP] = (struct slot_value){ 0 };
    for (int number = 0; number < FIRST_WORD_SLOT; number++)
        if (dwarf_frame_register(rules, number, room, &ops, &count) == 0 && count)
            caller.registers[number] = word_at(frame, evaluate(frame, base, ops, count));
    caller.registers[SLOT_SP] = base;
    if (base.kind != VALUE_STACK || base.offset <= frame->registers[SLOT_SP].offset)
        return false;
    *frame = caller;
    return true;
}

bool module_unwind_frame(struct module *module, int64_t offset, struct unwound_frame *frame)
{
    Dwarf_Addr bias;
    AUTO_FREE Dwarf_Frame *rules = NULL;
    Dwarf_CFI *table = dwfl_module_eh_cfi(module->module, &bias);
    return table && dwarf_cfi_addrframe(table, address_of(module, offset) - bias, &rules) == 0 &&
           follow_rules(rules, frame);
}
#else
bool module_is_supported(void)
{
    return false;
}

struct module *module_open(const char *path, int fd)
{
    (void)path, (void)fd;
    return NULL;
}

void module_close(struct module *module)
{
    (void)module;
}

const struct symbol *module_symbol(struct module *module, int64_t offset)
{
    (void)module, (void)offset;
    return NULL;
}

struct label module_mpi_call_before(struct module *module, int64_t offset)
{
    (void)module, (void)offset;
    return (struct label){ "" };
}

bool module_unwind_frame(struct module *module, int64_t offset, struct unwound_frame *frame)
{
    (void)module, (void)offset, (void)frame;
    return false;
}
#endif
