/* The keys of a target file that set one field each, listed once for the reader and the writer. */
#ifndef IRCOST_TARGET_SETTINGS_H
#define IRCOST_TARGET_SETTINGS_H

#include "target/target.h"

enum { TARGET_FORMAT_VERSION = 1 };
#define TARGET_MAGIC "ircost-target"

enum setting_kind {
    SETTING_TEXT,   /* const char *: the rest of the line */
    SETTING_FLAG,   /* bool: yes or no */
    SETTING_NUMBER, /* uint32_t */
    SETTING_CYCLES, /* uint32_t, in thousandths */
    SETTING_ORDER,  /* enum induction_order */
};

struct setting {
    const char *key;
    size_t offset; /* in struct target */
    enum setting_kind kind;
    uint32_t least;
};

extern const struct setting settings[];
extern const size_t setting_count;

/* These come first in a file, so that a registry need read no further. */
static inline bool setting_is_identity(const struct setting *setting)
{
    return setting->offset < sizeof(struct target_identity);
}

void setting_write(struct text *text, const struct setting *setting, const struct target *target);

extern const char *const habit_names[HABIT_COUNT];
extern const char *const tendency_names[TENDENCY_COUNT];
extern const char *const threshold_names[THRESHOLD_COUNT];
extern const char *const plugin_decision_names[PLUGIN_DECISION_COUNT];
extern const char *const goal_names[2];
extern const char *const register_class_names[REGISTER_CLASSES];
extern const char *const size_level_names[SIZE_MINSIZE + 1];
extern const char *const induction_order_names[ORDER_CYCLES + 1];

#endif
