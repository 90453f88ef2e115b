#include "calibrate/compile/backend.h"

#include "calibrate/catalogue/template.h"
#include "calibrate/compile/probe_ir.h"
#include "support/cost.h"
#include "target/architecture.h"
#include "tools/llc.h"

#include <pthread.h>

/* After a crash the rest of a batch is parsed again, so batches then shrink, and later regrow. */
enum { LARGEST_BATCH = 1024, BATCH_AFTER_CRASH = 64, SMALLEST_SHARE = 32 };

struct batch {
    struct arena *arena, *scratch;
    const struct toolchain *toolchain;
    uint16_t mode;
    VECTOR(struct compilation *) members;
    struct process_result result;
    ircost_error *error;
};

/* Every pass that would move code across the markers is off. */
static word_list llc_arguments(struct arena *arena, const struct toolchain *toolchain,
                               uint16_t mode)
{
    struct llc llc = {.tool = &toolchain->llc,
                      .machine = {toolchain->triple, toolchain->cpu, toolchain->features},
                      .abi = toolchain->abi,
                      .position_independent = mode & MODE_PIC};
    word_list arguments = llc_command(arena, &llc, mode & MODE_OBJECT ? LLC_OBJECT : LLC_ASSEMBLY);
    add_options(arena, &arguments,
                "-disable-verify -disable-symbolication -disable-lsr "
                "-disable-cgp-branch-opts -disable-machine-sink -disable-tail-duplicate "
                "-disable-early-taildup -enable-misched=false -enable-post-misched=false "
                "-post-RA-scheduler=false -enable-tail-merge=false -enable-shrink-wrap=false "
                "-enable-pipeliner=false");
    if (!(mode & MODE_OUTLINED))
        add_options(arena, &arguments, "-enable-machine-outliner=never");
    add_options(arena, &arguments, "-stack-symbol-ordering=false");
    if (mode & MODE_LARGE)
        add_options(arena, &arguments, "-code-model=large");
    if (!(mode & MODE_OBJECT))
        add_options(arena, &arguments, "-show-mc-encoding");
    if (!(mode & MODE_OBJECT) && !toolchain->assembles)
        add_options(arena, &arguments, "-no-integrated-as");
    if (!(mode & MODE_PLACED))
        add_options(arena, &arguments, "-disable-block-placement");
    if (mode & MODE_STRAIGHT)
        add_options(arena, &arguments, "-disable-machine-licm -disable-postra-machine-licm");
    if (mode & MODE_BRANCHLESS)
        add_options(arena, &arguments,
                    architecture_fact(arena, toolchain->triple, "branchless", ""));
    add_options(arena, &arguments, architecture_fact(arena, toolchain->triple, "llc", ""));
    return arguments;
}

static void write_prelude(struct text *module, const struct toolchain *toolchain, uint16_t mode)
{
    static const char *const levels[] = {"", "optsize", "optsize minsize"};
    text_format(module, "target datalayout = \"%s\"\ntarget triple = \"%s\"\n%s", toolchain->layout,
                toolchain->triple, probe_declarations);
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        text_format(module, "attributes #%zu = { %s %s }\n", i, levels[i], toolchain->attributes);
    if (mode & MODE_HARDENED)
        text_add(module, "!llvm.module.flags = !{!0, !1}\n!0 = !{i32 4, !\"kcfi\", i32 1}\n"
                         "!1 = !{i32 8, !\"cf-protection-branch\", i32 1}\n");
}

uint64_t backend_fingerprint(struct arena *arena, const struct toolchain *toolchain, uint16_t mode)
{
    struct text text = {.arena = arena};
    write_prelude(&text, toolchain, mode);
    return hash_mix(tool_key(&toolchain->llc, llc_arguments(arena, toolchain, mode)),
                    hash_bytes(text.chars, text.length));
}

ircost_status fail_on_misreading(const struct toolchain *toolchain, const char *reason,
                                 ircost_error *error)
{
    return fail_with(error, IRCOST_UNSUPPORTED,
                     "ircost cannot follow the assembly that llc writes for %s: %.300s; write this "
                     "target by hand",
                     toolchain->triple, reason);
}

