/* Each segment takes room for its record from the thread's cursor, and stores each word just before
 * the instruction that it describes. The room is checked only where a path may have written much:
 * at entries, after calls and round loops. */
#include "llvm/mark/events.h"

#include "ir/intrinsic_access.h"
#include "support/cost.h"
#include "support/strings.h"
#include "llvm/read/attribute.h"
#include "llvm/read/pipeline.h"

#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>

struct marker {
    struct arena *arena;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMTypeRef word, words; /* i64, and a pointer to one */
    LLVMValueRef cursor, checked_cursor, extent;
    const struct ir_function *function;
    const struct event_layout *events;
};

static LLVMValueRef number(const struct marker *marker, uint64_t value)
{
    return LLVMConstInt(marker->word, value, false);
}

static LLVMValueRef declare(const struct marker *marker, const char *name, LLVMTypeRef result,
                            unsigned word_count)
{
    LLVMTypeRef parameters[] = {marker->word, marker->word, marker->word, marker->word};
    LLVMValueRef function = LLVMAddFunction(
        marker->module, name, LLVMFunctionType(result, parameters, word_count, false));
    add_attribute(function, "nounwind");
    return function;
}

static LLVMValueRef call(const struct marker *marker, LLVMValueRef function,
                         LLVMValueRef *arguments, unsigned count)
{
    return LLVMBuildCall2(marker->builder, LLVMGlobalGetValueType(function), function, arguments,
                          count, "");
}

static LLVMValueRef load_cursor(const struct marker *marker)
{
    LLVMValueRef cursor = LLVMBuildLoad2(marker->builder, marker->words, marker->cursor, "");
    LLVMSetVolatile(cursor, true);
    return cursor;
}

/* The cursor, in a new chunk if it is near the end of its own. A null one seems so too. */
static void define_checked_cursor(struct marker *marker, struct event_chunks chunks)
{
    LLVMBuilderRef builder = marker->builder;
    LLVMValueRef next_chunk = declare(marker, "ircost_next_chunk", marker->words, 0);
    LLVMValueRef function = marker->checked_cursor =
        declare(marker, "ircost.checked_cursor", marker->words, 0);
    add_attribute(next_chunk, "cold");
    add_attribute(function, "alwaysinline");
    LLVMSetLinkage(function, LLVMInternalLinkage);
    LLVMBasicBlockRef blocks[3];
    for (unsigned at = 0; at < COUNT_OF(blocks); at++)
        blocks[at] = LLVMAppendBasicBlockInContext(marker->context, function, "");
    LLVMPositionBuilderAtEnd(builder, blocks[0]);
    LLVMValueRef cursor = load_cursor(marker);
    LLVMValueRef before = LLVMBuildSub(
        builder, LLVMBuildPtrToInt(builder, cursor, marker->word, ""), number(marker, 1), "");
    LLVMValueRef offset = LLVMBuildAnd(builder, before, number(marker, chunks.bytes - 1), "");
    LLVMValueRef limit = number(marker, chunks.bytes - 8 * chunks.spare_words);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULT, offset, limit, ""), blocks[1],
                    blocks[2]);
    LLVMPositionBuilderAtEnd(builder, blocks[1]);
    LLVMBuildRet(builder, cursor);
    LLVMPositionBuilderAtEnd(builder, blocks[2]);
    LLVMBuildRet(builder, call(marker, next_chunk, NULL, 0));
}

static LLVMValueRef word_at(const struct marker *marker, LLVMValueRef record, uint32_t place)
{
    LLVMValueRef index = number(marker, place);
    return LLVMBuildGEP2(marker->builder, marker->word, record, &index, 1, "");
}

static void store(const struct marker *marker, LLVMValueRef value, LLVMValueRef address)
{
    LLVMSetVolatile(LLVMBuildStore(marker->builder, value, address), true);
}

static LLVMValueRef value_of(const struct marker *marker, ir_ref value)
{
    return ir_is_constant(value) ? ir_constant(marker->function->module, value)->origin
                                 : marker->function->origins[value];
}

/* 0 for what is neither a pointer nor an integer. */
static LLVMValueRef as_word(const struct marker *marker, LLVMValueRef value, bool is_signed)
{
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
    if (kind == LLVMPointerTypeKind)
        return LLVMBuildPtrToInt(marker->builder, value, marker->word, "");
    return kind == LLVMIntegerTypeKind
               ? LLVMBuildIntCast2(marker->builder, value, marker->word, is_signed, "")
               : number(marker, 0);
}

