/* A function's body, in two passes: the first numbers its values and counts what must be
 * allocated, and the second fills the arrays, with every forward reference already known. */
#include "llvm/import/importer.h"

#include "ir/intrinsic.h"
#include "support/cost.h"
#include "llvm/read/body.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

/* For a body and its analysis, which then lie in one piece of memory. */
enum { USUAL_BYTES_PER_INSN = 280 };

struct body {
    struct importer *importer;
    struct arena *arena;
    uint32_t global;
    struct ir_function *function;
    size_t operand_room;
    uint32_t call_room, operand_count, call_count;
    VECTOR(int32_t) words;
    uint32_t next_number; /* for a value without a name */
    bool needs_numbers;   /* asking for a name is slow, and needless if every block has one */
};

static void sight_instruction(struct body *body, LLVMValueRef value)
{
    struct importer *importer = body->importer;
    enum opcode op = opcode_of(LLVMGetInstructionOpcode(value));
    if (op == OP_COUNT)
        importer_refuse(importer, IRCOST_UNSUPPORTED, "'%s' is newer than this release of ircost",
                        importer_print(importer, value));
    if (op == OP_CALL && is_debug_intrinsic(value))
        return;
    uint32_t operand_count = (uint32_t)LLVMGetNumOperands(value);
    /* A phi's blocks follow its values. A switch has at least an operand for each case. */
    body->operand_room += op == OP_PHI ? 2 * (size_t)operand_count : operand_count;
    body->call_room += ir_is_call(op);
    VECTOR_PUSH(importer->arena, importer->sightings,
                (struct sighting){value, operand_count, (uint8_t)op});
}

static void name_block(struct body *body, struct ir_block *block, LLVMBasicBlockRef origin)
{
    size_t length = 0;
    const char *name = LLVMGetValueName2(LLVMBasicBlockAsValue(origin), &length);
    block->name.text = length ? arena_copy_text(body->arena, name, length) : NULL;
    body->needs_numbers |= !length || (body->importer->options & IMPORT_NAMES);
}

static void sight_function(struct body *body, LLVMValueRef origin)
{
    struct ir_function *function = body->function;
    struct importer *importer = body->importer;
    importer->sightings.count = 0;
    for (LLVMValueRef at = LLVMGetFirstParam(origin); at; at = LLVMGetNextParam(at))
        VECTOR_PUSH(importer->arena, importer->sightings, (struct sighting){at, 0, OP_ARGUMENT});
    function->argument_count = importer->sightings.count;
    function->block_count = LLVMCountBasicBlocks(origin);
    function->blocks = ARENA_ARRAY(body->arena, struct ir_block, function->block_count);
    struct ir_block *block = function->blocks;
    for (LLVMBasicBlockRef at = LLVMGetFirstBasicBlock(origin); at;
         at = LLVMGetNextBasicBlock(at), block++) {
        if (!(importer->options & IMPORT_NAMELESS))
            name_block(body, block, at);
        block->origin = at;
        block->first = importer->sightings.count;
        for (LLVMValueRef insn = LLVMGetFirstInstruction(at); insn;
             insn = LLVMGetNextInstruction(insn))
            sight_instruction(body, insn);
        block->end = importer->sightings.count;
        if (block->end == block->first ||
            !opcode_has(importer->sightings.items[block->end - 1].op, TRAIT_ENDS_BLOCK))
            importer_refuse(importer, IRCOST_BAD_INPUT, "a block of '%s' has no terminator",
                            ir_function_global(function)->name);
    }
    function->insn_count = importer->sightings.count;
}

static void allocate_arrays(struct body *body)
{
    struct ir_function *function = body->function;
    struct arena *arena = body->arena;
    arena_reserve(arena, (size_t)USUAL_BYTES_PER_INSN * function->insn_count);
    function->parameters = ARENA_ARRAY(arena, struct ir_parameter, function->argument_count);
    function->insns = ARENA_RAW_ARRAY(arena, struct ir_insn, function->insn_count);
    function->origins =
        ARENA_RAW_ARRAY(arena, void *, (size_t)function->insn_count + function->block_count);
    function->operands = ARENA_ARRAY(arena, ir_ref, body->operand_room);
    function->calls = ARENA_ARRAY(arena, struct ir_call, body->call_room);
    if (body->importer->options & IMPORT_NAMES)
        function->names = ARENA_ARRAY(arena, struct ir_name, function->insn_count);
    for (uint32_t i = 0; i < function->insn_count; i++)
        function->origins[i] = body->importer->sightings.items[i].value;
    for (uint32_t i = 0; i < function->block_count; i++)
        function->origins[function->insn_count + i] = function->blocks[i].origin;
    ir_index_origins(arena, function);
}

