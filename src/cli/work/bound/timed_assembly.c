#include "cli/work/bound/timed_assembly.h"

#include "timing/serial/serial.h"
#include "llvm/mark/parts.h"

#include <ctype.h>
#include <stdlib.h>

#define OUTLINED "OUTLINED_FUNCTION_"

/* An edge whose end is not known yet: a block's label, or a table's. */
struct open_edge {
    uint32_t from;
    uint64_t label; /* 0 for the next table that is defined, or the only one */
    bool is_table;
    struct machine_edge edge;
};

struct table_entry {
    uint64_t table, label;
};

/* Of one function. */
struct reader {
    struct arena *arena;
    const struct assembly *assembly;
    const struct cycle_table *table;
    const struct routine *routine;
    struct serial_core core;
    struct machine_function code;
    struct map block_by_label;
    VECTOR(struct open_edge) edges;
    VECTOR(struct table_entry) entries;
    uint64_t named_table, defined_table; /* the last: in this block's code, and of all */
    uint32_t table_count;
    int64_t time;        /* from the start of the block */
    uint32_t predicated; /* instructions still to come */
    /* Of the last two blocks: whether they only shift, spill and count, and test the count's sign.
     */
    bool only_shifts[2], tests_sign[2];
    int64_t time_before; /* of the last but one */
    bool falls, has_code, has_called, failed;
};

/* Of the first label in the text that begins so; 0 if there is none. */
static uint64_t label_in(const char *text, const char *prefix)
{
    const char *label = strstr(text, prefix);
    return label ? hash_bytes(label, 1 + strspn(label + 1, SYMBOL_CHARACTERS)) : 0;
}

/* Comments begin with @ or ; or with # and a blank, since #1 is a number. */
static const char *without_comment(char *code)
{
    code += strspn(code, " \t");
    for (char *at = code; *at; at++) {
        if (*at == '\t')
            *at = ' ';
        if (strchr("@;#", *at) && (at == code || (at[-1] == ' ' && at[1] == ' '))) {
            *at = '\0';
            break;
        }
    }
    for (size_t length = strlen(code); length && code[length - 1] == ' ';)
        code[--length] = '\0';
    return code;
}

/* A block that the back end adds to the IR has a longer name than the one that it is made from. */
static void read_block_name(struct assembly *assembly, const char *text, uint32_t begins,
                            struct assembly_line *line)
{
    const char *name = strstr(text, "%" NAMED_BLOCK);
    char *end = NULL;
    if (!name)
        return;
    unsigned long ordinal = strtoul(name + strlen("%" NAMED_BLOCK), &end, 10);
    unsigned long source = *end ? strtoul(end + 1, &end, 10) : IR_NONE;
    *map_slot(assembly->arena, &assembly->line_by_ordinal, (uint64_t)ordinal + 1) = begins;
    if (!strcmp(end, "_"))
        line->source = (uint32_t)source;
}

void assembly_read(struct assembly *assembly, char *text)
{
    uint32_t begins = 0;
    for (char *end; (end = strchr(text, '\n')) != NULL; text = end + 1) {
        *end = '\0';
        struct assembly_line line = {.source = IR_NONE};
        if (strstr(text, "-- Begin function ") || strstr(text, "-- End function")) {
            VECTOR_PUSH(assembly->arena, assembly->lines, line);
            begins = assembly->lines.count;
            continue;
        }
        if (has_prefix(text, OUTLINED))
            *map_slot(assembly->arena, &assembly->line_by_outlined, label_in(text, OUTLINED)) =
                assembly->lines.count;
        line.begins_block = has_prefix(text, ".LBB") || (*text && has_prefix(text + 1, " %bb."));
        if (line.begins_block)
            read_block_name(assembly, text, begins, &line);
        for (const char *at = strstr(text, "encoding: ["); at && *at && *at != ']'; at++)
            line.bytes += *at == ',' || *at == '[';
        line.code = without_comment(text);
        if (*line.code || line.begins_block)
            VECTOR_PUSH(assembly->arena, assembly->lines, line);
    }
    VECTOR_PUSH(assembly->arena, assembly->lines, (struct assembly_line){.code = NULL});
}

static struct machine_block *current_block(const struct reader *reader)
{
    return &reader->code.blocks.items[reader->code.blocks.count - 1];
}

static struct machine_edge edge_here(const struct reader *reader, uint32_t to, int64_t more)
{
    return (struct machine_edge){to, current_block(reader)->calls.count, reader->time + more};
}

