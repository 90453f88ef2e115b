#include "target/fact_line.h"

enum { MAX_LEGAL_TYPES = 256, MAX_REGISTER_FIELD = 1 << 16 };

static const char *const flag_names[] = {"no", "yes"};

const char *copy_word(const struct reader *reader, struct word word)
{
    return arena_copy_text(reader->draft->arena, word.chars, word.length);
}

ircost_status note_key(struct reader *reader, struct word key, unsigned which)
{
    uint32_t *line = map_slot(reader->draft->arena, &reader->keys_seen,
                              hash_mix(hash_bytes(key.chars, key.length), which));
    if (*line != MAP_ABSENT)
        return scan_fail(&reader->scanner, key.chars, "'%.*s' is repeated; line %u has it already",
                         (int)(reader->scanner.at - key.chars), key.chars, *line);
    *line = reader->scanner.start.line;
    return IRCOST_OK;
}

static ircost_status read_setting_value(struct reader *reader, const struct setting *setting)
{
    struct scanner *scanner = &reader->scanner;
    void *field = (char *)reader->draft->target + setting->offset;
    unsigned chosen;
    int64_t number;
    switch (setting->kind) {
    case SETTING_TEXT:
        if (scan_at_line_end(scanner))
            return scan_unexpected(scanner, scanner->at, "a value");
        *(const char **)field = copy_word(reader, scan_rest(scanner));
        break;
    case SETTING_FLAG:
        TRY(scan_choice(scanner, flag_names, COUNT_OF(flag_names), &chosen));
        *(bool *)field = chosen;
        break;
    case SETTING_NUMBER:
        TRY(scan_integer(scanner, setting->least, MAX_SETTING, &number));
        *(uint32_t *)field = (uint32_t)number;
        break;
    case SETTING_CYCLES:
        TRY(scan_thousandths(scanner, 0, MAX_TIME, &number));
        *(uint32_t *)field = (uint32_t)number;
        break;
    case SETTING_ORDER:
        TRY(scan_choice(scanner, induction_order_names, COUNT_OF(induction_order_names), &chosen));
        *(enum induction_order *)field = chosen;
        break;
    }
    return IRCOST_OK;
}

ircost_status read_setting(struct reader *reader, struct word key, const struct setting *setting)
{
    TRY(note_key(reader, key, 0));
    if (setting_is_identity(setting) && reader->past_identity)
        return scan_fail(&reader->scanner, key.chars,
                         "'%s' belongs at the top of the file, with 'name'", setting->key);
    return read_setting_value(reader, setting);
}

ircost_status read_registers(struct reader *reader, struct word key)
{
    static const char *const names[] = {"count", "bits", "saved", "arguments"};
    struct scanner *scanner = &reader->scanner;
    unsigned class;
    TRY(scan_choice(scanner, register_class_names, REGISTER_CLASSES, &class));
    TRY(note_key(reader, key, class));
    struct register_file *file = &reader->draft->target->registers[class];
    uint32_t *const fields[] = {&file->count, &file->bits, &file->saved, &file->arguments};
    for (unsigned seen = 0; !scan_at_line_end(scanner);) {
        unsigned field;
        int64_t value;
        TRY(scan_field(scanner, names, COUNT_OF(names), &seen, &field));
        TRY(scan_integer(scanner, 0, MAX_REGISTER_FIELD, &value));
        *fields[field] = (uint32_t)value;
    }
    return IRCOST_OK;
}

ircost_status read_legal_types(struct reader *reader, struct word key)
{
    TRY(note_key(reader, key, 0));
    struct target *target = reader->draft->target;
    struct value_type *types =
        ARENA_ARRAY(reader->draft->arena, struct value_type, MAX_LEGAL_TYPES);
    target->legal_types = types;
    target->legal_type_count = 0;
    do {
        if (target->legal_type_count == MAX_LEGAL_TYPES)
            return scan_fail(&reader->scanner, reader->scanner.at,
                             "a target has at most %d legal types", MAX_LEGAL_TYPES);
        TRY(scan_type(&reader->scanner, &types[target->legal_type_count++]));
    } while (!scan_at_line_end(&reader->scanner));
    return IRCOST_OK;
}

static ircost_status name_port_set(struct reader *reader, struct word name, uint64_t ports)
{
    struct draft *draft = reader->draft;
    if (!name.length)
        return scan_unexpected(&reader->scanner, name.chars, "a name");
    uint32_t *number =
        map_slot(draft->arena, &draft->port_set_numbers, hash_bytes(name.chars, name.length));
    if (*number != MAP_ABSENT)
        return scan_fail(&reader->scanner, name.chars, "'%.*s' already names a port or a set",
                         WORD_ARGUMENTS(name));
    *number = draft->port_sets.count;
    VECTOR_PUSH(draft->arena, draft->port_sets, ports);
    return IRCOST_OK;
}

