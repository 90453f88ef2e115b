#include "cli/options/entry_plan.h"

#include "interpret/value/algebra.h"
#include "interpret/value/float.h"
#include "llvm/import/argument_names.h"

#include "support/strings.h"
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* One NAME=VALUE. */
struct setting {
    struct session *session;
    const char *flag, *word, *value;
    struct argument_plan *plan;
    const struct ir_type *type; /* NULL for a word of the command line, or a file */
};

static bool takes_bytes(const struct setting *setting)
{
    return !setting->type || setting->type->kind == IR_TYPE_POINTER ||
           (has_prefix(setting->plan->name, GLOBAL_PREFIX) &&
            (setting->type->kind == IR_TYPE_ARRAY || setting->type->kind == IR_TYPE_STRUCT));
}

static enum exit_status refuse(const struct setting *setting, const char *wanted)
{
    return cli_usage(setting->session->cli, "--%s %s: expected %s", setting->flag, setting->word,
                     wanted);
}

/* Up to `stop`, as signed or unsigned in `width` bits; *negative tells which. */
static bool parse_integer(const char *text, char stop, uint32_t width, uint64_t *bits,
                          bool *negative)
{
    char *end = NULL;
    errno = 0;
    *negative = text[0] == '-';
    const char *digits = text + *negative;
    uint64_t magnitude = strtoull(digits, &end, has_prefix(digits, "0x") ? 16 : 10);
    *bits = *negative ? 0 - magnitude : magnitude;
    return *digits >= '0' && *digits <= '9' && !errno && *end == stop &&
           magnitude <= (*negative ? (width_mask(width) / 2) + 1 : width_mask(width));
}

static enum exit_status size_buffer(const struct setting *setting)
{
    uint64_t size = 0;
    bool negative = false;
    bool is_string = !strcmp(setting->flag, "string");
    if (!takes_bytes(setting))
        return refuse(setting, "an argument that is a pointer");
    if (!setting->type && is_string != plans_a_word(setting->plan))
        return refuse(setting, is_string ? "--buffer for a file"
                                         : "--string for a word of the command line");
    if (!parse_integer(setting->value, 0, WORD_BITS, &size, &negative) || size >= MAX_BUFFER_BYTES)
        return refuse(setting, "a number of bytes below 1048576");
    setting->plan->free_size = (uint32_t)size;
    setting->plan->size = (uint32_t)size + is_string;
    setting->plan->bytes = NULL;
    return EXIT_DONE;
}

static enum exit_status fix_bytes(const struct setting *setting)
{
    struct arena *arena = setting->session->cli->arena;
    struct argument_plan *plan = setting->plan;
    const char *text = setting->value;
    if (setting->type && (!strcmp(text, "null") || !strcmp(text, "0"))) {
        plan->size = 0;
    } else if (has_prefix(text, "text:")) {
        plan->bytes = (const uint8_t *)text + strlen("text:");
        plan->size =
            (uint32_t)(strlen(text) - strlen("text:") + (setting->type || plans_a_word(plan)));
    } else if (has_prefix(text, "hex:")) {
        text += strlen("hex:");
        if (strlen(text) % 2 || text[strspn(text, "0123456789abcdefABCDEF")])
            return refuse(setting, "two hexadecimal digits for each byte");
        uint8_t *bytes = ARENA_ARRAY(arena, uint8_t, strlen(text) / 2 + 1);
        for (plan->size = 0; *text; text += 2)
            bytes[plan->size++] = (uint8_t)strtoul((char[]){text[0], text[1], 0}, NULL, 16);
        plan->bytes = bytes;
        plan->size += !setting->type && plans_a_word(plan);
    } else {
        return refuse(setting, setting->type ? "null, text:WORDS or hex:BYTES for a pointer"
                                             : "text:WORDS or hex:BYTES");
    }
    return EXIT_DONE;
}

static enum exit_status fix_value(const struct setting *setting)
{
    struct arena *arena = setting->session->cli->arena;
    struct argument_plan *plan = setting->plan;
    uint64_t bits = 0;
    bool negative = false;
    char *end = NULL;
    struct value value;
    plan->free_size = 0;
    if (takes_bytes(setting))
        return fix_bytes(setting);
    struct value_type type = setting->type->value;
    if (setting->type->kind == IR_TYPE_FLOAT && float_format_of(type)) {
        value = float_from_double(arena, float_format_of(type), strtod(setting->value, &end));
        if (*end || end == setting->value)
            return refuse(setting, "a number");
    } else if (setting->type->kind == IR_TYPE_INTEGER &&
               parse_integer(setting->value, 0, type.bits, &bits, &negative)) {
        value = resize(&setting->session->replayer->machine->terms, known(bits, WORD_BITS),
                       type.bits, negative);
    } else {
        return refuse(setting, "an integer that fits the argument");
    }
    uint8_t *bytes = ARENA_ARRAY(arena, uint8_t, plan->size);
    for (uint32_t byte = 0; byte < MIN(plan->size, bytes_in(type.bits)); byte++)
        bytes[setting->session->module.ir->big_endian ? plan->size - 1 - byte : byte] =
            (uint8_t)(value_words(&value)[byte / 8] >> (8 * (byte % 8)));
    plan->bytes = bytes;
    return EXIT_DONE;
}

