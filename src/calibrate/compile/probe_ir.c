#include "calibrate/compile/probe_ir.h"

#include "calibrate/compile/constant_ir.h"
#include "support/cost.h"

#include <inttypes.h>
#include <stdio.h>

enum { FRAME_SLACK = 128, MAX_VALUES = 2 * SHAPE_MAX_NODES, LONGEST_TEMPLATE_NAME = 64 };

const char probe_declarations[] =
    "@probe_local = external dso_local addrspace(\"G\") global [4096 x i8], align 16\n"
    "@probe_foreign = external addrspace(\"G\") global [4096 x i8], align 16\n"
    "@probe_thread = external dso_local thread_local(localexec) global i32\n"
    "declare dso_local void @probe_callee()\n"
    "declare dso_local void @probe_taker(ptr addrspace(\"A\"))\n";

struct emitter {
    struct ir_writer writer; /* of the operation's own block */
    const struct probe_context *context;
    const struct probe *probe;
    struct text entry, sources;
    struct operand values[MAX_VALUES];
    word_list loaded; /* "type value" of each, before it enters the operation's block */
};

static const struct ir_template *template_of(const struct probe_context *context,
                                             const struct probe_term *term)
{
    const struct shape_node *node = &term->node;
    if (shape_node_is_leaf(node))
        return NULL;
    char name[LONGEST_TEMPLATE_NAME];
    bool varies = node->variant == VARIANT_POISON || node->variant == VARIANT_FAST;
    (void)snprintf(name, sizeof name, "%s%s%s", shape_node_name(node), varies ? "." : "",
                   varies ? variant_name(node->variant) : "");
    const struct ir_template *template = catalogue_template(context->catalogue, name);
    return template && template->scalable && term->priced.scalable ? template->scalable : template;
}

const struct ir_template *probe_whole_function(const struct probe_context *context,
                                               const struct probe *probe)
{
    const struct ir_template *template =
        probe->function ? probe->function : template_of(context, probe->terms);
    return template && template->whole ? template : NULL;
}

uint16_t probe_mode(const struct probe_context *context, const struct probe *probe)
{
    uint16_t mode = probe->mode | (probe->function ? probe->function->mode : 0);
    for (unsigned i = 0; i < probe_term_count(probe); i++) {
        const struct shape_node *node = &probe->terms[i].node;
        const struct ir_template *template = template_of(context, &probe->terms[i]);
        mode |= template ? template->mode : 0;
        if (node->kind != SHAPE_ADDRESS)
            continue;
        uint8_t base = address_mode_of_key((uint32_t)node->code).base;
        if (base == BASE_SYMBOL || base == BASE_ABSOLUTE)
            mode |= base == BASE_SYMBOL ? MODE_PIC : MODE_STATIC;
    }
    return mode;
}

static struct operand typed_operand(struct emitter *emitter, struct value_type type,
                                    const char *value)
{
    return (struct operand){type_text(emitter->writer.arena, type), value, type, false};
}

/* The marker gives the address, so that no register holds one across the operation and none is
 * computed outside the loop. */
static const char *write_pointer_marker(struct emitter *emitter, struct text *text,
                                        const char *marker)
{
    const char *pointer = fresh_name(&emitter->writer);
    text_format(text, "%s = call ptr asm sideeffect \"${:comment} %s\", \"=%s\"()\n", pointer,
                marker, emitter->context->constraint);
    return pointer;
}

static struct operand load_from(struct emitter *emitter, const char *pointer,
                                struct operand operand)
{
    operand.value = fresh_name(&emitter->writer);
    text_format(&emitter->sources, "%s = load volatile %s, ptr %s\n", operand.value, operand.type,
                pointer);
    return operand;
}

static void pin_value(const struct emitter *emitter, struct text *block, const char *typed_value)
{
    if (emitter->context->sinks)
        text_format(block, "call void (...) @llvm.fake.use(%s)\n", typed_value);
}

static void end_source_block(struct emitter *emitter, struct operand operand)
{
    struct ir_writer *writer = &emitter->writer;
    struct text *work = writer->body;
    VECTOR_PUSH(writer->arena, emitter->loaded,
                arena_format(writer->arena, "%s %s", operand.type, operand.value));
    pin_value(emitter, &emitter->sources, emitter->loaded.items[emitter->loaded.count - 1]);
    writer->body = &emitter->sources;
    write_block_break(writer);
    writer->body = work;
}

