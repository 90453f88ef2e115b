#include "llvm/mark/host.h"

#include "target/scanner.h"
#include "llvm/read/attribute.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

static const char *take_message(struct arena *arena, char *message)
{
    const char *copy = arena_copy_string(arena, message);
    LLVMDisposeMessage(message);
    return copy;
}

const char *host_triple(struct arena *arena)
{
    return take_message(arena, LLVMGetDefaultTargetTriple());
}

word_list missing_features(struct arena *arena, const struct ir_module *module)
{
    const char *host = take_message(arena, LLVMGetHostCPUFeatures());
    word_list missing = {0};
    for (struct word feature; list_next(&host, &feature);) {
        if (feature.chars[0] != '-')
            continue;
        const char *wanted =
            arena_format(arena, "+%.*s", (int)feature.length - 1, feature.chars + 1);
        for (uint32_t global = 0; global < module->globals.count; global++) {
            const char *features = module->globals.items[global].features;
            if (features && strstr(features, wanted) && list_has(features, word_of(wanted))) {
                VECTOR_PUSH(arena, missing, wanted + 1);
                break;
            }
        }
    }
    return missing;
}

void turn_features_off(struct arena *arena, const struct ir_module *module, word_list features)
{
    struct text list = {.arena = arena};
    for (uint32_t global = 0; features.count && global < module->globals.count; global++) {
        const struct ir_global *function = &module->globals.items[global];
        if (function->kind != IR_FUNCTION || !function->defined || !*function->features)
            continue;
        list.length = 0;
        text_add(&list, function->features);
        for (uint32_t at = 0; at < features.count; at++)
            text_format(&list, ",-%s", features.items[at]);
        add_text_attribute(function->origin, "target-features", list.chars);
    }
}
