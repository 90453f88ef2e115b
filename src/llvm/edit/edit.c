/* The edits that change instructions, and the deletion of what they leave unused. */
#include "llvm/edit/editor.h"

#include "llvm/import/importer.h"
#include "llvm/read/loop_property.h"
#include "llvm/read/value.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static LLVMTypeRef type_for(const struct editor *editor, uint32_t index)
{
    const struct ir_type *type = ir_type(editor->plan->function->module, index);
    if (type->origin)
        return type->origin;
    if (type->kind == IR_TYPE_VECTOR)
        return LLVMVectorType(type_for(editor, type->element), (unsigned)type->count);
    if (type->kind == IR_TYPE_POINTER)
        return LLVMPointerType(LLVMInt8TypeInContext(editor->context), type->address_space);
    return LLVMIntTypeInContext(editor->context, type->value.bits);
}

static LLVMValueRef constant_for(const struct editor *editor, ir_ref value)
{
    const struct ir_module *module = editor->plan->function->module;
    const struct ir_constant *constant = ir_constant(module, value);
    if (constant->origin)
        return constant->origin;
    LLVMTypeRef type = type_for(editor, constant->type);
    const struct ir_type *described = ir_type(module, constant->type);
    if (constant->kind == IR_CONSTANT_POISON)
        return LLVMGetPoison(type);
    if (constant->kind == IR_CONSTANT_ZERO)
        return LLVMConstNull(type);
    if (constant->kind == IR_CONSTANT_INTEGER)
        return LLVMConstIntOfArbitraryPrecision(type, (described->value.bits + 63) / 64,
                                                constant->data ? constant->data : &constant->bits);
    LLVMValueRef *lanes = ARENA_ARRAY(editor->arena, LLVMValueRef, described->count);
    for (uint32_t i = 0; i < described->count; i++)
        lanes[i] = constant_for(editor, constant->operands[i % constant->operand_count]);
    return LLVMConstVector(lanes, (unsigned)described->count);
}

static LLVMValueRef value_for(const struct editor *editor, ir_ref value)
{
    while (!ir_is_constant(value) && editor->replacements[value] != IR_NONE)
        value = editor->replacements[value];
    return ir_is_constant(value) ? constant_for(editor, value) : editor->values[value];
}

void place_before(const struct editor *editor, LLVMValueRef insn)
{
    LLVMPositionBuilderBefore(editor->builder, insn);
    LLVMSetCurrentDebugLocation2(editor->builder, LLVMInstructionGetDebugLoc(insn));
}

void supplant(const struct editor *editor, LLVMValueRef stale, LLVMValueRef fresh)
{
    size_t length = 0;
    const char *name = LLVMGetValueName2(stale, &length);
    name = arena_copy_text(editor->arena, name, length);
    LLVMInstructionSetDebugLoc(fresh, LLVMInstructionGetDebugLoc(stale));
    LLVMReplaceAllUsesWith(stale, fresh);
    LLVMInstructionEraseFromParent(stale);
    LLVMSetValueName2(fresh, name, length);
}

/* The builder would fold a cast that changes nothing, so it casts a stand-in of another type. */
static LLVMValueRef build_opaque(const struct editor *editor, LLVMValueRef constant)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    LLVMValueRef stand_in =
        LLVMBuildFreeze(editor->builder, LLVMGetUndef(LLVMVectorType(type, 1)), "");
    LLVMValueRef cast = LLVMBuildBitCast(editor->builder, stand_in, type, "");
    LLVMSetOperand(cast, 0, constant);
    LLVMInstructionEraseFromParent(stand_in);
    return cast;
}

/* The casts vanish where pointers are opaque. */
static LLVMValueRef build_offset(const struct editor *editor, LLVMTypeRef type,
                                 LLVMValueRef operands[2])
{
    LLVMTypeRef byte = LLVMInt8TypeInContext(editor->context);
    LLVMTypeRef raw = LLVMPointerType(byte, LLVMGetPointerAddressSpace(LLVMTypeOf(operands[0])));
    LLVMValueRef base = LLVMBuildBitCast(editor->builder, operands[0], raw, "");
    LLVMValueRef sum = LLVMBuildGEP2(editor->builder, byte, base, &operands[1], 1, "");
    return LLVMBuildBitCast(editor->builder, sum, type, "");
}

