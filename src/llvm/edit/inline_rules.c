/* LLVM's rules are in Attributes.td, InlineCost.cpp and each target's areInlineCompatible(). The C
 * API reaches none of them, and each release adds some. So any difference between the attributes
 * of caller and callee is an obstacle, unless it is known to be harmless. A call that is refused
 * here is left unmarked, and LLVM's inliner may still take it. */
#include "llvm/edit/inline_rules.h"

#include "support/strings.h"
#include "llvm/import/importer.h"
#include "llvm/read/attribute.h"

#include <stdlib.h>

enum agreement {
    MUST_AGREE,
    MAY_DIFFER,
    CALLER_MAY_ADD,  /* a restriction that the callee's code can bear, but must not lose */
    PROTECTOR_LEVEL, /* both have one or neither; the inliner takes the higher */
    NEEDS_THE_CALL,  /* it acts where the callee is entered */
};

struct rule {
    const char *name;
    enum agreement agreement;
};

static const struct {
    enum agreement agreement;
    const char *names;
} known[] = {
    /* What a function does, which is as true of its body wherever that stands. */
    {MAY_DIFFER, "memory readnone readonly writeonly argmemonly inaccessiblememonly "
                 "inaccessiblemem_or_argmemonly nounwind willreturn noreturn nofree nosync "
                 "norecurse nocallback speculatable convergent returns_twice allockind allocsize "
                 "alloc-family alloc-variant-zeroed nocreateundeforpoison nodivergencesource"},
    /* How it is optimized, called and laid out. */
    {MAY_DIFFER, "cold hot optsize minsize optnone inlinehint alwaysinline noinline nobuiltin "
                 "noduplicate nomerge nonlazybind uwtable frame-pointer inline-max-stacksize"},
    /* The inliner merges these into the caller's. */
    {MAY_DIFFER, "mustprogress noimplicitfloat speculative_load_hardening no-jump-tables "
                 "min-legal-vector-width less-precise-fpmad no-infs-fp-math no-nans-fp-math "
                 "no-signed-zeros-fp-math profile-sample-accurate"},
    {PROTECTOR_LEVEL, "ssp sspstrong sspreq"},
    {CALLER_MAY_ADD, "no-builtins null_pointer_is_valid"},
    {NEEDS_THE_CALL, "presplitcoroutine coroutine.presplit loader-replaceable hybrid_patchable "
                     "marked_for_windows_hot_patching instrument-function-entry "
                     "instrument-function-exit aarch64_new_za aarch64_new_zt0 "
                     "aarch64_pstate_za_new interrupt"},
    /* As does any other. These are listed since the C API cannot give their names. */
    {MUST_AGREE, "sanitize_address sanitize_thread sanitize_type sanitize_memory "
                 "sanitize_hwaddress sanitize_memtag sanitize_numerical_stability "
                 "sanitize_realtime sanitize_realtime_blocking disable_sanitizer_instrumentation "
                 "nosanitize_coverage nosanitize_bounds safestack shadowcallstack noprofile "
                 "strictfp noredzone nocf_check alignstack vscale_range"},
};

struct function_facts {
    uint32_t attribute_count;
    LLVMAttributeRef *attributes; /* LLVM keeps one object for equal ones */
    bool has_block_address;
};

struct checker {
    struct arena *arena;
    bool semantic_interposition;
    struct map rule_places, function_places;
    VECTOR(struct rule) rules;
    VECTOR(const struct function_facts *) functions;
};

static bool is_named(LLVMAttributeRef attribute, const char *name, size_t length)
{
    if (!LLVMIsStringAttribute(attribute))
        return LLVMGetEnumAttributeKind(attribute) == LLVMGetEnumAttributeKindForName(name, length);
    unsigned key_length = 0;
    const char *key = LLVMGetStringAttributeKind(attribute, &key_length);
    return same_word((struct word){key, key_length}, (struct word){name, length});
}

static struct rule look_up_rule(struct arena *arena, LLVMAttributeRef attribute)
{
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        for (const char *name = known[i].names; *name; name += *name == ' ') {
            size_t length = strcspn(name, " ");
            if (is_named(attribute, name, length))
                return (struct rule){arena_copy_text(arena, name, length), known[i].agreement};
            name += length;
        }
    }
    if (!LLVMIsStringAttribute(attribute))
        return (struct rule){"an attribute", MUST_AGREE};
    unsigned length = 0;
    const char *key = LLVMGetStringAttributeKind(attribute, &length);
    key = arena_copy_text(arena, key, length);
    return (struct rule){key, has_prefix(key, "no-builtin-") ? CALLER_MAY_ADD : MUST_AGREE};
}

static struct rule rule_of(struct checker *checker, LLVMAttributeRef attribute)
{
    uint32_t *place = map_slot(checker->arena, &checker->rule_places, pointer_key(attribute));
    if (*place == MAP_ABSENT) {
        *place = checker->rules.count;
        VECTOR_PUSH(checker->arena, checker->rules, look_up_rule(checker->arena, attribute));
    }
    return checker->rules.items[*place];
}

static bool has_block_address(LLVMValueRef function)
{
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
        for (LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(block)); use;
             use = LLVMGetNextUse(use))
            if (LLVMIsABlockAddress(LLVMGetUser(use)))
                return true;
    return false;
}