static ircost_status run_llc(struct batch *batch)
{
    struct text module = {.arena = batch->scratch};
    write_prelude(&module, batch->toolchain, batch->mode);
    text_format(&module, "declare void @llvm.fake.use(...)\ndeclare i32 @memcmp(ptr, ptr, i%u)\n",
                layout_pointer_bits(batch->toolchain->layout));
    for (uint32_t i = 0; i < batch->members.count; i++)
        text_add(&module, batch->members.items[i]->ir);
    word_list command = llc_arguments(batch->scratch, batch->toolchain, batch->mode);
    if (batch->toolchain->assembles)
        command = within_limits(batch->scratch, command);
    TRY(try_tool(batch->scratch, command, &module, &batch->result, batch->error));
    const char *malformed =
        batch->toolchain->forgives ? NULL : strstr(batch->result.messages.chars, "<stdin>:");
    if (!malformed)
        malformed = strstr(batch->result.messages.chars, "Unknown command line argument");
    if (malformed)
        return fail_with(batch->error, IRCOST_BAD_TARGET, "llc cannot read a probe: %.600s",
                         malformed);
    return IRCOST_OK;
}

static struct compilation *member_named(const struct batch *batch, const char *name, uint32_t guess)
{
    for (uint32_t i = 0; i < batch->members.count; i++) {
        struct compilation *member = batch->members.items[(guess + i) % batch->members.count];
        if (strncmp(member->name, name, PROBE_NAME_LENGTH) == 0)
            return member;
    }
    return NULL;
}

/* Both a diagnostic and a crash name the function. Returns whether any was named. */
static bool mark_refused(const struct batch *batch)
{
    bool any = false;
    for (const char *line = batch->result.messages.chars; *line; line += *line == '\n') {
        const char *text = arena_copy_text(batch->scratch, line, strcspn(line, "\n"));
        line += strlen(text);
        for (const char *name = text;
             !strstr(text, "warning:") && (name = strstr(name, PROBE_PREFIX)) != NULL; name++) {
            struct compilation *member = member_named(batch, name, 0);
            if (member)
                member->output = "";
            any = any || member;
        }
    }
    return any;
}

static const char *find_bytes(const char *from, const char *end, const char *wanted)
{
    size_t length = strlen(wanted);
    for (; from && (size_t)(end - from) >= length; from++) {
        from = memchr(from, wanted[0], (size_t)(end - from) - length + 1);
        if (!from || memcmp(from, wanted, length) == 0)
            return from;
    }
    return NULL;
}

/* Some back ends write a function's constant pool ahead of the comment that begins it. */
static void add_early_pool(struct text *assembly, const char *from, const char *end)
{
    for (const char *line = from; line < end; line += strcspn(line, "\n") + 1)
        if (find_bytes(line, line + strcspn(line, "\n"), "CPI"))
            text_add_bytes(assembly, line, strcspn(line, "\n") + 1);
}

/* Keeps each function that was written to its end, even if a later one crashed. */
static void take_assembly(const struct batch *batch)
{
    static const char opening[] = "-- Begin function ";
    const char *after_last = batch->result.output.chars;
    const char *at = after_last;
    for (uint32_t i = 0; (at = strstr(at, opening)) != NULL; i++, after_last = at) {
        struct compilation *member = member_named(batch, at + strlen(opening), i);
        const char *start = at;
        while (start > after_last && start[-1] != '\n')
            start--;
        at = strstr(at, "-- End function");
        if (!at)
            return;
        if (!member || member->output)
            continue;
        struct text assembly = {.arena = batch->scratch};
        add_early_pool(&assembly, after_last, start);
        text_add_bytes(&assembly, start, (size_t)(at - start));
        member->output = arena_copy_text(batch->arena, assembly.chars, assembly.length);
    }
}

static void take_spans(const struct batch *batch)
{
    const char *object = batch->result.output.chars;
    const char *end = object + batch->result.output.length;
    for (uint32_t i = 0; i < batch->members.count; i++) {
        struct compilation *member = batch->members.items[i];
        const char *opening = marker_tag(batch->scratch, member->name, MARKER_BEGIN);
        const char *first = find_bytes(object, end, opening);
        const char *last =
            find_bytes(first, end, marker_tag(batch->scratch, member->name, MARKER_END));
        if (last && !member->output)
            member->output = arena_format(batch->arena, "%td", last - first - (int)strlen(opening));
    }
}