static ir_ref reference_to(struct body *body, LLVMValueRef value)
{
    ir_ref local = ir_insn_of(body->function, value);
    return local != IR_NONE ? local : intern_constant(body->importer, value);
}

static void add_operand(struct body *body, struct ir_insn *insn, LLVMValueRef value)
{
    /* The commonest operand is the instruction before, which takes no search. */
    struct ir_function *function = body->function;
    ir_ref own = (ir_ref)(insn - function->insns);
    function->operands[body->operand_count++] =
        own && function->origins[own - 1] == value ? own - 1 : reference_to(body, value);
    insn->operand_count++;
}

static void add_operands(struct body *body, struct ir_insn *insn, LLVMValueRef user, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        add_operand(body, insn, LLVMGetOperand(user, i));
}

static struct ir_name name_value(struct body *body, LLVMValueRef value, bool keep_text)
{
    size_t length = 0;
    const char *text = LLVMGetValueName2(value, &length);
    if (!length)
        return (struct ir_name){.number = body->next_number++};
    return (struct ir_name){.text = keep_text ? arena_copy_text(body->arena, text, length) : NULL};
}

static uint8_t pointer_alignment(const struct body *body, LLVMValueRef call, unsigned argument)
{
    LLVMAttributeRef align =
        LLVMGetCallSiteEnumAttribute(call, argument + 1, body->importer->align_kind);
    return align ? log2_of_alignment(LLVMGetEnumAttributeValue(align)) : 0;
}

static bool is_true(const struct body *body, ir_ref flag)
{
    int64_t bits = 0;
    return ir_immediate(&body->importer->module, flag, &bits) && bits;
}

/* Until LLVM 22 the alignment was an argument, which followed the pointer. */
static void read_masked_access(struct body *body, LLVMValueRef call, struct ir_insn *insn)
{
    ir_ref *operands = body->function->operands + insn->first_operand;
    unsigned pointer = opcode_has(insn->op, TRAIT_WRITES) ? 1 : 0;
    int64_t bytes = 0;
    if (insn->operand_count != 4) {
        insn->align_log2 = pointer_alignment(body, call, pointer);
        return;
    }
    ir_immediate(&body->importer->module, operands[pointer + 1], &bytes);
    insn->align_log2 = log2_of_alignment((uint64_t)bytes);
    for (unsigned i = pointer + 1; i < 3; i++)
        operands[i] = operands[i + 1];
}

static void read_intrinsic_flags(struct body *body, LLVMValueRef call, struct ir_insn *insn)
{
    const ir_ref *operands = body->function->operands + insn->first_operand;
    uint32_t arity = signature_arity((enum opcode)insn->op);
    if (arity != UINT32_MAX && insn->operand_count < arity) {
        insn->op = OP_INTRINSIC; /* only its name is an intrinsic's */
        return;
    }
    bool flagged = insn->operand_count > arity && is_true(body, operands[arity]);
    switch (insn->op) {
    case OP_CTLZ:
    case OP_CTTZ:
        insn->variant = flagged ? VARIANT_POISON : VARIANT_NONE;
        break;
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET:
        insn->flags |= flagged ? IR_VOLATILE : 0U;
        insn->align_log2 = pointer_alignment(body, call, 0);
        /* The back end aligns a local as well as its source. */
        if (insn->op != OP_MEMSET && (pointer_alignment(body, call, 1) < insn->align_log2 ||
                                      LLVMIsAAllocaInst(LLVMGetOperand(call, 0))))
            insn->align_log2 = pointer_alignment(body, call, 1);
        break;
    case OP_MASKED_LOAD:
    case OP_MASKED_GATHER:
    case OP_MASKED_EXPAND:
    case OP_MASKED_COMPRESS:
    case OP_MASKED_STORE:
    case OP_MASKED_SCATTER:
        read_masked_access(body, call, insn);
        break;
    default:
        break;
    }
    insn->operand_count = MIN(insn->operand_count, arity);
}

