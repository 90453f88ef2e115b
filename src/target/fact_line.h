/* The lines of a target file that state a fact about the processor: all but shapes, rows and the
 * names of other files. Each function begins after the line's key. */
#ifndef IRCOST_TARGET_FACT_LINE_H
#define IRCOST_TARGET_FACT_LINE_H

#include "target/draft.h"
#include "target/settings.h"

enum { MAX_SETTING = 1 << 30 };

/* One file, being read. */
struct reader {
    struct scanner scanner;
    struct draft *draft;
    struct reader_file *file;
    const struct reader *includer;
    bool past_identity; /* a line of another kind has been seen */
    bool has_shape;
    bool blamed; /* the error comes from a file that this one names, and has its caret */
    struct map keys_seen;
};

const char *copy_word(const struct reader *reader, struct word word);
/* Fails if this file has already had a line that begins as this one does, up to the cursor. */
ircost_status note_key(struct reader *reader, struct word key, unsigned which);

ircost_status read_setting(struct reader *reader, struct word key, const struct setting *setting);
ircost_status read_registers(struct reader *reader, struct word key);
ircost_status read_legal_types(struct reader *reader, struct word key);
ircost_status read_ports(struct reader *reader, struct word key);
ircost_status read_named_port_set(struct reader *reader, struct word key);
ircost_status read_habit(struct reader *reader, struct word key);
ircost_status read_tendencies(struct reader *reader, struct word key);
ircost_status read_threshold(struct reader *reader, struct word key);
ircost_status read_plugin_decisions(struct reader *reader, struct word key);
ircost_status read_space(struct reader *reader, struct word key);
ircost_status read_core_facts(struct reader *reader, struct word key);
ircost_status read_callee_line(struct reader *reader, struct word key);

#endif