/* A mask cannot cross blocks in its natural form, so it is a comparison beside the operation. The
 * batch takes that comparison's instructions off again. */
static struct operand source_mask(struct emitter *emitter, const char *pointer,
                                  struct value_type type)
{
    struct operand carrier = typed_operand(emitter, probe_mask_carrier(emitter->probe, type), NULL);
    struct operand left = load_from(emitter, pointer, carrier);
    struct operand right = load_from(emitter, pointer, carrier);
    end_source_block(emitter, left);
    emitter->loaded.count--;
    struct operand mask = typed_operand(emitter, type, fresh_name(&emitter->writer));
    text_format(emitter->writer.body, "%s = icmp sgt %s %s, %s\n", mask.value, left.type,
                left.value, right.value);
    return mask;
}

/* The freeze keeps the comparison from following its user into the operation's block. */
static struct operand source_predicate(struct emitter *emitter, const char *pointer,
                                       struct value_type type)
{
    struct operand carrier = load_from(
        emitter, pointer, typed_operand(emitter, probe_mask_carrier(emitter->probe, type), NULL));
    const char *compared = fresh_name(&emitter->writer);
    struct operand mask = typed_operand(emitter, type, fresh_name(&emitter->writer));
    text_format(&emitter->sources, "%s = icmp sgt %s %s, zeroinitializer\n%s = freeze %s %s\n",
                compared, carrier.type, carrier.value, mask.value, mask.type, compared);
    end_source_block(emitter, mask);
    emitter->loaded.count--;
    return mask;
}

static bool crosses_as_bits(const struct emitter *emitter, struct value_type type)
{
    return emitter->context->rounds_bfloats && type.kind == SCALAR_BFLOAT && !type.lanes;
}

static struct operand reinterpret(struct emitter *emitter, struct operand value,
                                  struct value_type type)
{
    struct operand result = typed_operand(emitter, type, fresh_name(&emitter->writer));
    text_format(emitter->writer.body, "%s = bitcast %s %s to %s\n", result.value, value.type,
                value.value, result.type);
    return result;
}

/* An integer comes from an add, as most do, so that forwarding and implicit extension show. Its
 * freeze keeps an extension from moving up to it. */
static struct operand source_value(struct emitter *emitter, unsigned number, struct value_type type,
                                   bool is_pointer)
{
    struct ir_writer *writer = &emitter->writer;
    struct operand *value = &emitter->values[number];
    if (value->value)
        return *value;
    const char *pointer = write_pointer_marker(emitter, &emitter->sources, MARKER_VALUE);
    if (is_predicate(emitter->context, type))
        return *value = source_predicate(emitter, pointer, type);
    if (is_vector_mask(type))
        return *value = source_mask(emitter, pointer, type);
    bool as_bits = crosses_as_bits(emitter, type);
    *value = typed_operand(emitter, as_bits ? integer_type(type.bits) : type, NULL);
    if (is_pointer && !type.lanes)
        *value = (struct operand){"ptr", NULL, type, true};
    *value = load_from(emitter, pointer, *value);
    bool is_integer = type.kind == SCALAR_INTEGER && !value->is_pointer;
    if (is_integer && !type.lanes && type.bits > 1 && type.bits <= emitter->context->pointer_bits) {
        const char *loaded = value->value;
        value->value = fresh_name(writer);
        text_format(&emitter->sources, "%s = add %s %s, 3\n", value->value, value->type, loaded);
        /* A select that is predicated would take in an add that has no other use. */
        const struct shape_node *root = &emitter->probe->terms[0].node;
        if (root->kind == SHAPE_OPERATION && root->code == OP_SELECT)
            text_format(&emitter->sources, "call void (...) @llvm.fake.use(%s %s)\n", value->type,
                        value->value);
    }
    end_source_block(emitter, *value);
    if (as_bits)
        *value = reinterpret(emitter, *value, type);
    if (is_integer) {
        const char *thawed = value->value;
        value->value = fresh_name(writer);
        text_format(writer->body, "%s = freeze %s %s\n", value->value, value->type, thawed);
    }
    return *value;
}

static struct operand constant_operand(struct emitter *emitter, const struct probe_term *term)
{
    return typed_operand(emitter, term->result,
                         constant_text(emitter->writer.arena, emitter->probe, term));
}

