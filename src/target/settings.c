#include "target/settings.h"

#define AT(field) offsetof(struct target, field)

const struct setting settings[] = {
    {"name", AT(identity.name), SETTING_TEXT, 0},
    {"description", AT(identity.description), SETTING_TEXT, 0},
    {"triple", AT(identity.triple), SETTING_TEXT, 0},
    {"cpu", AT(identity.cpu), SETTING_TEXT, 0},
    {"features", AT(identity.features), SETTING_TEXT, 0},
    {"enabled", AT(identity.enabled), SETTING_TEXT, 0},
    {"accepts", AT(identity.accepts), SETTING_TEXT, 0},
    {"aliases", AT(identity.aliases), SETTING_TEXT, 0},
    {"baseline", AT(identity.baseline), SETTING_FLAG, 0},
    {"pointer-bits", AT(pointer_bits), SETTING_NUMBER, 8},
    {"issue-width", AT(issue_width), SETTING_NUMBER, 1},
    {"in-order", AT(in_order), SETTING_FLAG, 0},
    {"window", AT(window), SETTING_NUMBER, 0},
    {"store-forward", AT(store_forward), SETTING_CYCLES, 0},
    {"variable-multiply-bits", AT(variable_multiply_bits), SETTING_NUMBER, 0},
    {"loop-branch", AT(loop_branch), SETTING_CYCLES, 0},
    {"result-in-first-argument", AT(result_in_first_argument), SETTING_FLAG, 0},
    {"vector-length", AT(vector_length), SETTING_NUMBER, 0},
    {"vscale-bits", AT(vscale_bits), SETTING_NUMBER, 0},
    {"shortest-insn", AT(shortest_insn), SETTING_NUMBER, 1},
    {"longest-insn", AT(longest_insn), SETTING_NUMBER, 0},
    {"branch-reach", AT(branch_reach), SETTING_NUMBER, 1},
    {"jump-reach", AT(jump_reach), SETTING_NUMBER, 1},
    {"short-scratch-registers", AT(short_scratch_registers), SETTING_NUMBER, 0},
    {"short-saved-registers", AT(short_saved_registers), SETTING_NUMBER, 0},
    {"loop-align", AT(loop_align), SETTING_NUMBER, 0},
    {"loop-align-limit", AT(loop_align_limit), SETTING_NUMBER, 0},
    {"jump-table-cases", AT(jump_table_cases), SETTING_NUMBER, 0},
    {"jump-table-entry", AT(jump_table_entry), SETTING_NUMBER, 0},
    {"induction-order", AT(induction_order), SETTING_ORDER, 0},
    {"free-immediate-bits", AT(free_immediate_bits), SETTING_NUMBER, 0},
    {"wave-lanes", AT(wave_lanes), SETTING_NUMBER, 0},
    {"divergent", AT(divergent_intrinsics), SETTING_TEXT, 0},
    {"uniform", AT(uniform_intrinsics), SETTING_TEXT, 0},
};
const size_t setting_count = COUNT_OF(settings);

_Static_assert(offsetof(struct target, identity) == 0, "setting_is_identity() relies on it");

const char *const habit_names[HABIT_COUNT] = {
#define HABIT(id, name, ...) name,
#include "target/habit.def"
#undef HABIT
};
_Static_assert(TENDENCY_COUNT <= 64, "a target has one bit of a word for each tendency");

const char *const tendency_names[TENDENCY_COUNT] = {
#define TENDENCY(id, name) name,
#include "target/tendency.def"
#undef TENDENCY
};
const char *const threshold_names[THRESHOLD_COUNT] = {
#define THRESHOLD(id, name) name,
#include "target/threshold.def"
#undef THRESHOLD
};
const char *const plugin_decision_names[PLUGIN_DECISION_COUNT] = {
#define PLUGIN_DECISION(id, name) name,
#include "target/plugin_decision.def"
#undef PLUGIN_DECISION
};
const char *const goal_names[] = {"speed", "size"};
const char *const register_class_names[] = {"integer", "float", "vector"};
const char *const size_level_names[] = {"speed", "optsize", "minsize"};
const char *const induction_order_names[] = {"registers", "instructions", "cycles"};

void setting_write(struct text *text, const struct setting *setting, const struct target *target)
{
    const void *field = (const char *)target + setting->offset;
    switch (setting->kind) {
    case SETTING_TEXT:
        text_add(text, *(const char *const *)field ? *(const char *const *)field : "");
        break;
    case SETTING_FLAG:
        text_add(text, *(const bool *)field ? "yes" : "no");
        break;
    case SETTING_NUMBER:
        text_format(text, "%u", *(const uint32_t *)field);
        break;
    case SETTING_CYCLES:
        text_add_thousandths(text, *(const uint32_t *)field);
        break;
    case SETTING_ORDER:
        text_add(text, induction_order_names[*(const enum induction_order *)field]);
        break;
    }
}
