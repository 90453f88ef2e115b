/* The prologue and the epilogues: saved registers, room for locals and spills, a frame pointer. */
#include "model/overhead/frame/shrink_wrap.h"
#include "model/overhead/overheads.h"
#include "target/row.h"

enum { OUTGOING_BYTES = 16 }; /* taken to hold the arguments that go on the stack */
enum { STACK_ALIGN = 16 };    /* the most that a calling convention promises */

enum { SLOT_BYTES = 8, PROBED_BYTES = 64 }; /* of the locals in the rows of saves with locals */

struct frame {
    uint32_t saved[BANKS];
    uint64_t bytes;
    uint32_t scratch; /* integer registers that it uses, of those that calls overwrite */
    bool calls, pointer, realigned;
};

/* The peak has the registers of scalarized vectors, which the demand lacks. */
static uint32_t saved_registers(const struct lowering *lowering, const struct liveness *liveness,
                                const struct demand *demand, unsigned bank)
{
    const struct register_file *file = bank_file(lowering, bank);
    uint32_t scratch = scratch_count(file);
    uint32_t overflow = liveness->peak[bank] - MIN(liveness->peak[bank], scratch);
    return MIN(MAX(MAX(liveness->call_peak[bank], overflow), demand->saved), file->saved);
}

static bool saves_nothing(const struct lowering *lowering)
{
    const uint32_t never_leaves = IR_NORETURN | IR_NOUNWIND;
    return convention_saves_nothing(ir_function_global(lowering->function)->code.convention) ||
           (lowering->model->stack.noreturn_skips_saves &&
            (lowering->function->attributes & never_leaves) == never_leaves);
}

/* Some back ends do not save it for calls that can neither return nor unwind. */
static bool needs_return_address(const struct lowering *lowering, const struct liveness *liveness)
{
    const struct ir_function *function = lowering->function;
    if (!lowering->model->stack.noreturn_skips_saves || !(function->attributes & IR_NOUNWIND))
        return true;
    for (uint32_t block = 0; block < function->block_count; block++) {
        const struct ir_block *at = &function->blocks[block];
        uint32_t calls = liveness->calls_before[at->end] - liveness->calls_before[at->first];
        if (calls > (ir_op(function, at->end - 1) == OP_UNREACHABLE))
            return true;
    }
    return false;
}

/* A leaf that pushes an odd list, with the link register, keeps the stack aligned only if it reads
 * a wide parameter from there. */
static bool pads_saves(const struct lowering *lowering, const struct liveness *liveness,
                       const struct frame *frame)
{
    uint32_t saved = frame->saved[BANK_INTEGER], words = 0;
    if (!has_register_lists(lowering->model) || !saved || saved % 2)
        return false;
    for (ir_ref parameter = 0; parameter < lowering->function->argument_count; parameter++) {
        const struct live_value *live = &liveness->values[parameter];
        words += live->bank == BANK_INTEGER ? live->registers : 0U;
        if (words > bank_file(lowering, BANK_INTEGER)->arguments && live->bank == BANK_INTEGER &&
            live->use_count &&
            ir_value_type(lowering->function, parameter).bits > lowering->model->word.bits)
            return true;
    }
    return false;
}

static struct frame describe_frame(const struct lowering *lowering, const struct liveness *liveness,
                                   const struct demand *demands,
                                   const struct allocation *allocation, uint64_t spill_bytes)
{
    const struct ir_function *function = lowering->function;
    struct frame frame = {.bytes = lowering->local_bytes + spill_bytes};
    bool saves = !saves_nothing(lowering);
    for (unsigned bank = 0; saves && bank < BANKS; bank++)
        frame.saved[bank] = saved_registers(lowering, liveness, &demands[bank], bank);
    const struct register_file *file = bank_file(lowering, BANK_INTEGER);
    register_set scratch = register_run(0, scratch_count(file));
    if (saves)
        frame.saved[BANK_INTEGER] = MAX(frame.saved[BANK_INTEGER],
                                        (uint32_t)__builtin_popcount(allocation->used & ~scratch));
    frame.scratch = (uint32_t)__builtin_popcount(allocation->used & scratch);
    frame.calls = lowering->calls_implicitly || (liveness->calls_before[function->insn_count] &&
                                                 needs_return_address(lowering, liveness));
    if (!frame.calls && !lowering->has_dynamic_locals &&
        frame.bytes <= lowering->model->stack.red_zone && lowering->local_align <= STACK_ALIGN)
        frame.bytes = 0;
    if (lowering->passes_on_stack)
        frame.bytes += OUTGOING_BYTES;
    if (!frame.calls && !frame.bytes && pads_saves(lowering, liveness, &frame))
        frame.bytes = lowering->model->word.bits / 8;
    frame.realigned =
        lowering->local_align > STACK_ALIGN && lowering->model->target->wave_lanes <= 1;
    frame.pointer = lowering->has_dynamic_locals || frame.realigned ||
                    (function->attributes & IR_FRAME_POINTER) ||
                    ((function->attributes & IR_FRAME_POINTER_NONLEAF) && frame.calls);
    frame.saved[BANK_INTEGER] += frame.pointer;
    return frame;
}