static LLVMValueRef build_plain(const struct editor *editor, const struct ir_insn *insn,
                                LLVMValueRef operands[3])
{
    LLVMBuilderRef builder = editor->builder;
    LLVMTypeRef type = type_for(editor, insn->type);
    if (insn->op == OP_ICMP)
        return LLVMBuildICmp(builder, llvm_predicate_of((enum variant)insn->variant), operands[0],
                             operands[1], "");
    if (insn->op == OP_SELECT)
        return LLVMBuildSelect(builder, operands[0], operands[1], operands[2], "");
    LLVMOpcode opcode = llvm_opcode_of((enum opcode)insn->op);
    return opcode_has(insn->op, TRAIT_CAST)
               ? LLVMBuildCast(builder, opcode, operands[0], type, "")
               : LLVMBuildBinOp(builder, opcode, operands[0], operands[1], "");
}

/* A phi gets its operands later, when every value exists. */
static void insert(struct editor *editor, const struct edit *edit, ir_ref made)
{
    const struct ir_insn *insn = &edit->insn;
    LLVMTypeRef type = type_for(editor, insn->type);
    LLVMValueRef operands[3] = {0};
    for (uint32_t i = 0; insn->op != OP_PHI && i < insn->operand_count; i++)
        operands[i] = value_for(editor, edit->operands[i]);
    LLVMValueRef place;
    if (insn->op == OP_PHI)
        place = LLVMGetFirstInstruction(editor->blocks[edit->block]);
    else if (edit->subject == IR_NONE)
        place = LLVMGetBasicBlockTerminator(editor->blocks[edit->block]);
    else
        place = editor->places[edit->subject] ? editor->places[edit->subject]
                                              : editor->values[edit->subject];
    place_before(editor, place);
    LLVMValueRef previous = LLVMGetPreviousInstruction(place);
    LLVMValueRef value;
    if (insn->op == OP_PHI)
        value = LLVMBuildPhi(editor->builder, type, "");
    else if (insn->op == OP_GEP)
        value = build_offset(editor, type, operands);
    else if (insn->op == OP_BITCAST && LLVMIsAConstantInt(operands[0]) &&
             LLVMTypeOf(operands[0]) == type)
        value = build_opaque(editor, operands[0]);
    else
        value = build_plain(editor, insn, operands);
    editor->values[made] = value;
    if (LLVMGetPreviousInstruction(place) == previous) {
        editor->places[made] = place;
        if (!LLVMIsAConstant(value))
            editor->replacements[made] = edit->operands[0];
        return;
    }
    if (edit->name)
        LLVMSetValueName2(value, edit->name, strlen(edit->name));
    VECTOR_PUSH(editor->arena, editor->suspects, made);
}

static void fill_phi(const struct editor *editor, const struct edit *edit, LLVMValueRef phi)
{
    uint32_t count = edit->insn.operand_count;
    for (uint32_t i = 0; i < count; i++) {
        LLVMValueRef value = value_for(editor, edit->operands[i]);
        LLVMAddIncoming(phi, &value, &editor->blocks[edit->operands[count + i]], 1);
    }
}

static void set_operand(struct editor *editor, const struct edit *edit)
{
    const struct ir_function *function = editor->plan->function;
    LLVMValueRef user = editor->values[edit->subject];
    LLVMValueRef value = value_for(editor, edit->value);
    if (LLVMIsABranchInst(user))
        LLVMSetCondition(user, value);
    else
        LLVMSetOperand(user, edit->index, value);
    if (edit->subject < function->insn_count)
        VECTOR_PUSH(editor->arena, editor->suspects,
                    ir_operands(function, edit->subject)[edit->index]);
}

static void replace(struct editor *editor, const struct edit *edit)
{
    LLVMValueRef value = value_for(editor, edit->value);
    if (value == editor->values[edit->subject])
        return;
    LLVMReplaceAllUsesWith(editor->values[edit->subject], value);
    editor->replacements[edit->subject] = edit->value;
    VECTOR_PUSH(editor->arena, editor->suspects, edit->subject);
}