static const struct ir_parameter *call_parameters(struct body *body, LLVMValueRef call,
                                                  uint32_t count)
{
    struct ir_parameter *parameters = NULL;
    for (uint32_t i = 0; i < count; i++) {
        struct ir_parameter parameter = parameter_of(body->importer, call, i + 1);
        if (!parameter.flags && !parameter.stack_align)
            continue;
        if (!parameters)
            parameters = ARENA_ARRAY(body->arena, struct ir_parameter, count);
        parameters[i] = parameter;
    }
    return parameters;
}

static void read_call(struct body *body, LLVMValueRef value, struct ir_insn *insn)
{
    struct importer *importer = body->importer;
    insn->detail = body->call_count++;
    struct ir_call *call = &body->function->calls[insn->detail];
    add_operands(body, insn, value, LLVMGetNumArgOperands(value));
    call->callee = reference_to(body, LLVMGetCalledValue(value));
    call->function_type = intern_type(importer, LLVMGetCalledFunctionType(value));
    call->attributes = function_attributes_of(importer, value);
    const struct ir_global *callee = ir_global_of(&importer->module, call->callee);
    if (callee)
        call->attributes |= callee->attributes;
    if (callee && insn->op == OP_CALL)
        insn->op = importer->callee_ops.items[callee - importer->module.globals.items];
    if (opcode_has(insn->op, TRAIT_INTRINSIC)) {
        read_intrinsic_flags(body, value, insn);
    } else {
        call->result_flags = parameter_of(importer, value, 0).flags;
        call->parameters = call_parameters(body, value, insn->operand_count);
    }
    if (!opcode_has(insn->op, TRAIT_ENDS_BLOCK) && LLVMIsTailCall(value))
        insn->flags |= IR_TAIL;
}

static void read_list(struct body *body, LLVMValueRef value, struct ir_insn *insn)
{
    bool is_mask = insn->op == OP_SHUFFLE;
    unsigned count = is_mask ? LLVMGetNumMaskElements(value) : LLVMGetNumIndices(value);
    insn->detail = body->words.count;
    VECTOR_PUSH(body->arena, body->words, (int32_t)count);
    for (unsigned i = 0; i < count; i++)
        VECTOR_PUSH(body->arena, body->words,
                    is_mask ? LLVMGetMaskValue(value, i) : (int32_t)LLVMGetIndices(value)[i]);
}

static void read_switch(struct body *body, LLVMValueRef value, struct ir_insn *insn)
{
    add_operands(body, insn, value, 1);
    for (unsigned i = 1, count = LLVMGetNumSuccessors(value); i < count; i++)
        add_operand(body, insn, switch_case_value(value, i));
}

static void read_operands(struct body *body, const struct sighting *sighting, struct ir_insn *insn)
{
    LLVMValueRef value = sighting->value;
    switch (insn->op) {
    case OP_CALL:
    case OP_INVOKE:
    case OP_CALLBR:
        read_call(body, value, insn);
        break;
    case OP_BR:
        if (sighting->operand_count == 1)
            insn->op = OP_JUMP;
        else
            add_operand(body, insn, LLVMGetCondition(value));
        break;
    case OP_SWITCH:
        read_switch(body, value, insn);
        break;
    case OP_INDIRECTBR:
    case OP_CATCHSWITCH:
    case OP_CATCHRET:
    case OP_CLEANUPRET:
        add_operands(body, insn, value, 1);
        break;
    default:
        add_operands(body, insn, value, sighting->operand_count);
    }
}

static void read_detail(struct body *body, LLVMValueRef value, struct ir_insn *insn)
{
    struct importer *importer = body->importer;
    switch (insn->op) {
    case OP_PHI:
        for (uint32_t i = 0; i < insn->operand_count; i++)
            body->function->operands[body->operand_count++] =
                ir_block_of(body->function, LLVMGetIncomingBlock(value, i));
        break;
    case OP_GEP:
        insn->detail = intern_type(importer, gep_source_type(value));
        break;
    case OP_ALLOCA:
        insn->detail = intern_type(importer, LLVMGetAllocatedType(value));
        break;
    case OP_SHUFFLE:
    case OP_EXTRACTVALUE:
    case OP_INSERTVALUE:
        read_list(body, value, insn);
        break;
    case OP_LANDINGPAD:
        insn->detail = LLVMIsCleanup(value) != 0;
        break;
    case OP_ICMP:
    case OP_FCMP:
    case OP_ATOMICRMW:
        insn->variant = (uint8_t)variant_of(value, (enum opcode)insn->op);
        break;
    default:
        break;
    }
}