static const struct function_facts *facts_of(struct checker *checker, LLVMValueRef function)
{
    uint32_t *place = map_slot(checker->arena, &checker->function_places, pointer_key(function));
    if (*place == MAP_ABSENT) {
        struct function_facts *facts = ARENA_NEW(checker->arena, struct function_facts);
        facts->attribute_count = LLVMGetAttributeCountAtIndex(function, WHOLE_FUNCTION);
        facts->attributes = ARENA_ARRAY(checker->arena, LLVMAttributeRef, facts->attribute_count);
        LLVMGetAttributesAtIndex(function, WHOLE_FUNCTION, facts->attributes);
        facts->has_block_address = has_block_address(function);
        *place = checker->functions.count;
        VECTOR_PUSH(checker->arena, checker->functions, facts);
    }
    return checker->functions.items[*place];
}

static bool has_like(struct checker *checker, const struct function_facts *function,
                     LLVMAttributeRef attribute, enum agreement agreement)
{
    for (uint32_t i = 0; i < function->attribute_count; i++)
        if (function->attributes[i] == attribute ||
            (agreement == PROTECTOR_LEVEL &&
             rule_of(checker, function->attributes[i]).agreement == PROTECTOR_LEVEL))
            return true;
    return false;
}

/* The name of an attribute that `one` has and `other` must have too, but lacks; or NULL. */
static const char *unshared_attribute(struct checker *checker, const struct function_facts *one,
                                      const struct function_facts *other, bool one_calls)
{
    for (uint32_t i = 0; i < one->attribute_count; i++) {
        struct rule rule = rule_of(checker, one->attributes[i]);
        bool is_free =
            rule.agreement == MAY_DIFFER || (one_calls && rule.agreement == CALLER_MAY_ADD);
        if (!is_free && !has_like(checker, other, one->attributes[i], rule.agreement))
            return rule.name;
    }
    return NULL;
}

static const char *attribute_obstacle(struct checker *checker, const struct function_facts *caller,
                                      const struct function_facts *callee)
{
    for (uint32_t i = 0; i < callee->attribute_count; i++) {
        struct rule rule = rule_of(checker, callee->attributes[i]);
        if (rule.agreement == NEEDS_THE_CALL)
            return arena_format(checker->arena, "the callee has %s, which acts on its entry",
                                rule.name);
    }
    const char *name = unshared_attribute(checker, callee, caller, false);
    if (!name)
        name = unshared_attribute(checker, caller, callee, true);
    return name ? arena_format(checker->arena, "the caller and the callee differ in %s", name)
                : NULL;
}

/* The C API cannot read dso_local, so only linkage and visibility can rule this out. */
static bool may_be_preempted(const struct checker *checker, LLVMValueRef function)
{
    return checker->semantic_interposition && !is_local(function) &&
           LLVMGetVisibility(function) == LLVMDefaultVisibility;
}

static bool same_text(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "") == 0;
}

/* Beside its arguments, a call's operands are the callee and an invoke's two blocks. */
static bool has_bundle_operands(LLVMValueRef call)
{
    unsigned plain = LLVMGetNumArgOperands(call) + (LLVMIsAInvokeInst(call) ? 3 : 1);
    return (unsigned)LLVMGetNumOperands(call) != plain;
}

/* What the inliner could not carry out. */
static const char *structural_obstacle(struct checker *checker, LLVMValueRef call,
                                       LLVMValueRef caller, LLVMValueRef callee)
{
    if (facts_of(checker, callee)->has_block_address)
        return "the callee takes the address of one of its blocks";
    if (has_bundle_operands(call))
        return "the call has an operand bundle";
    if (LLVMGetInstructionCallConv(call) != LLVMGetFunctionCallConv(callee))
        return "the call's convention is not the callee's";
    if (LLVMGetGC(callee) && !same_text(LLVMGetGC(caller), LLVMGetGC(callee)))
        return "the caller and the callee differ in their garbage collectors";
    if (LLVMHasPersonalityFn(caller) && LLVMHasPersonalityFn(callee) &&
        LLVMGetPersonalityFn(caller) != LLVMGetPersonalityFn(callee))
        return "the caller and the callee differ in their personalities";
    return NULL;
}

static const char *obstacle(void *context, void *call, bool is_forced)
{
    struct checker *checker = context;
    LLVMValueRef caller = LLVMGetBasicBlockParent(LLVMGetInstructionParent(call));
    LLVMValueRef callee = LLVMGetCalledValue(call);
    const char *found = structural_obstacle(checker, call, caller, callee);
    if (found || is_forced)
        return found;
    if (may_be_preempted(checker, callee))
        return "the callee is interposable: the loader may choose another definition";
    if (!same_text(LLVMGetSection(caller), LLVMGetSection(callee)))
        return "the caller and the callee are in different sections";
    return attribute_obstacle(checker, facts_of(checker, caller), facts_of(checker, callee));
}

static uint64_t stack_limit(void *caller)
{
    const char *digits = attribute_text(caller, "inline-max-stacksize");
    return *digits ? strtoull(digits, NULL, 10) : UINT64_MAX;
}

struct inline_rules inline_rules_for(struct arena *arena, LLVMModuleRef module)
{
    struct checker *checker = ARENA_NEW(arena, struct checker);
    checker->arena = arena;
    checker->semantic_interposition = module_flag_is_set(module, "SemanticInterposition");
    return (struct inline_rules){checker, obstacle, stack_limit};
}