static void add_idiom(const struct lowering *lowering, ircost_cost *sum, enum idiom idiom)
{
    const struct row *row = model_idiom_row(lowering->model, idiom);
    if (row && source_has_price((ircost_source)row->source)) {
        ircost_cost cost = row_whole_cost(row);
        cost_add(sum, &cost);
    }
}

/* Adds the row for `count`; a target without one pays `otherwise`, `times` over. */
static bool add_counted(const struct lowering *lowering, ircost_cost *sum, enum idiom idiom,
                        int64_t count, operation otherwise, int64_t times)
{
    const struct model *model = lowering->model;
    const struct row *row =
        model_immediate_row(model, IDIOM_OPERATION(idiom), NO_TYPE, count, lowering->size_level);
    ircost_cost cost;
    if (row && source_has_price((ircost_source)row->source)) {
        cost = row_cost(row);
    } else {
        cost =
            price_operation(model, &(struct request){.what = otherwise, .type = model->word}).cost;
        cost = cost_times(&cost, times);
        cost.source = IRCOST_COMPOSED;
    }
    cost_add(sum, &cost);
    return row != NULL;
}

static const struct row *counted_row(const struct lowering *lowering, enum idiom idiom,
                                     int64_t count)
{
    const struct row *row = model_immediate_row(lowering->model, IDIOM_OPERATION(idiom), NO_TYPE,
                                                count, lowering->size_level);
    return row && source_has_price((ircost_source)row->source) ? row : NULL;
}

/* The row for a leaf's saves, or for a caller's together with some locals; or NULL. */
static const struct row *whole_end(const struct lowering *lowering, const struct frame *frame,
                                   bool epilogue)
{
    const struct register_file *file = bank_file(lowering, BANK_INTEGER);
    uint32_t saved = frame->saved[BANK_INTEGER];
    if (frame->calls && frame->bytes)
        return counted_row(lowering,
                           epilogue ? IDIOM_EPILOGUE_SAVES_LOCALS : IDIOM_PROLOGUE_SAVES_LOCALS,
                           saved + (frame->bytes > SLOT_BYTES ? PROBED_BYTES : 0));
    if (frame->calls || frame->pointer)
        return NULL;
    uint32_t scratch = scratch_count(file);
    /* The last scratch register may be the link register, which a leaf must save to use it. */
    if (!saved && frame->scratch < scratch)
        return NULL;
    return counted_row(lowering, epilogue ? IDIOM_EPILOGUE_LEAF : IDIOM_PROLOGUE_LEAF,
                       scratch + saved);
}

/* `has_whole` says that `cost` is from whole_end(). */
static void add_locals(const struct lowering *lowering, const struct frame *frame, bool epilogue,
                       bool has_whole, ircost_cost *cost)
{
    enum idiom idiom = epilogue ? IDIOM_EPILOGUE_LOCALS : IDIOM_PROLOGUE_LOCALS;
    int64_t bytes = (int64_t)MIN(frame->bytes, INT32_MAX);
    const struct row *leaf =
        frame->calls ? NULL : counted_row(lowering, IDIOM_PROLOGUE_LEAF_LOCALS, bytes);
    ircost_cost own = {0}, counted = {0};
    add_counted(lowering, &own, idiom, leaf ? MAX(bytes, PROBED_BYTES) : bytes, OP_ADD, 1);
    if (frame->calls && has_whole)
        add_counted(lowering, &counted, idiom, bytes > SLOT_BYTES ? PROBED_BYTES : bytes, OP_ADD,
                    1);
    own = cost_excess(&own, &counted);
    cost_add(cost, &own);
    /* A caller's saves may make room for its locals too, which a leaf must then do itself. */
    if (leaf && !own.insns && !frame->saved[BANK_INTEGER]) {
        own = row_cost(leaf);
        cost_add(cost, &own);
    }
}

/* The stack pointer has moved by an unknown amount, and is worked out from the frame pointer. An
 * instruction set that saves by lists does that in another register first. */