/* A block does not go on past a call that never returns. */
static void end_block(struct reader *reader, uint32_t next)
{
    if (!reader->code.blocks.count || !reader->falls)
        return;
    const struct ir_function *function = reader->routine->function;
    struct machine_block *block = current_block(reader);
    bool stops = reader->has_called && block->source != IR_NONE &&
                 ir_op(function, function->blocks[block->source].end - 1) == OP_UNREACHABLE;
    if (block->calls.count &&
        !strcmp(block->calls.items[block->calls.count - 1], "__stack_chk_fail")) {
        block->calls.count--;
        stops = true;
    }
    VECTOR_PUSH(reader->arena, block->edges, edge_here(reader, stops ? IR_NONE : next, 0));
}

static void begin_block(struct reader *reader, const struct assembly_line *line)
{
    end_block(reader, reader->code.blocks.count);
    if (*line->code)
        *map_slot(reader->arena, &reader->block_by_label, label_in(line->code, ".LBB")) =
            reader->code.blocks.count;
    bool is_known = line->source < reader->routine->function->block_count;
    VECTOR_PUSH(reader->arena, reader->code.blocks,
                (struct machine_block){.source = is_known ? line->source : IR_NONE});
    reader->time_before = reader->time;
    reader->only_shifts[1] = reader->only_shifts[0];
    reader->tests_sign[1] = reader->tests_sign[0];
    reader->tests_sign[0] = false;
    reader->time = 0;
    reader->named_table = 0;
    reader->falls = reader->only_shifts[0] = true;
    reader->has_code = reader->has_called = false;
}

static struct word mnemonic_of(const char *code)
{
    return (struct word){code, strcspn(code, " ")};
}

/* At worst each load reads flash, and nothing has been fetched ahead. */
static struct insn_time time_of_insn(const struct reader *reader, const struct assembly_line *line)
{
    const struct model *model = reader->routine->analysis->model;
    struct insn_time time = table_time(reader->table, &(struct machine_insn){.text = line->code});
    struct word mnemonic = mnemonic_of(line->code);
    int64_t bytes = line->bytes ? line->bytes : model->target->longest_insn, reads = 0;
    if (list_matches("ldr* ldm* vld* lb* lh* lw lpm elpm tbb tbh", mnemonic))
        reads = list_matches("ldrd* ldm* vld*", mnemonic) ? time.worst / IRCOST_CYCLE : 1;
    /* The target's row knows if its multiplier is the slow one. */
    const struct row *multiply =
        time.kind == INSN_MULTIPLY ? model_row(model, OP_MUL, model->word, NO_TYPE) : NULL;
    time.worst = MAX(time.worst, multiply ? multiply->throughput : 0);
    time.worst += (uint32_t)(reader->core.wait * bytes / reader->core.flash_width +
                             reader->core.wait * reads);
    return time;
}

/* If it goes elsewhere. A word may be fetched in vain. */
static int64_t time_to_leave(const struct reader *reader, const struct assembly_line *line)
{
    struct insn_time time = time_of_insn(reader, line);
    return time.worst + 2 * reader->core.wait +
           (time.kind == INSN_JUMP ? 0 : reader->table->worst_refill);
}

/* A jump that names no block: by a table, or else out of the function. */
static bool jumps_by_table(const struct reader *reader, const char *code)
{
    struct word mnemonic = mnemonic_of(code);
    if (list_matches("tbb tbh", mnemonic))
        return true;
    if (list_matches("mov* add* ldr*", mnemonic))
        return !strstr(code, "[sp") && !strstr(code, "lr");
    if (!list_matches("jr ijmp br", mnemonic) || strstr(code, "t1") || strchr(code, '#'))
        return false;
    const struct ir_function *function = reader->routine->function;
    for (uint32_t block = 0; block < function->block_count; block++)
        if (function->blocks[block].successor_count > 2)
            return true;
    return false;
}

/* Of a call, or a jump that leaves the function, unless it goes by a register. */
static void note_callee(struct reader *reader, const char *code, enum insn_kind kind)
{
    struct word mnemonic = mnemonic_of(code);
    const char *symbol = strrchr(code, ' ');
    bool is_direct =
        kind == INSN_BRANCH || (list_matches("b* call rcall tail jmp rjmp jal", mnemonic) &&
                                !list_matches("bx* blx*", mnemonic));
    if (!symbol || !is_direct || (symbol[1] == '.' && !isalpha((unsigned char)symbol[2])) ||
        (symbol[1] == 'r' && isdigit((unsigned char)symbol[2]) && strlen(symbol) <= 4))
        return;
    symbol += strspn(symbol, " #\"");
    VECTOR_PUSH(reader->arena, current_block(reader)->calls,
                arena_copy_text(reader->arena, symbol, strcspn(symbol, "\"@(")));
}