static enum exit_status set_range(const struct setting *setting)
{
    struct argument_plan *plan = setting->plan;
    uint32_t width = setting->type ? setting->type->value.bits : 0;
    const char *colon = strchr(setting->value, ':');
    bool low_negative = false;
    bool high_negative = false;
    if (!setting->type || setting->type->kind != IR_TYPE_INTEGER || width > WORD_BITS)
        return refuse(setting, "an argument that is an integer of at most 64 bits");
    if (!colon || !parse_integer(setting->value, ':', width, &plan->low, &low_negative) ||
        !parse_integer(colon + 1, 0, width, &plan->high, &high_negative) ||
        (low_negative == high_negative ? plan->low > plan->high
                                       : high_negative || plan->high > width_mask(width) / 2))
        return refuse(setting, "LOW:HIGH, in that order and within the argument's type");
    plan->has_range = true;
    return EXIT_DONE;
}

static enum exit_status leave_open(const struct setting *setting)
{
    return setting->value ? refuse(setting, "a name alone") : EXIT_DONE;
}

static enum exit_status refuse_name(const struct setting *setting, const struct entry_plans *plans)
{
    return refuse(setting, arena_format(setting->session->cli->arena, "NAME=VALUE, for %s",
                                        describe_input_names(plans)));
}

static enum exit_status find_input(struct setting *setting, struct entry_plans *plans,
                                   const char *name)
{
    struct planned_input found = plan_input(plans, name);
    setting->plan = found.plan;
    setting->type = found.type;
    if (found.plan)
        return EXIT_DONE;
    return found.expected ? refuse(setting, found.expected) : refuse_name(setting, plans);
}

static enum exit_status apply_flag(struct session *session, struct entry_plans *plans,
                                   const char *flag, const word_list *words,
                                   enum exit_status (*apply_one)(const struct setting *))
{
    struct arena *arena = session->cli->arena;
    for (uint32_t at = 0; at < words->count; at++) {
        const char *word = words->items[at];
        size_t length = strcspn(word, "=");
        struct setting setting = {.session = session,
                                  .flag = flag,
                                  .word = word,
                                  .value = word[length] ? word + length + 1 : NULL};
        if (!setting.value && apply_one != leave_open)
            return refuse_name(&setting, plans);
        CLI_TRY(find_input(&setting, plans, arena_copy_text(arena, word, length)));
        CLI_TRY(apply_one(&setting));
        if (setting.type && setting.type->kind != IR_TYPE_POINTER &&
            setting.plan->size > setting.type->size)
            return refuse(&setting, arena_format(arena, "at most the variable's %" PRIu64 " bytes",
                                                 setting.type->size));
    }
    return EXIT_DONE;
}

/* The given words take the places that no flag has named. */
static enum exit_status plan_command_line(struct cli *cli, struct entry_plans *plans,
                                          word_list words)
{
    if (words.count && !takes_command_line(plans->entry))
        return cli_usage(cli, "--arg is for main; give an argument of another entry with --fix");
    uint32_t count = words.count + count_words(plans);
    for (uint32_t at = 0; at < words.count; at++)
        VECTOR_PUSH(cli->arena, plans->list,
                    (struct argument_plan){.name = missing_word(plans, count),
                                           .size = (uint32_t)strlen(words.items[at]) + 1,
                                           .bytes = (const uint8_t *)words.items[at]});
    const char *missing = missing_word(plans, count);
    if (missing)
        return cli_usage(cli, "%s is missing, although a later word is given; give it with --arg",
                         missing);
    return EXIT_DONE;
}

enum exit_status plan_entry(struct session *session, const struct entry_flags *flags,
                            struct entry_plans *plans)
{
    struct arena *arena = session->cli->arena;
    *plans = plan_arguments(session->set.program, session->entry,
                            argument_names(arena, ir_function_global(session->entry)->origin));
    CLI_TRY(apply_flag(session, plans, "symbolic", &flags->symbolic, leave_open));
    CLI_TRY(apply_flag(session, plans, "buffer", &flags->buffers, size_buffer));
    CLI_TRY(apply_flag(session, plans, "string", &flags->strings, size_buffer));
    CLI_TRY(apply_flag(session, plans, "fix", &flags->fixed, fix_value));
    CLI_TRY(apply_flag(session, plans, "range", &flags->ranges, set_range));
    CLI_TRY(plan_command_line(session->cli, plans, flags->words));
    note_plans(plans, &session->set.assumptions);
    for (uint32_t index = 0; index < flags->ranges.count; index++) {
        const char *word = flags->ranges.items[index];
        int length = (int)strcspn(word, "=");
        count_note(arena, &session->set.assumptions, "%.*s lies in %s", length, word,
                   word + length + 1);
    }
    return EXIT_DONE;
}