static void add_restore_from_pointer(const struct lowering *lowering, ircost_cost *epilogue)
{
    const struct model *model = lowering->model;
    ircost_cost sum =
        price_operation(model, &(struct request){.what = IDIOM_OPERATION(IDIOM_FRAME_ADDRESS),
                                                 .has_immediate = true,
                                                 .immediate = 1})
            .cost;
    cost_add(epilogue, &sum);
    if (has_register_lists(model)) {
        ircost_cost move = move_cost(lowering, &(struct ir_type){.value = model->word});
        cost_add(epilogue, &move);
    }
}

/* The prologue, or one epilogue less its return. */
static ircost_cost frame_end(const struct lowering *lowering, const struct frame *frame,
                             bool epilogue)
{
    operation access = epilogue ? OP_LOAD : OP_STORE;
    ircost_cost cost = {0};
    uint32_t saved = frame->saved[BANK_INTEGER], floats = frame->saved[BANK_FLOAT];
    const struct row *whole = whole_end(lowering, frame, epilogue);
    if (whole)
        cost = row_cost(whole);
    if ((whole ||
         ((frame->calls || saved) &&
          add_counted(lowering, &cost, epilogue ? IDIOM_EPILOGUE_SAVES : IDIOM_PROLOGUE_SAVES,
                      saved, access, saved))) &&
        epilogue) {
        ircost_cost ret = price_operation(lowering->model, &(struct request){.what = OP_RET}).cost;
        cost.insns -= ret.insns;
        cost.bytes -= ret.bytes;
        cost.throughput = MAX(cost.throughput - ret.throughput, 0);
    }
    if (floats)
        add_counted(lowering, &cost,
                    epilogue ? IDIOM_EPILOGUE_FLOAT_SAVES : IDIOM_PROLOGUE_FLOAT_SAVES, floats,
                    access, floats);
    if (epilogue && frame->pointer && lowering->has_dynamic_locals)
        add_restore_from_pointer(lowering, &cost);
    else if (frame->bytes)
        add_locals(lowering, frame, epilogue, whole != NULL, &cost);
    return cost;
}

/* Its row includes saving the register, which is counted among the others here. */
static void add_frame_pointer(const struct lowering *lowering, ircost_cost *prologue)
{
    add_idiom(lowering, prologue, IDIOM_FRAME_POINTER);
    for (unsigned epilogue = 0; epilogue <= 1; epilogue++) {
        ircost_cost none = frame_end(lowering, &(struct frame){.calls = true}, epilogue);
        ircost_cost one =
            frame_end(lowering, &(struct frame){.saved = {1}, .calls = true}, epilogue);
        prologue->insns -= one.insns - none.insns;
        prologue->bytes -= one.bytes - none.bytes;
    }
}

/* The stack pointer is rounded down, and so has to be restored from the frame pointer. */
static void add_realignment(const struct lowering *lowering, const struct frame *frame,
                            ircost_cost *prologue)
{
    struct quote quote = price_operation(
        lowering->model, &(struct request){.what = OP_AND,
                                           .size_level = (uint8_t)lowering->size_level,
                                           .type = lowering->model->word,
                                           .has_immediate = true,
                                           .immediate = -(int64_t)lowering->local_align});
    ircost_cost cost = cost_with_setup(&quote);
    cost_add(prologue, &cost);
    /* A leaf that would have used the red zone now moves the stack pointer, and moves it back. */
    if (!frame->calls && frame->bytes <= lowering->model->stack.red_zone) {
        cost = move_cost(lowering, &(struct ir_type){.value = lowering->model->word});
        cost = cost_times(&cost, 2);
        cost_add(prologue, &cost);
    }
}

/* Its row includes one va_start, which pays for itself, and is for one named parameter. */
static void add_register_save_area(const struct lowering *lowering, const struct liveness *liveness,
                                   ircost_cost *prologue)
{
    const struct model *model = lowering->model;
    const struct row *area = model_idiom_row(model, IDIOM_FRAME_VARIADIC);
    const struct row *start = model_row(model, OP_VA_START, NO_TYPE, NO_TYPE);
    uint32_t named = 0, registers = bank_file(lowering, BANK_INTEGER)->arguments;
    for (ir_ref parameter = 0; parameter < lowering->function->argument_count; parameter++)
        named += liveness->values[parameter].bank == BANK_INTEGER
                     ? liveness->values[parameter].registers
                     : 0U;
    named = MIN(MAX(named, 1U), registers);
    bool by_list = has_register_lists(model);
    if (!area || !start || (by_list && named == registers))
        return;
    ircost_cost spared = stack_access_cost(lowering, ACCESS_STORE, model->word,
                                           by_list ? 0 : (named - 1) >> has_pairs(model));
    prologue->insns += MAX(area->size.insns - start->size.insns - spared.insns, 0);
    prologue->bytes += MAX(area->size.bytes - start->size.bytes - spared.bytes, 0);
}