static bool is_insn(const struct assembly_line *line)
{
    return *line->code && *line->code != '.' && !has_suffix(line->code, ":");
}

static void read_insn(struct reader *reader, const struct assembly_line *line, bool comes_back);

/* Code that the back end shares between functions is straight, and is timed where it is used. */
static void read_outlined(struct reader *reader, const struct assembly_line *line, bool is_call)
{
    uint32_t first = map_get(&reader->assembly->line_by_outlined, label_in(line->code, OUTLINED));
    reader->failed |= first == MAP_ABSENT;
    reader->time += time_to_leave(reader, line);
    for (line = reader->assembly->lines.items + (reader->failed ? 0 : first);
         !reader->failed && line->code; line++) {
        reader->failed = is_insn(line) && strstr(line->code, OUTLINED);
        if (is_insn(line) && !reader->failed)
            read_insn(reader, line, is_call);
    }
}

static bool is_call(const char *code, bool is_predicated)
{
    struct word mnemonic = mnemonic_of(code);
    return list_matches("bl blx call rcall icall eicall jal jalr", mnemonic) ||
           (is_predicated && has_prefix(code, "bl") && strcspn(code, " .") >= 4);
}

/* Whether the instruction goes back in a loop of one or two blocks that AVR's back end has made of
 * a shift. Such a loop ends on its count's sign, or else has blocks that the IR lacks. */
static bool fold_shift_loop(struct reader *reader, const struct assembly_line *line)
{
    struct word mnemonic = mnemonic_of(line->code);
    reader->only_shifts[0] &= list_matches(
        "lsl lsr asr rol ror or mov movw clr ldd std dec cpi brmi brpl breq brne rjmp", mnemonic);
    reader->tests_sign[0] |=
        list_matches("brmi brpl", mnemonic) && has_prefix(line[-1].code, "dec ");
    uint64_t label = label_in(line->code, ".LBB");
    uint32_t to = label ? map_get(&reader->block_by_label, label) : MAP_ABSENT;
    uint32_t back = reader->code.blocks.count - 1 - to;
    if (to == MAP_ABSENT || back > 1 || !reader->only_shifts[0] || !reader->only_shifts[back] ||
        !has_prefix(reader->routine->analysis->model->target->identity.triple, "avr") ||
        !(reader->tests_sign[0] || reader->tests_sign[back] ||
          reader->code.blocks.items[to].source == IR_NONE))
        return false;
    reader->code.shift_loops++;
    reader->code.shift_time =
        MAX(reader->code.shift_time,
            back * reader->time_before + reader->time + time_to_leave(reader, line));
    return true;
}

/* If it `comes_back` it is in outlined code, whose way out leads back here. */
static void read_insn(struct reader *reader, const struct assembly_line *line, bool comes_back)
{
    const char *code = line->code;
    struct word mnemonic = mnemonic_of(code);
    struct insn_time own = time_of_insn(reader, line);
    uint64_t label = label_in(code, ".LBB");
    bool is_predicated = reader->predicated > 0, calls = !label && is_call(code, is_predicated);
    bool jumps = own.kind == INSN_JUMP || list_matches("mret sret", mnemonic);
    reader->has_code = true;
    reader->predicated -= is_predicated;
    if (list_matches("it itt* ite*", mnemonic))
        reader->predicated = (uint32_t)mnemonic.length - 1;
    else if (list_matches("sbrc sbrs sbic sbis cpse", mnemonic))
        reader->predicated = 1;
    if (strstr(code, ".LJTI"))
        reader->named_table = label_in(code, ".LJTI");
    if (strstr(code, OUTLINED)) {
        reader->failed |= !calls && (is_predicated || !jumps);
        read_outlined(reader, line, calls);
        return;
    }
    current_block(reader)->retries |= list_matches("strex* stlex* sc.w*", mnemonic);
    if (fold_shift_loop(reader, line)) {
        reader->time += own.worst;
        reader->falls = !jumps;
        return;
    }
    reader->has_called = calls || list_matches("udf* trap unimp ebreak", mnemonic);
    if (!calls && !jumps && own.kind != INSN_BRANCH) {
        reader->failed |= label != 0;
        reader->time += own.worst;
        return;
    }
    if (!label)
        note_callee(reader, code, calls ? INSN_JUMP : own.kind);
    if (calls || comes_back) {
        reader->time += time_to_leave(reader, line);
        return;
    }
    struct machine_edge edge = edge_here(reader, IR_NONE, time_to_leave(reader, line));
    if (label || (jumps && jumps_by_table(reader, code)))
        VECTOR_PUSH(reader->arena, reader->edges,
                    (struct open_edge){reader->code.blocks.count - 1,
                                       label ? label : reader->named_table, !label, edge});
    else
        VECTOR_PUSH(reader->arena, current_block(reader)->edges, edge);
    reader->falls = !jumps || is_predicated;
    reader->time += jumps ? IRCOST_CYCLE + reader->core.wait : own.worst;
}

