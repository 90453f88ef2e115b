/* What the tools said, kept in a folder that the user names. An entry's name is a hash of all that
 * the tools were given and of their version. It holds no prediction of ours, so none goes stale. */
#include "cli/audit/trial.h"
#include "support/strings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ENTRY_BYTES = 255 << 20 };

static const char heading[] = "ircost-audit 1\n";

typedef VECTOR(int64_t *) field_list;

static field_list measured_fields(const struct trial *trial)
{
    field_list fields = {0};
    for (uint32_t i = 0; i < trial->functions.count; i++) {
        struct trial_function *function = &trial->functions.items[i];
        VECTOR_PUSH(trial->arena, fields, &function->true_bytes);
        VECTOR_PUSH(trial->arena, fields, &function->true_insns);
        VECTOR_PUSH(trial->arena, fields, &function->llvm_size);
        for (uint32_t k = 0; k < function->loop_count; k++) {
            VECTOR_PUSH(trial->arena, fields, &function->loops[k].true_cycles);
            VECTOR_PUSH(trial->arena, fields, &function->loops[k].llvm_throughput);
        }
    }
    return fields;
}

const char *cache_stem(const struct trial *trial, const char *folder, const char *file)
{
    const struct target *target = trial->functions.items[0].target;
    struct text asked = {.arena = trial->arena};
    text_format(&asked, "%s %s %s %s %d", trial->tools->version, trial->triple,
                target->identity.cpu, target->identity.features,
                (trial->tools->opt != NULL) + 2 * !trial->tools->mca);
    for (uint32_t i = 0; i < trial->functions.count; i++)
        text_format(&asked, " %s", trial->functions.items[i].symbol);
    uint64_t key = hash_mix(hash_bytes(asked.chars, asked.length),
                            hash_bytes(trial->bitcode.chars, trial->bitcode.length));
    const char *slash = strrchr(file, '/');
    return arena_format(trial->arena, "%s/%.100s-%016" PRIx64, folder, slash ? slash + 1 : file,
                        key);
}

bool cache_load(struct trial *trial, const char *stem)
{
    struct text entry = {.arena = trial->arena};
    const char *path = arena_format(trial->arena, "%s.truth", stem);
    if (text_read_file(&entry, path, MAX_ENTRY_BYTES, NULL) != IRCOST_OK ||
        !has_prefix(entry.chars, heading))
        return false;
    field_list fields = measured_fields(trial);
    int64_t *values = ARENA_ARRAY(trial->arena, int64_t, fields.count);
    char *cursor = entry.chars + strlen(heading);
    for (uint32_t i = 0; i < fields.count; i++) {
        const char *start = cursor;
        values[i] = strtoll(start, &cursor, 10);
        if (cursor == start || *cursor++ != '\n')
            return false;
    }
    if (*cursor)
        return false;
    for (uint32_t i = 0; i < fields.count; i++)
        *fields.items[i] = values[i];
    return true;
}

enum exit_status cache_store(const struct trial *trial, const char *stem)
{
    struct text entry = {.arena = trial->arena};
    text_add(&entry, heading);
    field_list fields = measured_fields(trial);
    for (uint32_t i = 0; i < fields.count; i++)
        text_format(&entry, "%" PRId64 "\n", *fields.items[i]);
    CLI_TRY(cli_write_output(trial->cli, arena_format(trial->arena, "%s.s", stem),
                             trial->assembly.chars, trial->assembly.length));
    return cli_write_output(trial->cli, arena_format(trial->arena, "%s.truth", stem), entry.chars,
                            entry.length);
}