static void read_value(struct body *body, uint32_t index, uint32_t block)
{
    struct importer *importer = body->importer;
    struct ir_function *function = body->function;
    const struct sighting *sighting = &importer->sightings.items[index];
    struct ir_insn *insn = &function->insns[index];
    *insn = (struct ir_insn){.op = sighting->op,
                             .type = intern_type(importer, LLVMTypeOf(sighting->value)),
                             .block = block,
                             .first_operand = body->operand_count};
    struct ir_name name = {.number = IR_NONE};
    if (insn->type != VOID_TYPE && body->needs_numbers)
        name = name_value(body, sighting->value, function->names != NULL);
    if (function->names)
        function->names[index] = name;
    if (insn->op == OP_ARGUMENT || importer->refusal.status != IRCOST_OK)
        return;
    read_operands(body, sighting, insn);
    read_detail(body, sighting->value, insn);
    read_qualifiers(importer, sighting->value, insn);
    if (importer->options & IMPORT_LOCATIONS)
        insn->location = intern_location(importer, LLVMInstructionGetDebugLoc(sighting->value));
}

static void read_alias_classes(struct body *body, const struct ir_block *block)
{
    struct ir_function *function = body->function;
    uint32_t accesses = 0, stores = 0;
    for (uint32_t insn = block->first; insn < block->end; insn++) {
        accesses += ir_is_access(function->insns[insn].op);
        stores += function->insns[insn].op == OP_STORE;
    }
    if ((body->importer->options & IMPORT_FEW_TYPES) && (accesses < 2 || !stores))
        return;
    for (uint32_t insn = block->first; insn < block->end; insn++)
        if (ir_is_access(function->insns[insn].op))
            function->insns[insn].detail = alias_class_of(body->importer, function->origins[insn]);
}

static void read_block(struct body *body, uint32_t index)
{
    struct ir_block *block = &body->function->blocks[index];
    if (!block->name.text)
        block->name.number = body->next_number++;
    for (uint32_t insn = block->first; insn < block->end; insn++)
        read_value(body, insn, index);
    read_alias_classes(body, block);
    LLVMValueRef terminator = body->function->origins[block->end - 1];
    block->successor_count = LLVMGetNumSuccessors(terminator);
    uint32_t *successors = ARENA_ARRAY(body->arena, uint32_t, block->successor_count);
    for (uint32_t i = 0; i < block->successor_count; i++)
        successors[i] = ir_block_of(body->function, LLVMGetSuccessor(terminator, i));
    block->successors = successors;
    if (block->successor_count > 1)
        block->weights =
            branch_weights_of(body->importer, body->arena, terminator, block->successor_count);
}

static void read_body(void *context)
{
    struct body *body = context;
    struct importer *importer = body->importer;
    struct ir_function *function = body->function = ARENA_NEW(body->arena, struct ir_function);
    function->module = &importer->module;
    function->global = body->global;
    function->attributes = ir_function_global(function)->attributes;
    LLVMValueRef origin = ir_function_global(function)->origin;
    arena_reset(importer->scratch);
    sight_function(body, origin);
    if (importer->refusal.status != IRCOST_OK)
        return;
    allocate_arrays(body);
    function->result_flags = parameter_of(importer, origin, 0).flags;
    if (importer->options & IMPORT_LOCATIONS)
        function->location = intern_scope(importer, LLVMGetSubprogram(origin));
    for (uint32_t i = 0; i < function->argument_count; i++) {
        function->parameters[i] = parameter_of(importer, origin, i + 1);
        read_value(body, i, 0);
    }
    for (uint32_t i = 0; i < function->block_count; i++)
        read_block(body, i);
    function->words = body->words.items;
}

ircost_status import_function(struct importer *importer, struct arena *arena, uint32_t global,
                              struct ir_function **out, ircost_error *error)
{
    *out = NULL;
    const struct ir_global *entry = &importer->module.globals.items[global];
    if (entry->kind != IR_FUNCTION || (!entry->defined && !entry->supplied))
        return fail_with(error, IRCOST_BAD_ARGUMENT, "'%s' is not a function with a body",
                         entry->name);
    if (!LLVMGetFirstBasicBlock(entry->origin))
        TRY(read_body_of(entry->origin, error));
    struct body body = {.importer = importer, .arena = arena, .global = global};
    TRY(importer_run(importer, arena, read_body, &body, error));
    *out = body.function;
    return IRCOST_OK;
}
