#include "target/writer.h"

#include "support/cost.h"
#include "target/row.h"
#include "target/settings.h"

#include <string.h>

enum { TYPES_PER_LINE = 64 };

struct writer {
    struct text *text;
    const struct target *target;
    const char *set_prefix; /* of the names of sets of ports; NULL if they get none */
    struct map port_sets;   /* the number of each that has a name */
};

static void write_plain_settings(struct text *text, const struct target *target)
{
    struct text value = {.arena = text->arena};
    for (size_t i = 0; i < setting_count; i++) {
        if (i && setting_is_identity(&settings[i - 1]) && !setting_is_identity(&settings[i]))
            text_add(text, "\n");
        value.length = 0;
        setting_write(&value, &settings[i], target);
        bool unset = !value.length || strcmp(value.chars, "0") == 0 ||
                     (setting_is_identity(&settings[i]) && strcmp(value.chars, "no") == 0);
        if (!unset || settings[i].offset == offsetof(struct target, store_forward))
            text_format(text, "%s %s\n", settings[i].key, value.chars);
    }
}

static void write_tendencies(struct text *text, const struct target *target)
{
    if (!target->tendencies)
        return;
    text_add(text, "tendencies");
    for (unsigned i = 0; i < TENDENCY_COUNT; i++)
        if (target->tendencies >> i & 1)
            text_format(text, " %s", tendency_names[i]);
    text_add(text, "\n");
}

static void write_thresholds(struct text *text, const struct target *target)
{
    for (unsigned i = 0; i < THRESHOLD_COUNT; i++) {
        if (!target->thresholds[i][0] && !target->thresholds[i][1])
            continue;
        text_format(text, "threshold %s", threshold_names[i]);
        for (unsigned goal = 0; goal < 2; goal++) {
            bool is_off = target->thresholds[i][goal] == THRESHOLD_OFF;
            text_add(text, is_off ? " off" : " ");
            if (!is_off)
                text_add_thousandths(text, target->thresholds[i][goal]);
        }
        text_add(text, "\n");
    }
}

static void write_plugin_decisions(struct text *text, const struct target *target)
{
    for (unsigned goal = 0; goal < 2; goal++) {
        if (!target->plugin[goal].stated)
            continue;
        text_format(text, "plugin %s", goal_names[goal]);
        for (unsigned i = 0; i < PLUGIN_DECISION_COUNT; i++)
            if (target->plugin[goal].set >> i & 1)
                text_format(text, " %s", plugin_decision_names[i]);
        text_add(text, "\n");
    }
}

static void write_spaces(struct text *text, const struct target *target)
{
    for (unsigned i = 0; i < TARGET_MAX_SPACES; i++) {
        const struct address_space *space = &target->spaces[i];
        if (!space->name)
            continue;
        text_format(text, "space %u %s%s", i, space->name, space->per_lane ? " per-lane=yes" : "");
        if (space->latency) {
            text_add(text, " latency=");
            text_add_thousandths(text, space->latency);
        }
        text_add(text, "\n");
    }
}

static void write_habits(struct text *text, const struct target *target)
{
    for (unsigned i = 0; i < HABIT_COUNT; i++) {
        if (!target->habits[i].stated)
            continue;
        text_format(text, "habit %s insns=", habit_names[i]);
        text_add_thousandths(text, target->habits[i].insns);
        text_add(text, " bytes=");
        text_add_thousandths(text, target->habits[i].bytes);
        text_add(text, "\n");
    }
}

void target_write_settings(struct text *text, const struct target *target)
{
    text_format(text, TARGET_MAGIC " %d\n", TARGET_FORMAT_VERSION);
    write_plain_settings(text, target);
    for (unsigned i = 0; i < REGISTER_CLASSES; i++) {
        const struct register_file *file = &target->registers[i];
        if (file->count)
            text_format(text, "registers %s count=%u bits=%u saved=%u arguments=%u\n",
                        register_class_names[i], file->count, file->bits, file->saved,
                        file->arguments);
    }
    text_add(text, "legal");
    for (uint32_t i = 0; i < target->legal_type_count; i++) {
        text_add(text, " ");
        value_type_write(text, target->legal_types[i]);
    }
    for (uint32_t i = 0; i < target->port_count; i++)
        text_format(text, "%s %s", i ? "" : "\nports", target->port_names[i]);
    text_add(text, "\n");
    write_core_facts(text, target->core);
    write_tendencies(text, target);
    write_thresholds(text, target);
    write_plugin_decisions(text, target);
    write_spaces(text, target);
    write_habits(text, target);
    write_routine_times(text, target);
}