/* Sets `size` to that of the next batch. A failure that names no function is found by halving. */
static ircost_status compile_batch(struct batch *batch, uint32_t *size)
{
    TRY(run_llc(batch));
    bool failed = batch->result.status != 0;
    bool blamed = failed && mark_refused(batch);
    /* The assembler names no function, and goes on without the line that it could not read. */
    bool incomplete = failed && batch->toolchain->assembles;
    if (batch->mode & MODE_OBJECT)
        take_spans(batch);
    else if (!incomplete)
        take_assembly(batch);
    uint32_t left = 0;
    for (uint32_t i = 0; i < batch->members.count; i++) {
        struct compilation *member = batch->members.items[i];
        /* A GPU's back end drops a function that nothing outside can call. */
        if (!member->output && !failed && !(batch->mode & MODE_OBJECT) &&
            strstr(batch->result.output.chars, member->name))
            return fail_on_misreading(batch->toolchain,
                                      "no comments mark where a function begins and ends",
                                      batch->error);
        if (!member->output && (!failed || batch->members.count == 1))
            member->output = "";
        left += !member->output;
    }
    if (!left)
        *size = MIN(2 * *size, LARGEST_BATCH);
    else
        *size = blamed ? BATCH_AFTER_CRASH : MAX(MIN(left / 2, BATCH_AFTER_CRASH), 1);
    return IRCOST_OK;
}

/* Some of the compilations, for one thread. It has an arena of its own until it is joined. */
struct share {
    struct arena *arena;
    const struct toolchain *toolchain;
    uint16_t mode;
    struct compilation *compilations;
    uint32_t count;
    pthread_t thread;
    bool threaded;
    ircost_status status;
    ircost_error error;
};

static ircost_status compile_share(void *context)
{
    struct share *share = context;
    struct arena *scratch = arena_new_child(share->arena);
    for (uint32_t size = LARGEST_BATCH;; arena_reset(scratch)) {
        struct batch batch = {.arena = share->arena,
                              .scratch = scratch,
                              .toolchain = share->toolchain,
                              .mode = share->mode,
                              .error = &share->error};
        for (uint32_t i = 0; i < share->count && batch.members.count < size; i++)
            if (!share->compilations[i].output)
                VECTOR_PUSH(scratch, batch.members, &share->compilations[i]);
        if (!batch.members.count)
            return IRCOST_OK;
        TRY(compile_batch(&batch, &size));
    }
}

static void *run_share(void *context)
{
    struct share *share = context;
    share->status = arena_guard(share->arena, compile_share, share, &share->error);
    return NULL;
}

ircost_status backend_compile(struct arena *arena, const struct toolchain *toolchain, uint16_t mode,
                              struct compilation *compilations, uint32_t count, ircost_error *error)
{
    uint32_t jobs = MAX(MIN(toolchain->jobs, count / SMALLEST_SHARE), 1);
    struct share *shares = ARENA_ARRAY(arena, struct share, jobs);
    for (uint32_t i = 0; i < jobs; i++) {
        uint32_t first = (uint32_t)((uint64_t)count * i / jobs);
        uint32_t end = (uint32_t)((uint64_t)count * (i + 1) / jobs);
        shares[i] = (struct share){.arena = arena_new_child(arena),
                                   .toolchain = toolchain,
                                   .mode = mode,
                                   .compilations = count ? compilations + first : NULL,
                                   .count = end - first};
    }
    for (uint32_t i = 1; i < jobs; i++)
        shares[i].threaded = pthread_create(&shares[i].thread, NULL, run_share, &shares[i]) == 0;
    ircost_status status = IRCOST_OK;
    for (struct share *share = shares; share < shares + jobs; share++) {
        if (share->threaded)
            pthread_join(share->thread, NULL);
        else
            (void)run_share(share);
        if (status == IRCOST_OK && share->status != IRCOST_OK)
            status = fail_with(error, share->status, "%s", share->error.message);
    }
    return status;
}