static void keep_alive(struct emitter *emitter, struct operand operand)
{
    struct ir_writer *writer = &emitter->writer;
    VECTOR_PUSH(writer->arena, writer->kept,
                arena_format(writer->arena, "%s %s", operand.type, operand.value));
}

static struct operand step_pointer(struct emitter *emitter, struct operand pointer, unsigned scale,
                                   struct operand steps)
{
    struct operand stepped = pointer;
    stepped.value = fresh_name(&emitter->writer);
    text_format(emitter->writer.body, "%s = getelementptr inbounds [%u x i8], %s %s, %s %s\n",
                stepped.value, scale, pointer.type, pointer.value, steps.type, steps.value);
    return stepped;
}

static struct operand address_base(struct emitter *emitter, const struct probe_term *term,
                                   struct address_mode mode)
{
    if (mode.base == BASE_REGISTER)
        return source_value(emitter, term->node.first_value, term->result, true);
    if (mode.base != BASE_FRAME)
        return (struct operand){"ptr addrspace(\"G\")", "@probe_local", term->result, true};
    const char *frame = fresh_name(&emitter->writer);
    text_format(&emitter->entry, "%s = alloca [%" PRId64 " x i8], align 8, addrspace(\"A\")\n",
                frame, (mode.offset ? MAX(emitter->probe->imm, 0) : 0) + FRAME_SLACK);
    return (struct operand){"ptr addrspace(\"A\")", frame, term->result, true};
}

static unsigned index_value(const struct probe_term *address, struct address_mode mode)
{
    return address->node.first_value + (mode.base == BASE_REGISTER ? 1U : 0U);
}

static struct value_type index_type(const struct probe_term *address, struct address_mode mode)
{
    return mode.index == INDEX_PLAIN || address->result.bits <= 32 ? address->result
                                                                   : integer_type(32);
}

static struct operand address_index(struct emitter *emitter, const struct probe_term *term,
                                    struct address_mode mode)
{
    struct operand narrow =
        source_value(emitter, index_value(term, mode), index_type(term, mode), false);
    if (same_type(narrow.machine_type, term->result))
        return narrow;
    struct operand wide = typed_operand(emitter, term->result, fresh_name(&emitter->writer));
    text_format(emitter->writer.body, "%s = %s i32 %s to %s\n", wide.value,
                mode.index == INDEX_SEXT ? "sext" : "zext", narrow.value, wide.type);
    return wide;
}

static struct operand address_operand(struct emitter *emitter, const struct probe_term *term)
{
    struct address_mode mode = address_mode_of_key((uint32_t)term->node.code);
    struct operand address = address_base(emitter, term, mode);
    if (mode.index)
        address = step_pointer(emitter, address, 1U << mode.scale_log2,
                               address_index(emitter, term, mode));
    if (!mode.offset)
        return address;
    const char *offset = scalar_constant(emitter->writer.arena, term->result, emitter->probe->imm);
    struct operand moved =
        step_pointer(emitter, address, 1, typed_operand(emitter, term->result, offset));
    if (mode.update)
        keep_alive(emitter, moved);
    return mode.update == UPDATE_POST ? address : moved;
}

static ircost_status emit_operation(struct emitter *emitter, const struct probe_term *term,
                                    struct operand *result);

/* The depth is bounded by SHAPE_MAX_NODES. */
static ircost_status emit_term(struct emitter *emitter, const struct probe_term *term,
                               struct operand *result)
{
    bool wants_pointer = term->role == 'P' || term->role == 'Q';
    if (term->node.kind == SHAPE_VALUE)
        *result = source_value(emitter, (unsigned)term->node.code, term->result, wants_pointer);
    else if (term->node.kind == SHAPE_ADDRESS)
        *result = address_operand(emitter, term);
    else if (shape_node_is_leaf(&term->node))
        *result = constant_operand(emitter, term);
    else
        TRY(emit_operation(emitter, term, result));
    if (result->is_pointer != wants_pointer && term != emitter->probe->terms)
        *result = convert_operand(&emitter->writer, *result, result->machine_type, wants_pointer);
    return IRCOST_OK;
}

static struct expansion expansion_for(const struct emitter *emitter, const struct probe_term *term)
{
    return (struct expansion){.bindings = {.type = term->priced,
                                           .second = emitter->probe->second,
                                           .imm = emitter->probe->imm,
                                           .word = emitter->context->pointer_bits,
                                           .vector = emitter->context->vector_bits},
                              .name = "the function"};
}

