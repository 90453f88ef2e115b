/* What `ircost targets` lists, shows and checks. A target as text is target/writer.h's. */
#ifndef IRCOST_REPORT_TARGET_TARGETS_H
#define IRCOST_REPORT_TARGET_TARGETS_H

#include "format/json.h"
#include "model/price/gaps.h"
#include "target/callee.h"
#include "target/registry.h"

void write_registry_json(struct text *out, const struct registry *registry);
void write_registry_text(struct text *out, const struct registry *registry, uint32_t width);

/* With the rows of each shape that `wanted` marks. */
void write_target_json(struct text *out, const struct target *target, const bool *wanted,
                       const callee_list *callees);

/* As one item of an array. */
void put_target_gaps(struct json *json, const struct target *target, const gap_list *gaps);
void write_target_gaps_text(struct text *out, const struct target *target, const gap_list *gaps,
                            uint32_t width);

#endif