static LLVMValueRef build_extent(const struct marker *marker, ir_ref insn,
                                 const struct library_routine *routine)
{
    LLVMValueRef arguments[] = {number(marker, routine->extent), number(marker, 0),
                                number(marker, 0), number(marker, UINT64_MAX)};
    for (unsigned operand = 0; operand < 3; operand++) {
        uint32_t argument = routine_argument(routine, operand);
        if (argument < marker->function->insns[insn].operand_count)
            arguments[1 + operand] =
                as_word(marker, LLVMGetOperand(marker->function->origins[insn], argument), false);
    }
    if (routine->extent == EXTENT_NONE || routine->extent == EXTENT_COUNT)
        return routine->extent ? arguments[3] : number(marker, 0);
    return call(marker, marker->extent, arguments, COUNT_OF(arguments));
}

static LLVMValueRef build_indexed(const struct marker *marker, const struct event_word *word)
{
    LLVMBuilderRef builder = marker->builder;
    struct intrinsic_access access = intrinsic_access_of(marker->function, word->insn);
    LLVMValueRef index = LLVMBuildExtractElement(builder, value_of(marker, access.indices),
                                                 number(marker, word->lane), "");
    LLVMValueRef offset = LLVMBuildMul(builder, as_word(marker, index, true),
                                       number(marker, (uint64_t)access.scale), "");
    return LLVMBuildAdd(builder, as_word(marker, value_of(marker, access.pointer), false), offset,
                        "");
}

static LLVMValueRef build_word(const struct marker *marker, const struct event_word *word)
{
    if (word->kind == WORD_EXTENT)
        return build_extent(marker, word->insn, word->routine);
    if (word->kind == WORD_INDEXED)
        return build_indexed(marker, word);
    if (word->kind == WORD_CHOICE) {
        static const LLVMIntPredicate predicates[] = {LLVMIntSLT, LLVMIntSGT, LLVMIntULT,
                                                      LLVMIntUGT};
        LLVMValueRef insn = marker->function->origins[word->insn];
        return as_word(marker,
                       LLVMBuildICmp(marker->builder,
                                     predicates[ir_op(marker->function, word->insn) - OP_SMIN],
                                     LLVMGetOperand(insn, 0), LLVMGetOperand(insn, 1), ""),
                       false);
    }
    LLVMValueRef value =
        word->value == IR_NONE || word->kind == WORD_OPERAND ? NULL : value_of(marker, word->value);
    if (!value)
        return number(marker, 0);
    if (LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind)
        value = LLVMBuildExtractElement(marker->builder, value, number(marker, word->lane), "");
    return as_word(marker, value, true);
}

static bool stays_in_front(const struct ir_function *function, ir_ref insn)
{
    enum opcode op = ir_op(function, insn);
    return op == OP_PHI || op == OP_LANDINGPAD || (op == OP_ALLOCA && !function->insns[insn].block);
}

static void mark_segment(const struct marker *marker, uint32_t segment_number, bool checks)
{
    const struct ir_function *function = marker->function;
    const struct event_segment *segment = &marker->events->segments.items[segment_number];
    ir_ref first = segment->first;
    while (stays_in_front(function, first))
        first++;
    LLVMPositionBuilderBefore(marker->builder, function->origins[first]);
    LLVMValueRef record =
        checks ? call(marker, marker->checked_cursor, NULL, 0) : load_cursor(marker);
    store(marker, word_at(marker, record, segment->word_count), marker->cursor);
    store(marker, number(marker, segment_id(marker->events, function->global, segment_number)),
          record);
    for (uint32_t place = 1; place < segment->word_count; place++) {
        const struct event_word *word =
            &marker->events->words.items[marker->events->first_word[segment->first] + place - 1];
        LLVMPositionBuilderBefore(marker->builder, function->origins[word->insn]);
        store(marker, build_word(marker, word), word_at(marker, record, place));
    }
}

/* Locals are part of the frame only while they are in the entry block, which the check divides. */
static void gather_locals(const struct marker *marker)
{
    const struct ir_function *function = marker->function;
    ir_ref first = function->blocks[0].first;
    while (stays_in_front(function, first))
        first++;
    LLVMPositionBuilderBefore(marker->builder, function->origins[first]);
    for (ir_ref insn = first; insn < function->blocks[0].end; insn++) {
        if (ir_op(function, insn) == OP_ALLOCA && ir_is_constant(ir_operands(function, insn)[0])) {
            LLVMInstructionRemoveFromParent(function->origins[insn]);
            LLVMInsertIntoBuilder(marker->builder, function->origins[insn]);
        }
    }
}

/* The block that returns for a tail call has a record, so the call gets a return of its own. The
 * old edge stays until the passes drop it, since a phi cannot be edited. */
static void return_at_once(const struct marker *marker, const struct event_segment *segment)
{
    const struct ir_function *function = marker->function;
    ir_ref last = function->blocks[segment->block].end - 1;
    if (ir_op(function, last) != OP_JUMP)
        return;
    LLVMValueRef jump = function->origins[last], owner = ir_function_global(function)->origin;
    LLVMBasicBlockRef own = LLVMAppendBasicBlockInContext(marker->context, owner, "");
    LLVMPositionBuilderAtEnd(marker->builder, own);
    if (LLVMGetTypeKind(LLVMGetReturnType(LLVMGlobalGetValueType(owner))) == LLVMVoidTypeKind)
        LLVMBuildRetVoid(marker->builder);
    else
        LLVMBuildRet(marker->builder, function->origins[segment->last]);
    LLVMPositionBuilderBefore(marker->builder, jump);
    LLVMBuildCondBr(marker->builder, LLVMConstAllOnes(LLVMInt1TypeInContext(marker->context)), own,
                    LLVMGetSuccessor(jump, 0));
    LLVMInstructionEraseFromParent(jump);
}