/* Thumb's tables follow their jumps at once. */
static void define_table(struct reader *reader, const char *code)
{
    reader->defined_table = label_in(code, ".LJTI");
    reader->table_count++;
    if (!reader->edges.count || reader->has_code)
        return;
    struct open_edge *last = &reader->edges.items[reader->edges.count - 1];
    if (last->is_table && !last->label)
        last->label = reader->defined_table;
}

/* As many nops as can lie before the boundary. */
static int64_t padding_time(const struct reader *reader, const char *directive)
{
    enum { SHORTEST_NOP = 2, MOST_BITS = 30 };
    unsigned long bits = strtoul(directive + strlen(".p2align"), NULL, 0);
    int64_t bytes = INT64_C(1) << MIN(bits, (unsigned long)MOST_BITS);
    struct assembly_line nop = {.code = "nop", .bytes = SHORTEST_NOP};
    return MAX(bytes / SHORTEST_NOP - 1, 1) * time_of_insn(reader, &nop).worst;
}

static void read_line(struct reader *reader, const struct assembly_line *line)
{
    if (line->begins_block)
        begin_block(reader, line);
    else if (has_prefix(line->code, ".LJTI"))
        define_table(reader, line->code);
    else if (*line->code == '.' && strstr(line->code, ".LBB"))
        VECTOR_PUSH(reader->arena, reader->entries,
                    (struct table_entry){reader->defined_table, label_in(line->code, ".LBB")});
    else if (has_prefix(line->code, ".p2align"))
        reader->time += padding_time(reader, line->code);
    else if (is_insn(line) && reader->code.blocks.count)
        read_insn(reader, line, false);
}

static void close_edge(struct reader *reader, struct open_edge open, uint64_t label)
{
    open.edge.to = map_get(&reader->block_by_label, label);
    reader->failed |= open.edge.to == MAP_ABSENT;
    VECTOR_PUSH(reader->arena, reader->code.blocks.items[open.from].edges, open.edge);
}

static void close_table(struct reader *reader, struct open_edge open)
{
    uint64_t table = open.label || reader->table_count != 1 ? open.label : reader->defined_table;
    struct map seen = {0};
    for (uint32_t at = 0; at < reader->entries.count; at++) {
        const struct table_entry *entry = &reader->entries.items[at];
        if (entry->table != table || map_get(&seen, entry->label) != MAP_ABSENT)
            continue;
        *map_slot(reader->arena, &seen, entry->label) = 0;
        close_edge(reader, open, entry->label);
    }
    reader->failed |= !seen.count;
}

static int64_t wrapper_time(const struct reader *reader)
{
    static const char *const code[] = {"push {r4, lr}", "movs r2, #0", "bl f", "pop {r4, pc}"};
    int64_t time = 4 * reader->core.wait;
    for (size_t at = 0; at < COUNT_OF(code); at++)
        time += time_of_insn(reader, &(struct assembly_line){.code = code[at]}).worst;
    return time;
}

struct machine_function time_assembly(const struct assembly *assembly, uint32_t ordinal,
                                      const struct routine *routine,
                                      const struct cycle_table *table)
{
    uint32_t first = map_get(&assembly->line_by_ordinal, (uint64_t)ordinal + 1);
    struct reader reader = {assembly->arena, assembly, table, routine,
                            .core = serial_core_of(routine->analysis->model->target)};
    /* Calls by a register would hide what the back end leaves to libraries. */
    if (first == MAP_ABSENT ||
        strstr(ir_function_global(routine->function)->features, "+long-calls"))
        return reader.code;
    for (const struct assembly_line *line = &assembly->lines.items[first]; line->code; line++)
        read_line(&reader, line);
    end_block(&reader, IR_NONE);
    for (uint32_t at = 0; at < reader.edges.count; at++) {
        struct open_edge open = reader.edges.items[at];
        if (open.is_table)
            close_table(&reader, open);
        else
            close_edge(&reader, open, open.label);
    }
    reader.code.blocks.count = reader.failed ? 0 : reader.code.blocks.count;
    reader.code.wrapper_time = wrapper_time(&reader);
    return reader.code;
}