/* Each version of LLVM has flags that its C API cannot clear, so the instruction is made anew. */
static void drop_flags(struct editor *editor, ir_ref subject)
{
    const struct ir_insn *insn = &editor->plan->function->insns[subject];
    LLVMValueRef stale = editor->values[subject];
    bool is_binary = insn->op >= OP_ADD && insn->op <= OP_ASHR;
    if (!is_binary && insn->op != OP_GEP && insn->op != OP_ICMP && insn->op != OP_TRUNC &&
        insn->op != OP_ZEXT)
        return;
    LLVMValueRef *operands = ARENA_ARRAY(editor->arena, LLVMValueRef, insn->operand_count + 3);
    for (uint32_t i = 0; i < insn->operand_count; i++)
        operands[i] = LLVMGetOperand(stale, i);
    place_before(editor, stale);
    LLVMValueRef previous = LLVMGetPreviousInstruction(stale);
    LLVMValueRef fresh = insn->op == OP_GEP
                             ? LLVMBuildGEP2(editor->builder, gep_source_type(stale), operands[0],
                                             operands + 1, insn->operand_count - 1, "")
                             : build_plain(editor, insn, operands);
    if (LLVMGetPreviousInstruction(stale) == previous) {
        LLVMReplaceAllUsesWith(stale, fresh); /* it folded; the old one stays, to mark the place */
        return;
    }
    supplant(editor, stale, fresh);
    editor->values[subject] = fresh;
    for (uint32_t i = 0; i < editor->plan->added_values; i++)
        if (editor->places[editor->plan->function->insn_count + i] == stale)
            editor->places[editor->plan->function->insn_count + i] = fresh;
}

static void hint_loop(const struct editor *editor, const struct edit *edit)
{
    LLVMValueRef latch = LLVMGetBasicBlockTerminator(editor->blocks[edit->block]);
    set_loop_property(editor->arena, latch,
                      number_property(editor->context, edit->name, edit->index));
}

static bool is_removable(LLVMValueRef value)
{
    return LLVMIsABinaryOperator(value) || LLVMIsACastInst(value) || LLVMIsAPHINode(value) ||
           LLVMIsAGetElementPtrInst(value) || LLVMIsACmpInst(value) || LLVMIsASelectInst(value);
}

struct sweep {
    struct arena *arena;
    VECTOR(LLVMValueRef) found;
    struct map places; /* in `found` */
};

static void suspect(struct sweep *sweep, LLVMValueRef value)
{
    if (!is_removable(value))
        return;
    uint32_t *place = map_slot(sweep->arena, &sweep->places, pointer_key(value));
    if (*place != MAP_ABSENT)
        return;
    *place = sweep->found.count;
    VECTOR_PUSH(sweep->arena, sweep->found, value);
}

static bool is_used_by_others(const struct sweep *sweep, LLVMValueRef value)
{
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
        if (map_get(&sweep->places, pointer_key(LLVMGetUser(use))) == MAP_ABSENT)
            return true;
    return false;
}

/* Of the suspects and all that feeds them, keeps what something else needs. */
static bool *find_live(const struct sweep *sweep)
{
    bool *live = ARENA_ARRAY(sweep->arena, bool, sweep->found.count);
    VECTOR(LLVMValueRef) pending = {0};
    for (uint32_t i = 0; i < sweep->found.count; i++) {
        live[i] = is_used_by_others(sweep, sweep->found.items[i]);
        if (live[i])
            VECTOR_PUSH(sweep->arena, pending, sweep->found.items[i]);
    }
    while (pending.count) {
        LLVMValueRef user = pending.items[--pending.count];
        for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(user); i++) {
            uint32_t place = map_get(&sweep->places, pointer_key(LLVMGetOperand(user, i)));
            if (place == MAP_ABSENT || live[place])
                continue;
            live[place] = true;
            VECTOR_PUSH(sweep->arena, pending, sweep->found.items[place]);
        }
    }
    return live;
}