static const char *variant_text(const struct shape_node *node)
{
    if (node->variant || node->kind != SHAPE_OPERATION)
        return variant_name(node->variant);
    /* A shape without a variant stands for all, and is probed with an ordinary one. */
    if (node->code == OP_ICMP)
        return "slt";
    return node->code == OP_FCMP ? "olt" : "add";
}

static void write_intrinsic_call(struct emitter *emitter, const struct expansion *expansion,
                                 bool has_result)
{
    struct text *body = emitter->writer.body;
    text_format(body, "%s%scall %s @llvm.%s(", has_result ? expansion->result : "",
                has_result ? " = " : "", expansion->result_type, expansion->name);
    for (unsigned i = 0; i < expansion->operand_count; i++)
        text_format(body, "%s%s %s", i ? ", " : "", expansion->operands[i].type,
                    expansion->operands[i].value);
    text_add(body, ")\n");
}

static struct operand extract_field(struct emitter *emitter, const struct expansion *expansion,
                                    unsigned field)
{
    struct value_type type = expansion->bindings.type;
    struct operand operand =
        typed_operand(emitter, field ? mask_type(type) : type, fresh_name(&emitter->writer));
    text_format(emitter->writer.body, "%s = extractvalue %s %s, %u\n", operand.value,
                expansion->result_type, expansion->result, field);
    return operand;
}

/* A mask leaves as the integer that holds it, since a comparison would follow it out. */
static struct operand widen_mask(struct emitter *emitter, struct operand mask)
{
    struct value_type type = mask.machine_type.lanes
                                 ? probe_mask_carrier(emitter->probe, mask.machine_type)
                                 : integer_type(8);
    struct operand wide = typed_operand(emitter, type, fresh_name(&emitter->writer));
    text_format(emitter->writer.body, "%s = %s %s %s to %s\n", wide.value,
                type.lanes ? "sext" : "zext", mask.type, mask.value, wide.type);
    return wide;
}

/* The user takes the value or the flag. The value always stays alive, and at the root both do. */
static struct operand split_pair(struct emitter *emitter, const struct probe_term *term,
                                 const struct expansion *expansion)
{
    struct operand value = extract_field(emitter, expansion, 0);
    if (term == emitter->probe->terms) {
        keep_alive(emitter, widen_mask(emitter, extract_field(emitter, expansion, 1)));
    } else if (term->role == 'M') {
        keep_alive(emitter, value);
        return extract_field(emitter, expansion, 1);
    }
    return value;
}

static ircost_status emit_operands(struct emitter *emitter, const struct probe_term *term,
                                   struct expansion *expansion)
{
    const struct probe_term *child = term + 1;
    expansion->operand_count = MIN(term->node.child_count, TEMPLATE_MAX_OPERANDS);
    for (unsigned i = 0; i < expansion->operand_count; i++, child += child->node.size) {
        TRY(emit_term(emitter, child, &expansion->operands[i]));
        if (child->role == 'U')
            expansion->bindings.second = child->result;
    }
    return IRCOST_OK;
}

static ircost_status emit_operation(struct emitter *emitter, const struct probe_term *term,
                                    struct operand *result)
{
    struct ir_writer *writer = &emitter->writer;
    const struct shape_node *node = &term->node;
    struct expansion expansion = expansion_for(emitter, term);
    TRY(emit_operands(emitter, term, &expansion));
    char role = shape_node_signature(node)[0];
    *result = typed_operand(emitter, term->result, fresh_name(writer));
    if (role == 'P')
        *result = (struct operand){"ptr", result->value, term->result, true};
    expansion.name = shape_node_name(node);
    expansion.variant = variant_text(node);
    expansion.result = result->value;
    expansion.result_type =
        role != 'O'
            ? result->type
            : arena_format(writer->arena, "{%s, %s}", type_text(writer->arena, term->priced),
                           type_text(writer->arena, mask_type(term->priced)));
    const struct ir_template *template = template_of(emitter->context, term);
    if (template && !template->whole)
        TRY(template_expand(writer, template, &expansion));
    else if (!template && node->kind == SHAPE_OPERATION &&
             opcode_has((unsigned)node->code, TRAIT_INTRINSIC))
        write_intrinsic_call(emitter, &expansion, role != 'V');
    else
        return fail_with(writer->error, IRCOST_BAD_TARGET,
                         "the catalogue has no 'define' line for %s", expansion.name);
    if (role == 'O')
        *result = split_pair(emitter, term, &expansion);
    return IRCOST_OK;
}