/* Where the instruction that restores the registers also returns, a tail call needs one that does
 * not. That one has no short form, since it names the link register. */
static ircost_cost restore_before_jump(const struct lowering *lowering, const struct frame *frame)
{
    const struct frame least = {.calls = true};
    struct frame saves = {.saved = {frame->saved[BANK_INTEGER]}, .calls = frame->calls};
    bool restores_by_returning =
        frame_end(lowering, &least, false).insns && !frame_end(lowering, &least, true).insns;
    if (!restores_by_returning || !(saves.calls || saves.saved[BANK_INTEGER]))
        return (ircost_cost){0};
    ircost_cost charged = frame_end(lowering, &saves, true);
    return (ircost_cost){.insns = 1,
                         .bytes = lowering->model->long_form - (charged.insns ? 0 : charged.bytes),
                         .source = IRCOST_COMPOSED};
}

/* One instruction may save several registers. */
static int64_t saving_insns(const struct frame *frame, const ircost_cost *frame_end)
{
    return MIN(frame->saved[BANK_INTEGER] + frame->saved[BANK_FLOAT], frame_end->insns);
}

static void charge_epilogues(struct lowering *lowering, const struct liveness *liveness,
                             const struct frame *frame)
{
    const struct ir_function *function = lowering->function;
    const bool *framed = find_framed_blocks(
        lowering, liveness, !frame->calls || lowering->calls_implicitly || frame->bytes,
        frame->saved[BANK_INTEGER] != 0);
    ircost_cost epilogue = frame_end(lowering, frame, true);
    for (uint32_t block = 0; block < function->block_count; block++) {
        const struct block_state *state = &lowering->blocks[block];
        if (!state->live || !framed[block] ||
            !(state->leaves || ir_op(function, function->blocks[block].end - 1) == OP_RET))
            continue;
        charge_overhead(lowering, OVERHEAD_FRAME, block, &epilogue);
        note_stack_accesses(lowering, block, IR_NONE, true, saving_insns(frame, &epilogue));
        if (state->leaves) {
            ircost_cost restore = restore_before_jump(lowering, frame);
            charge_overhead(lowering, OVERHEAD_FRAME, block, &restore);
        }
    }
}

/* A return that is also reached without the frame cannot restore anything. A processor with short
 * forms alone cannot restore the link register, and sets its frame up at once. */
static void restore_before_exit(struct lowering *lowering, const struct liveness *liveness,
                                const struct allocation *allocation, const struct frame *frame)
{
    ircost_cost restore = restore_before_jump(lowering, frame);
    uint32_t exit = restore.insns && allocation->shorts
                        ? find_shared_exit(lowering, liveness, allocation)
                        : IR_NONE;
    if (exit != IR_NONE)
        charge_overhead(lowering, OVERHEAD_FRAME, exit, &restore);
}

void charge_frame(struct lowering *lowering, const struct liveness *liveness,
                  const struct demand *demands, const struct allocation *allocation,
                  uint64_t spill_bytes)
{
    const struct ir_function *function = lowering->function;
    const struct ir_module *module = function->module;
    struct frame frame = describe_frame(lowering, liveness, demands, allocation, spill_bytes);
    if ((function->attributes & IR_NAKED) ||
        !(frame.calls || frame.bytes || frame.pointer || frame.saved[BANK_INTEGER] ||
          frame.saved[BANK_FLOAT] || whole_end(lowering, &frame, false)))
        return;
    ircost_cost prologue = frame_end(lowering, &frame, false);
    if (frame.pointer)
        add_frame_pointer(lowering, &prologue);
    if (frame.realigned)
        add_realignment(lowering, &frame, &prologue);
    if (ir_type(module, ir_function_global(function)->value_type)->variadic && frame.bytes)
        add_register_save_area(lowering, liveness, &prologue);
    charge_overhead(lowering, OVERHEAD_FRAME, 0, &prologue);
    note_stack_accesses(lowering, 0, IR_NONE, false, saving_insns(&frame, &prologue));
    charge_epilogues(lowering, liveness, &frame);
    restore_before_exit(lowering, liveness, allocation, &frame);
}
