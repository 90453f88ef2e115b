/* Reads the members of a saved report's objects. The first key that is missing or of the wrong
 * kind is kept, so that reading needs no checks. Strings are copied. */
#ifndef IRCOST_SUMMARY_MEMBER_H
#define IRCOST_SUMMARY_MEMBER_H

#include "support/text.h"

#include <jansson.h>
#include <stdbool.h>

struct member_reader {
    struct arena *arena;
    const char *bad_key;
};

/* Notes the key as bad, unless the condition holds. */
void require_member(struct member_reader *reader, const char *key, bool condition);
const char *string_at(struct member_reader *reader, const json_t *object, const char *key);
/* Times `scale`, saturating. */
int64_t number_at(struct member_reader *reader, const json_t *object, const char *key,
                  int64_t scale);
const json_t *array_at(struct member_reader *reader, const json_t *object, const char *key);

const char *optional_string(struct member_reader *reader, const json_t *object, const char *key,
                            const char *otherwise);
int64_t optional_number(struct member_reader *reader, const json_t *object, const char *key,
                        int64_t scale, int64_t otherwise);
/* Empty where the key is absent. An item that is no string is "". */
word_list optional_words(struct member_reader *reader, const json_t *object, const char *key);
/* Each is 0 where the key is absent. */
uint32_t optional_count(const json_t *object, const char *key);
uint64_t optional_digest(const json_t *object, const char *key);

/* Fails if a key was bad, as not being a report of that command. */
ircost_status members_check(const struct member_reader *reader, const char *command,
                            ircost_error *error);

#endif