static ircost_status write_whole_function(struct emitter *emitter,
                                          const struct ir_template *template)
{
    const struct probe_term *root = emitter->probe->terms;
    struct expansion expansion = expansion_for(emitter, root);
    expansion.operand_count = MIN(root->node.child_count, TEMPLATE_MAX_OPERANDS);
    for (unsigned i = 0; i < expansion.operand_count; i++)
        expansion.operands[i] = constant_operand(emitter, &root[i + 1]);
    if (!shape_node_is_leaf(&root->node))
        expansion.name = shape_node_name(&root->node);
    text_add(emitter->writer.body, "define ");
    return template_expand(&emitter->writer, template, &expansion);
}

static bool mixes_register_files(const struct probe *probe)
{
    bool integers = false;
    bool others = false;
    for (unsigned i = 0; i < probe_term_count(probe); i++) {
        struct value_type type = probe->terms[i].result;
        if (probe->terms[i].role == 'P' || probe->terms[i].role == 'I' || total_bits(type) <= 1)
            continue;
        integers |= is_scalar_integer(type);
        others |= !is_scalar_integer(type);
        /* Bits may be counted in a vector register. */
        others |=
            probe->terms[i].node.kind == SHAPE_OPERATION && probe->terms[i].node.code == OP_CTPOP;
    }
    return integers && others;
}

/* A store can take a value from either register file, which would hide the move between them. */
static const char *use_in_own_file(struct emitter *emitter, struct operand result,
                                   const char *typed_value)
{
    struct ir_writer *writer = &emitter->writer;
    struct value_type type = result.machine_type;
    if (!mixes_register_files(emitter->probe) || type.lanes || type.bits > 64 || type.bits < 8 ||
        result.is_pointer || (is_floating(type) && !emitter->context->has_floats))
        return typed_value;
    const char *name = fresh_name(writer);
    text_format(writer->body, "%s = %s %s,%s\n", name, is_floating(type) ? "fadd" : "add",
                typed_value, strrchr(typed_value, ' '));
    return arena_format(writer->arena, "%s %s", result.type, name);
}

/* An integer that a float instruction makes would stay in its register until after the marker. */
static bool may_linger(const struct emitter *emitter, struct operand result)
{
    return is_scalar_integer(result.machine_type) && result.machine_type.bits >= 8 &&
           !result.is_pointer && result.machine_type.bits <= emitter->context->pointer_bits &&
           mixes_register_files(emitter->probe) && strcmp(emitter->context->constraint, "r") == 0;
}

/* Results pass through a freeze in a block of their own, where whatever follows its user is still
 * counted. */
static void write_sinks(struct emitter *emitter, struct operand result)
{
    struct ir_writer *writer = &emitter->writer;
    uint32_t own = writer->kept.count;
    if (result.machine_type.kind != SCALAR_NONE)
        keep_alive(emitter, result);
    if (writer->kept.count)
        write_block_break(writer);
    for (uint32_t i = 0; i < writer->kept.count; i++) {
        const char *kept = writer->kept.items[i];
        const char *name = fresh_name(writer);
        text_format(writer->body, "%s = freeze %s\n", name, kept);
        writer->kept.items[i] =
            arena_format(writer->arena, "%.*s %s", (int)(strrchr(kept, ' ') - kept), kept, name);
        pin_value(emitter, writer->body, writer->kept.items[i]);
    }
    if (result.machine_type.kind != SCALAR_NONE && may_linger(emitter, result))
        text_format(writer->body, "call void asm sideeffect \"\", \"r\"(%s)\n",
                    writer->kept.items[own]);
    for (uint32_t i = 0; emitter->probe->operands_live && i < emitter->loaded.count; i++)
        VECTOR_PUSH(writer->arena, writer->kept, emitter->loaded.items[i]);
    write_block_break(writer);
    const char *pointer = write_pointer_marker(emitter, writer->body, MARKER_END);
    if (writer->kept.count)
        write_block_break(writer);
    if (result.machine_type.kind != SCALAR_NONE)
        writer->kept.items[own] = use_in_own_file(emitter, result, writer->kept.items[own]);
    for (uint32_t i = 0; i < writer->kept.count; i++)
        if (i == own && is_predicate(emitter->context, result.machine_type)) /* few can be stored */
            text_format(writer->body, "call void (...) @llvm.fake.use(%s)\n",
                        writer->kept.items[i]);
        else
            text_format(writer->body, "store volatile %s, ptr %s\n", writer->kept.items[i],
                        pointer);
    if (strstr(writer->body->chars, "%away")) {
        text_add(writer->body, "br label %joined\naway:\n");
        write_marker(writer, "probe:away");
        text_add(writer->body, "br label %joined\njoined:\n");
        write_marker(writer, "probe:joined");
    }
    text_add(writer->body, "br label %head\n");
}

