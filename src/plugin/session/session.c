#include "plugin/session/session.h"

#include "decide/plan/estimate.h"
#include "plugin/session/options.h"
#include "target/settings.h"

#include <stdarg.h>
#include <stdio.h>

enum { LONGEST_REMARK = 1024 };

struct opening {
    struct arena *arena;
    struct session *session;
};

static ircost_status allocate(void *context)
{
    struct opening *opening = context;
    struct session *session = opening->session = ARENA_NEW(opening->arena, struct session);
    session->arena = opening->arena;
    session->work = arena_new_child(opening->arena);
    session->scratch = arena_new_child(opening->arena);
    return IRCOST_OK;
}

struct session *session_new(const struct compiler *compiler)
{
    struct opening opening = {0};
    if (in_new_arena(&opening.arena, allocate, &opening, NULL) != IRCOST_OK)
        return NULL;
    opening.session->compiler = *compiler;
    return opening.session;
}

void session_free(struct session *session)
{
    if (session)
        arena_free(session->arena);
}

struct call_from_shell {
    struct session *session;
    LLVMModuleRef module;
    guarded_work *work;
    void *context;
};

static ircost_status begin_and_work(void *context)
{
    const struct call_from_shell *call = context;
    TRY(begin_module(call->session, call->module));
    return call->work(call->context);
}

static void drop_import(struct session *session)
{
    importer_free(session->importer);
    session->importer = NULL;
}

bool session_run(struct session *session, LLVMModuleRef module, guarded_work *work, void *context)
{
    if (!session || session->error.status != IRCOST_OK)
        return false;
    struct call_from_shell call = {session, module, work, context};
    session->builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    ircost_status status = arena_guard(session->arena, begin_and_work, &call, &session->error);
    drop_import(session);
    drop_copy(session);
    LLVMDisposeBuilder(session->builder);
    arena_reset(session->work);
    arena_reset(session->scratch);
    /* Going on without ircost would make the output depend on the machine's free memory. */
    if (status != IRCOST_OK)
        session->compiler.complain(session->compiler.context, module, true, session->error.message);
    return status == IRCOST_OK;
}

struct ir_function *session_import(struct session *session, struct arena *arena,
                                   LLVMValueRef function, unsigned options)
{
    drop_import(session);
    session->imports++;
    uint32_t global = 0;
    struct ir_function *imported = NULL;
    if (importer_new(LLVMGetGlobalParent(function), options, 0, &session->importer, NULL) ||
        import_global(session->importer, function, &global, NULL) ||
        import_function(session->importer, arena, global, &imported, NULL))
        return NULL;
    return imported;
}

struct size size_of(struct session *session, const struct model *model, LLVMValueRef function)
{
    arena_reset(session->scratch);
    struct ir_function *imported = session_import(session, session->scratch, function, IMPORT_BARE);
    if (!imported)
        return (struct size){.bytes = -1};
    imported->attributes |= IR_NO_LSR;
    const struct analysis *analysis = analyze_function(session->scratch, model, imported);
    return (struct size){tally_function(analysis, true).bytes, analysis->stack, !analysis->unknown};
}

void drop_copy(struct session *session)
{
    if (session->copy)
        LLVMDeleteFunction(session->copy);
    session->copy = NULL;
}

/* The copy's labels are still the original's blocks. A pass that saw which one a computed goto
 * takes would thread a jump into the original, so the address comes through a volatile load. */
static void hide_labels(LLVMBuilderRef builder, LLVMValueRef copy)
{
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(copy); block;
         block = LLVMGetNextBasicBlock(block)) {
        LLVMValueRef jump = LLVMIsAIndirectBrInst(LLVMGetBasicBlockTerminator(block));
        if (!jump)
            continue;
        LLVMPositionBuilderBefore(builder, jump);
        LLVMValueRef label = LLVMGetOperand(jump, 0);
        LLVMValueRef hidden = LLVMBuildLoad2(builder, LLVMTypeOf(label), label, "");
        LLVMSetVolatile(hidden, true);
        LLVMSetOperand(jump, 0, hidden);
    }
}

LLVMValueRef session_copy(struct session *session, LLVMValueRef function, struct copies *copies)
{
    drop_copy(session);
    session->copy = copy_function(session->scratch, session->builder, function, copies);
    LLVMSetValueName2(session->copy, "ircost.trial", sizeof "ircost.trial" - 1);
    hide_labels(session->builder, session->copy);
    return session->copy;
}

void session_run_passes(struct session *session, LLVMValueRef function, const char *pipeline)
{
    session->compiler.run_passes(session->compiler.context, function, pipeline,
                                 function == session->copy);
}

void remark(struct session *session, LLVMValueRef at, enum plugin_decision decision, bool is_change,
            const char *format, ...)
{
    char message[LONGEST_REMARK];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    session->compiler.remark(session->compiler.context, at, plugin_decision_names[decision],
                             is_change, message);
}