static void write_ports(struct text *text, const struct target *target, uint64_t ports)
{
    for (; ports; ports &= ports - 1)
        text_format(text, "%s%s", target->port_names[__builtin_ctzll(ports)],
                    ports & (ports - 1) ? "|" : "");
}

static void write_port_uses(const struct writer *writer, struct text *text, const struct row *row)
{
    for (unsigned i = 0; i < row->port_use_count; i++) {
        const struct port_use *use = &row->port_uses[i];
        text_add(text, i ? "," : " ports=");
        if (writer->set_prefix)
            text_format(text, "%s%u", writer->set_prefix, map_get(&writer->port_sets, use->ports));
        else
            write_ports(text, writer->target, use->ports);
        if (use->time != IRCOST_CYCLE) {
            text_add(text, "*");
            text_add_thousandths(text, use->time);
        }
    }
}

static void write_count(struct text *text, const char *name, uint32_t count, uint32_t assumed)
{
    if (count != assumed)
        text_format(text, " %s=%u", name, count);
}

static void write_time(struct text *text, const char *name, uint32_t time, uint32_t assumed)
{
    if (time == assumed)
        return;
    text_format(text, " %s=", name);
    text_add_thousandths(text, time);
}

static void write_size(struct text *text, const char *name, struct code_size size)
{
    if (size.insns || size.bytes)
        text_format(text, " %s=%u/%u", name, size.insns, size.bytes);
}

static void write_value_latencies(struct text *text, const struct row *row, unsigned count)
{
    bool differ = false;
    for (unsigned i = 0; i < count; i++)
        differ |= row->value_latency[i] != row->latency;
    for (unsigned i = 0; differ && i < count; i++) {
        text_add(text, i ? "," : " from=");
        text_add_thousandths(text, row->value_latency[i]);
    }
}

static void write_arguments(struct text *text, const char *name, uint16_t arguments)
{
    if (arguments)
        text_format(text, " %s=", name);
    for (unsigned left = arguments; left; left &= left - 1)
        text_format(text, "%d%s", __builtin_ctz(left), left & (left - 1) ? "," : "");
}

void row_write_selection(struct text *text, const struct row *row)
{
    if (!same_guard(&row->guard, &OPEN_GUARD)) {
        text_add(text, " imm=");
        guard_write(text, &row->guard);
    }
    if (row->size_level)
        text_format(text, " for=%s", size_level_names[row->size_level]);
    write_arguments(text, "holds", row->form.holds);
    write_arguments(text, "loads", row->form.loads);
    if (row->form.user)
        text_format(text, " user=%s", call_user_names[row->form.user]);
}

static void write_price(const struct writer *writer, struct text *text, const struct row *row)
{
    const struct target *target = writer->target;
    text_add(text, source_name(row->source));
    row_write_selection(text, row);
    if (row->source == IRCOST_NO_LOWERING)
        return;
    write_arguments(text, "highs", row->form.highs);
    write_arguments(text, "lanes", row->form.lanes);
    write_count(text, "insns", row->size.insns, 1);
    write_count(text, "bytes", row->size.bytes, row->size.insns * target->shortest_insn);
    write_size(text, "setup", row->setup);
    write_size(text, "keep", row->keep);
    write_count(text, "calls", row->calls, 0);
    write_count(text, "uops", row->uops, row->size.insns);
    write_time(text, "latency", row->latency, (uint32_t)row->size.insns * IRCOST_CYCLE);
    write_value_latencies(
        text, row, row->callee ? row->form.value_count : target->shapes[row->shape].value_count);
    write_time(text, "writeback", row->writeback, 0);
    write_time(text, "throughput", row->throughput, implied_throughput(target, row));
    write_time(text, "setup-time", row->setup_time, 0);
    if (row->worst == NO_WORST)
        text_add(text, " worst=none");
    else
        write_time(text, "worst", row->worst, 0);
    write_count(text, "multiplies", row->multiplies, 0);
    write_port_uses(writer, text, row);
}

void row_write_types(struct text *text, const struct row *row)
{
    if (row->callee && !row->type.kind)
        text_add(text, "any");
    else
        value_type_write(text, row->type);
    if (row->second.kind != SCALAR_NONE) {
        text_add(text, ":");
        value_type_write(text, row->second);
    }
}