static ircost_status write_loop(struct emitter *emitter, struct text *out)
{
    struct ir_writer *writer = &emitter->writer;
    const struct probe_term *root = emitter->probe->terms;
    struct operand result;
    TRY(emit_term(emitter, root, &result));
    bool compares = shape_node_signature(&root->node)[0] == 'M';
    if ((is_vector_mask(result.machine_type) || compares) &&
        !is_predicate(emitter->context, result.machine_type))
        result = widen_mask(emitter, result);
    if (crosses_as_bits(emitter, result.machine_type))
        result = reinterpret(emitter, result, integer_type(result.machine_type.bits));
    write_sinks(emitter, result);
    const char *work = text_string(writer->body);
    writer->body = out;
    text_format(out, "define void @%s() #%u {\n%s", writer->self, writer->attributes,
                text_string(&emitter->entry));
    write_marker(writer, MARKER_SETUP);
    text_format(out, "br label %%head\nhead:\n%s", text_string(&emitter->sources));
    text_format(out, "call void asm sideeffect \"${:comment} " MARKER_BEGIN "\", \"%s\"()\n",
                emitter->context->clobbers);
    write_block_break(writer);
    text_format(out, "%s}\n", work);
    return IRCOST_OK;
}

ircost_status probe_write_ir(struct text *out, const struct probe_context *context,
                             const struct probe *probe, const char *name, ircost_error *error)
{
    struct arena *scratch = arena_new_child(out->arena);
    struct text work = {.arena = scratch};
    const struct ir_template *whole =
        probe->function ? probe->function : probe_whole_function(context, probe);
    struct emitter emitter = {.writer = {.arena = scratch,
                                         .body = whole ? out : &work,
                                         .self = name,
                                         .constraint = context->constraint,
                                         .attributes = probe->size_level,
                                         .tagged = probe->mode & MODE_OBJECT,
                                         .error = error},
                              .context = context,
                              .probe = probe,
                              .entry = {.arena = scratch},
                              .sources = {.arena = scratch}};
    ircost_status status =
        whole ? write_whole_function(&emitter, whole) : write_loop(&emitter, out);
    arena_free(scratch);
    return status;
}

struct operand probe_value(const struct probe *probe, unsigned value)
{
    for (const struct probe_term *term = probe->terms;
         term < probe->terms + probe_term_count(probe); term++) {
        struct operand operand = {.machine_type = term->result, .is_pointer = term->role == 'P'};
        if (term->node.kind == SHAPE_VALUE && term->node.code == (int)value)
            return operand;
        if (term->node.kind != SHAPE_ADDRESS)
            continue;
        struct address_mode mode = address_mode_of_key((uint32_t)term->node.code);
        if (mode.base == BASE_REGISTER && value == term->node.first_value)
            return operand;
        if (mode.index && value == index_value(term, mode))
            return (struct operand){.machine_type = index_type(term, mode)};
    }
    return (struct operand){0};
}

unsigned probe_value_count(const struct probe *probe)
{
    unsigned count = 0;
    while (probe_value(probe, count).machine_type.kind != SCALAR_NONE)
        count++;
    return count;
}

ircost_status probe_write_operation(struct ir_writer *writer, const struct probe_context *context,
                                    const struct probe *probe, const struct operand *values,
                                    struct operand *result)
{
    struct emitter emitter = {.writer = *writer, .context = context, .probe = probe};
    memcpy(emitter.values, values, probe_value_count(probe) * sizeof *values);
    TRY(emit_term(&emitter, probe->terms, result));
    *writer = emitter.writer;
    return IRCOST_OK;
}