/* The most words since a check on the way into a block; past the limit where that is not known. */
static uint32_t written_before(const struct flow *flow, const uint32_t *written, uint32_t block)
{
    uint32_t most = block ? 0 : UINT32_MAX;
    for (uint32_t at = 0; at < flow->blocks[block].predecessor_count; at++) {
        uint32_t from = flow->blocks[block].predecessors[at];
        most = MAX(most, flow->blocks[from].order < flow->blocks[block].order ? written[from]
                                                                              : UINT32_MAX);
    }
    return most;
}

static void mark_function(struct marker *marker, struct arena *scratch)
{
    const struct flow *flow = flow_analyze(scratch, marker->function);
    const struct event_layout *events = marker->events = lay_out_events(scratch, flow);
    uint32_t *written = ARENA_ARRAY(scratch, uint32_t, marker->function->block_count);
    for (uint32_t place = 0; place < flow->reachable_count; place++) {
        uint32_t block = flow->order[place], words = written_before(flow, written, block);
        for (uint32_t at = events->first_segment[block];
             at < events->segments.count && events->segments.items[at].block == block; at++) {
            const struct event_segment *segment = &events->segments.items[at];
            bool checks = words > RECORD_MAX_WORDS;
            if (!at)
                gather_locals(marker);
            mark_segment(marker, at, checks);
            words = segment->ending == ENDS_IN_CALL ? UINT32_MAX
                                                    : (checks ? 0 : words) + segment->word_count;
            if (segment->ending == ENDS_IN_TAIL_CALL)
                return_at_once(marker, segment);
        }
        written[block] = words;
    }
}

static bool has_address_taken(LLVMValueRef function)
{
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!is_call_insn(user) || LLVMGetCalledValue(user) != function)
            return true;
    }
    return false;
}

static void define_constant(const struct marker *marker, const char *name, LLVMValueRef value)
{
    LLVMValueRef global = LLVMAddGlobal(marker->module, LLVMTypeOf(value), name);
    LLVMSetInitializer(global, value);
    LLVMSetGlobalConstant(global, true);
}

static void list_callees(const struct marker *marker, const struct ir_module *imported)
{
    VECTOR(LLVMValueRef) words = {0};
    for (uint32_t global = 0; global < imported->globals.count; global++) {
        const struct ir_global *function = &imported->globals.items[global];
        if (function->kind != IR_FUNCTION || !has_address_taken(function->origin))
            continue;
        VECTOR_PUSH(marker->arena, words, LLVMConstPtrToInt(function->origin, marker->word));
        VECTOR_PUSH(marker->arena, words, number(marker, global));
    }
    define_constant(marker, "ircost_callees",
                    LLVMConstArray(marker->word, words.items, words.count));
    define_constant(marker, "ircost_callee_count", number(marker, words.count / 2));
}

ircost_status add_events(struct arena *arena, LLVMModuleRef module,
                         const struct ir_module *imported,
                         const struct ir_function *const *functions, uint32_t count,
                         struct event_chunks chunks, ircost_error *error)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    struct marker marker = {.arena = arena,
                            .context = context,
                            .module = module,
                            .builder = LLVMCreateBuilderInContext(context),
                            .word = LLVMInt64TypeInContext(context)};
    marker.words = LLVMPointerType(marker.word, 0);
    LLVMStripModuleDebugInfo(module);
    list_callees(&marker, imported);
    marker.cursor = LLVMAddGlobal(module, marker.words, "ircost_cursor");
    LLVMSetThreadLocalMode(marker.cursor, LLVMLocalExecTLSModel);
    marker.extent = declare(&marker, "ircost_extent", marker.word, 4);
    define_checked_cursor(&marker, chunks);
    struct arena *scratch = arena_new_child(arena);
    for (uint32_t at = 0; at < count; at++) {
        const struct ir_global *global = ir_function_global(marker.function = functions[at]);
        /* A body that a library has too is run from here, where it can be timed. */
        if (global->linkage == IR_LINK_AVAILABLE)
            LLVMSetLinkage(global->origin, LLVMInternalLinkage);
        if (!(functions[at]->attributes & IR_NAKED))
            mark_function(&marker, scratch);
        arena_reset(scratch);
    }
    arena_free(scratch);
    LLVMDisposeBuilder(marker.builder);
    return run_passes(module, "always-inline,function(simplifycfg)", error); /* for the checks */
}