static void delete_unused(const struct editor *editor)
{
    struct sweep sweep = {.arena = editor->arena};
    for (uint32_t i = 0; i < editor->suspects.count; i++)
        if (!ir_is_constant(editor->suspects.items[i]))
            suspect(&sweep, editor->values[editor->suspects.items[i]]);
    for (uint32_t i = 0; i < sweep.found.count; i++)
        for (unsigned k = 0; k < (unsigned)LLVMGetNumOperands(sweep.found.items[i]); k++)
            suspect(&sweep, LLVMGetOperand(sweep.found.items[i], k));
    const bool *live = find_live(&sweep);
    for (uint32_t i = 0; i < sweep.found.count; i++) {
        LLVMValueRef value = sweep.found.items[i];
        if (live[i])
            continue;
        LLVMReplaceAllUsesWith(value, LLVMGetUndef(LLVMTypeOf(value)));
        LLVMInstructionEraseFromParent(value);
    }
}

static struct editor new_editor(const struct plan *plan, LLVMBuilderRef builder,
                                const struct copies *copies)
{
    const struct ir_function *function = plan->function;
    struct arena *arena = plan->arena;
    size_t value_count = (size_t)function->insn_count + plan->added_values;
    size_t block_count = (size_t)function->block_count + plan->added_blocks;
    struct editor editor = {.plan = plan,
                            .arena = arena,
                            .builder = builder,
                            .function = copy_of(copies, ir_function_global(function)->origin),
                            .values = ARENA_ARRAY(arena, LLVMValueRef, value_count),
                            .places = ARENA_ARRAY(arena, LLVMValueRef, value_count),
                            .replacements = ARENA_ARRAY(arena, ir_ref, value_count),
                            .blocks = ARENA_ARRAY(arena, LLVMBasicBlockRef, block_count),
                            .demoted = ARENA_ARRAY(arena, bool, block_count)};
    editor.context = context_of(editor.function);
    for (size_t i = 0; i < value_count; i++) {
        editor.values[i] = i < function->insn_count ? copy_of(copies, function->origins[i]) : NULL;
        editor.replacements[i] = IR_NONE;
    }
    for (uint32_t i = 0; i < function->block_count; i++)
        editor.blocks[i] = copy_of_block(copies, function->blocks[i].origin);
    return editor;
}

void apply_plan(const struct plan *plan, LLVMBuilderRef builder, const struct copies *copies)
{
    if (!plan->edits.count)
        return;
    struct editor editor = new_editor(plan, builder, copies);
    ir_ref next_value = plan->function->insn_count;
    uint32_t next_block = plan->function->block_count;
    const struct edit *end = plan->edits.items + plan->edits.count;
    for (const struct edit *edit = plan->edits.items; edit < end; edit++) {
        switch (edit->kind) {
        case EDIT_INSERT:
            insert(&editor, edit, next_value++);
            break;
        case EDIT_SET_OPERAND:
            set_operand(&editor, edit);
            break;
        case EDIT_REPLACE:
            replace(&editor, edit);
            break;
        case EDIT_DROP_FLAGS:
            drop_flags(&editor, edit->subject);
            break;
        case EDIT_SPLIT_EDGE:
            editor.blocks[next_block++] = split_edge(&editor, edit);
            break;
        case EDIT_BYPASS:
            bypass_block(&editor, edit);
            break;
        case EDIT_INLINE:
            mark_for_inlining(editor.values[edit->subject]);
            request_passes(editor.function, PASSES_SIMPLIFY);
            break;
        case EDIT_KEEP_CALL:
            forbid_inlining(editor.values[edit->subject]);
            break;
        case EDIT_HINT_LOOP:
            hint_loop(&editor, edit);
            break;
        }
    }
    next_value = plan->function->insn_count;
    for (const struct edit *edit = plan->edits.items; edit < end; edit++) {
        if (edit->kind == EDIT_INSERT && edit->insn.op == OP_PHI)
            fill_phi(&editor, edit, editor.values[next_value]);
        next_value += edit->kind == EDIT_INSERT;
    }
    delete_unused(&editor);
    delete_bypassed_blocks(&editor);
    promote_slots(&editor);
}
