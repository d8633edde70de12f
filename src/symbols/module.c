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
#include "symbols/functions.h"
#include "symbols/names.h"
#include "util/alloc.h"
#include "util/map.h"

struct unit_range {
    Dwarf_Addr start, end;
    Dwarf_Die *unit;
};

struct module {
    Dwfl *session;
    Dwfl_Module *module;
    bool is_arm;
    struct function_table functions;
    struct map symbols;        /* by offset */
    struct unit_range *ranges; /* of the code that has debug information, once they are read */
    size_t range_count;
    bool has_ranges;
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
    Dwarf_Addr bias;
    GElf_Ehdr header;
    *module =
        (struct module){ session, reported, .functions = functions_read(reported),
                         .is_arm = gelf_getehdr(dwfl_module_getelf(reported, &bias), &header) &&
                                   header.e_machine == EM_AARCH64 };
    return module;
}

void module_close(struct module *module)
{
    if (!module)
        return;
    dwfl_end(module->session);
    map_clear(&module->symbols, free);
    free(module->ranges);
    free(module->functions.items);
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

static void read_ranges(struct module *module)
{
    Dwarf_Addr bias, base, start, end;
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(module->module, unit, &bias));)
        for (ptrdiff_t at = 0; (at = dwarf_ranges(unit, at, &base, &start, &end)) > 0;)
            *ARRAY_PUSH(module->ranges, module->range_count) =
                (struct unit_range){ start + bias, end + bias, unit };
    module->has_ranges = true;
}

/* Clang leaves out the table of addresses that libdw needs before 0.191, so the units are asked. */
static Dwarf_Line *line_at(struct module *module, Dwarf_Addr address)
{
    Dwarf_Addr bias;
    if (!dwfl_module_getdwarf(module->module, &bias))
        return NULL;
    if (!module->has_ranges)
        read_ranges(module);
    EACH_ITEM (struct unit_range, range, module->ranges, module->range_count)
        if (address >= range->start && address < range->end && range->start > bias)
            return dwarf_getsrc_die(range->unit, address - bias);
    return NULL;
}

const struct symbol *module_symbol(struct module *module, int64_t offset)
{
    const struct label key = text_label("%" PRIx64, offset);
    struct symbol *symbol = map_get(&module->symbols, key.text);
    if (symbol)
        return symbol;
    map_set(&module->symbols, key.text, symbol = alloc_zeroed(1, sizeof *symbol));
    const Dwarf_Addr address = address_of(module, offset);
    const char *name = functions_find(&module->functions, address);
    if (name) {
        symbol->name = names_plain(name);
        symbol->mpi_call = names_mpi_call(name);
    }
    int number = 0;
    Dwarf_Line *line = line_at(module, address);
    const char *source =
        line && dwarf_lineno(line, &number) == 0 ? dwarf_linesrc(line, NULL, NULL) : NULL;
    if (source && number > 0)
        symbol->place = text_label("%s:%d", basename(source), number);
    text_clean(symbol->place.text);
    return symbol;
}

const char *module_callee(struct module *module, int64_t offset)
{
    struct symbol *symbol = (struct symbol *)module_symbol(module, offset);
    if (!symbol->knows_callee) {
        Dwarf_Addr bias;
        Elf *elf = dwfl_module_getelf(module->module, &bias);
        symbol->callee =
            module->is_arm ? NULL : callee_name(elf, address_of(module, offset) + 1 - bias);
        symbol->knows_callee = true;
    }
    return symbol->callee;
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

/* DWARF's number of the register in each slot. The return address has that of the instruction. */
static int number_of(const struct unwound_frame *frame, int slot)
{
    if (!frame->is_arm)
        return slot == SLOT_LINK ? -1 : slot;
    return slot == SLOT_BP ? 29 : slot == SLOT_IP ? 30 : slot == SLOT_SP ? 31 : -1;
}

static struct slot_value register_of(const struct unwound_frame *frame, Dwarf_Word number)
{
    for (int slot = 0; slot < SLOT_IP; slot++)
        if (number_of(frame, slot) >= 0 && (Dwarf_Word)number_of(frame, slot) == number)
            return frame->registers[slot];
    return (struct slot_value){ 0 };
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
    caller.registers[SLOT_IP] = frame->registers[SLOT_LINK];
    caller.registers[SLOT_LINK] = (struct slot_value){ 0 };
    for (int slot = 0; slot < FIRST_WORD_SLOT; slot++)
        if (number_of(frame, slot) >= 0 &&
            dwarf_frame_register(rules, number_of(frame, slot), room, &ops, &count) == 0 && count)
            caller.registers[slot] = word_at(frame, evaluate(frame, base, ops, count));
    caller.registers[SLOT_SP] = base;
    /* On aarch64 a function may have no frame. It has then used up the link register. */
    if (base.kind != VALUE_STACK ||
        base.offset < frame->registers[SLOT_SP].offset + (frame->is_arm ? 0 : 1))
        return false;
    *frame = caller;
    return true;
}

bool module_unwind_frame(struct module *module, int64_t offset, struct unwound_frame *frame)
{
    Dwarf_Addr bias;
    AUTO_FREE Dwarf_Frame *rules = NULL;
    frame->is_arm = module->is_arm;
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

const char *module_callee(struct module *module, int64_t offset)
{
    (void)module, (void)offset;
    return NULL;
}

bool module_unwind_frame(struct module *module, int64_t offset, struct unwound_frame *frame)
{
    (void)module, (void)offset, (void)frame;
    return false;
}
#endif