static void write_port_sets(struct writer *writer, const struct shape_rows *rows)
{
    const struct target *target = writer->target;
    for (const struct row *row = rows->rows; row < rows->rows + rows->count; row++)
        for (unsigned i = 0; i < row->port_use_count; i++) {
            uint32_t *number =
                map_slot(writer->text->arena, &writer->port_sets, row->port_uses[i].ports);
            if (*number != MAP_ABSENT)
                continue;
            *number = writer->port_sets.count;
            text_format(writer->text, "port-set %s%u ", writer->set_prefix, *number);
            write_ports(writer->text, target, row->port_uses[i].ports);
            text_add(writer->text, "\n");
        }
}

/* The next row to write of one chain. */
struct cursor {
    const struct row *row;
    const char *price;
};

typedef VECTOR(struct cursor) cursor_list;

static struct cursor cursor_at(const struct writer *writer, const struct row *row)
{
    struct text price = {.arena = writer->text->arena};
    if (row)
        write_price(writer, &price, row);
    return (struct cursor){row, text_string(&price)};
}

/* Writes the next row of the first chain, and of each later one whose next row has that price. */
static void write_line(const struct writer *writer, struct cursor *cursors, uint32_t count)
{
    const char *price = cursors[0].price;
    text_add(writer->text, " ");
    for (uint32_t i = 0, listed = 0; i < count && listed < TYPES_PER_LINE; i++) {
        if (strcmp(cursors[i].price, price) != 0)
            continue;
        text_add(writer->text, " ");
        row_write_types(writer->text, cursors[i].row);
        cursors[i] = cursor_at(writer, cursors[i].row->next);
        listed++;
    }
    text_format(writer->text, " %s\n", price);
}

static void write_chains(const struct writer *writer, const struct shape_rows *rows)
{
    cursor_list chains = {0};
    for (uint32_t i = 0; i < rows->count; i++)
        if (map_get(&rows->first_rows, row_key(rows->rows[i].type, rows->rows[i].second)) == i)
            VECTOR_PUSH(writer->text->arena, chains, cursor_at(writer, &rows->rows[i]));
    for (uint32_t i = 0; i < chains.count; i++)
        while (chains.items[i].row)
            write_line(writer, chains.items + i, chains.count - i);
}

static void write_shape(const struct writer *writer, uint32_t shape)
{
    const struct shape_rows *rows = target_shape_rows(writer->target, shape);
    if (rows->count)
        text_format(writer->text, "shape %s\n", writer->target->shapes[shape].text);
    write_chains(writer, rows);
}

void target_write_rows(struct text *text, const struct target *target, const bool *wanted,
                       bool name_port_sets)
{
    struct writer writer = {
        .text = text, .target = target, .set_prefix = name_port_sets ? "s" : NULL};
    for (uint32_t shape = 0; name_port_sets && shape < target->shape_count; shape++)
        write_port_sets(&writer, target_shape_rows(target, shape));
    for (uint32_t shape = 0; shape < target->shape_count; shape++)
        if (!wanted || wanted[shape])
            write_shape(&writer, shape);
}

struct passage_text {
    struct text names, rows;
};

void target_write_callees(struct text *text, const struct target *target,
                          const callee_list *callees, bool name_port_sets)
{
    struct arena *arena = text->arena;
    struct writer writer = {
        .text = text, .target = target, .set_prefix = name_port_sets ? "t" : NULL};
    for (uint32_t i = 0; name_port_sets && i < callees->count; i++)
        write_port_sets(&writer, callees->items[i].rows);
    VECTOR(struct passage_text) passages = {0};
    struct map numbers = {0};
    for (uint32_t i = 0; i < callees->count; i++) {
        const char *name = callees->items[i].name;
        struct passage_text own = {{.arena = arena}, {.arena = arena}};
        text_add(&own.names, *name == '"' ? "assembly" : "intrinsic");
        writer.text = &own.rows;
        write_chains(&writer, callees->items[i].rows);
        uint32_t *number =
            map_slot(arena, &numbers, hash_mix(hash_string(text_string(&own.rows)), *name == '"'));
        if (*number == MAP_ABSENT) {
            *number = passages.count;
            VECTOR_PUSH(arena, passages, own);
        }
        text_format(&passages.items[*number].names, " %s", name);
    }
    for (uint32_t i = 0; i < passages.count; i++)
        text_format(text, "%s\n%s", passages.items[i].names.chars,
                    text_string(&passages.items[i].rows));
}