ircost_status read_ports(struct reader *reader, struct word key)
{
    TRY(note_key(reader, key, 0));
    struct target *target = reader->draft->target;
    do {
        struct word name = scan_name(&reader->scanner);
        if (target->port_count == TARGET_MAX_PORTS)
            return scan_fail(&reader->scanner, name.chars, "a target has at most %d ports",
                             TARGET_MAX_PORTS);
        TRY(name_port_set(reader, name, UINT64_C(1) << target->port_count));
        target->port_names[target->port_count++] = copy_word(reader, name);
    } while (!scan_at_line_end(&reader->scanner));
    return IRCOST_OK;
}

ircost_status read_named_port_set(struct reader *reader, struct word key)
{
    (void)key;
    struct word name = scan_name(&reader->scanner);
    uint64_t ports;
    TRY(read_port_set(reader->draft, &reader->scanner, &ports));
    return name_port_set(reader, name, ports);
}

ircost_status read_habit(struct reader *reader, struct word key)
{
    static const char *const names[] = {"insns", "bytes"};
    struct scanner *scanner = &reader->scanner;
    static const char former[] =
#include "target/former_habits.def"
        ;
    struct scanner ahead = *scanner;
    unsigned habit = HABIT_COUNT;
    if (list_has(former, scan_name(&ahead))) {
        *scanner = ahead;
    } else {
        TRY(scan_choice(scanner, habit_names, HABIT_COUNT, &habit));
        TRY(note_key(reader, key, habit));
    }
    int64_t rates[COUNT_OF(names)] = {0};
    for (unsigned seen = 0; !scan_at_line_end(scanner);) {
        unsigned field;
        TRY(scan_field(scanner, names, COUNT_OF(names), &seen, &field));
        TRY(scan_thousandths(scanner, -MAX_TIME, MAX_TIME, &rates[field]));
    }
    if (habit < HABIT_COUNT)
        reader->draft->target->habits[habit] = (struct habit_rate){
            .stated = true, .insns = (int32_t)rates[0], .bytes = (int32_t)rates[1]};
    return IRCOST_OK;
}

ircost_status read_tendencies(struct reader *reader, struct word key)
{
    TRY(note_key(reader, key, 0));
    reader->draft->target->tendencies = 0;
    while (!scan_at_line_end(&reader->scanner)) {
        unsigned tendency;
        TRY(scan_choice(&reader->scanner, tendency_names, TENDENCY_COUNT, &tendency));
        reader->draft->target->tendencies |= UINT64_C(1) << tendency;
    }
    return IRCOST_OK;
}

ircost_status read_threshold(struct reader *reader, struct word key)
{
    unsigned threshold;
    TRY(scan_choice(&reader->scanner, threshold_names, THRESHOLD_COUNT, &threshold));
    TRY(note_key(reader, key, threshold));
    for (unsigned goal = 0; goal < 2; goal++) {
        int64_t value = THRESHOLD_OFF;
        if (!scan_accept(&reader->scanner, "off"))
            TRY(scan_thousandths(&reader->scanner, 0, MAX_TIME, &value));
        reader->draft->target->thresholds[threshold][goal] = (uint32_t)value;
    }
    return IRCOST_OK;
}

ircost_status read_plugin_decisions(struct reader *reader, struct word key)
{
    unsigned goal;
    TRY(scan_choice(&reader->scanner, goal_names, COUNT_OF(goal_names), &goal));
    TRY(note_key(reader, key, goal));
    struct plugin_decisions *decisions = &reader->draft->target->plugin[goal];
    *decisions = (struct plugin_decisions){.stated = true};
    while (!scan_at_line_end(&reader->scanner)) {
        unsigned decision;
        TRY(scan_choice(&reader->scanner, plugin_decision_names, PLUGIN_DECISION_COUNT, &decision));
        decisions->set |= 1U << decision;
    }
    return IRCOST_OK;
}

ircost_status read_space(struct reader *reader, struct word key)
{
    static const char *const names[] = {"per-lane", "latency"};
    struct scanner *scanner = &reader->scanner;
    int64_t number;
    TRY(scan_integer(scanner, 0, TARGET_MAX_SPACES - 1, &number));
    TRY(note_key(reader, key, (unsigned)number));
    struct word name = scan_name(scanner);
    if (!name.length || *scanner->at == '=')
        return scan_unexpected(scanner, name.chars, "the address space's name");
    unsigned per_lane = 0;
    int64_t latency = 0;
    for (unsigned seen = 0; !scan_at_line_end(scanner);) {
        unsigned field;
        TRY(scan_field(scanner, names, COUNT_OF(names), &seen, &field));
        TRY(field ? scan_thousandths(scanner, 0, MAX_TIME, &latency)
                  : scan_choice(scanner, flag_names, COUNT_OF(flag_names), &per_lane));
    }
    reader->draft->target->spaces[number] =
        (struct address_space){copy_word(reader, name), per_lane, (uint32_t)latency};
    return IRCOST_OK;
}
