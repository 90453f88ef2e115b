#include "timing/stack.h"

#include "support/cost.h"
#include "timing/code/call_depth.h"

static const int64_t no_further[LEANS];

static void reach(struct timeline *timeline, const struct timed_frame *frame,
                  const int64_t further[LEANS])
{
    struct stack_peak *peak = &timeline->books.stack;
    for (unsigned lean = 0; lean < LEANS; lean++) {
        int64_t own = saturating_add(frame->function->frame[lean], frame->allocated);
        int64_t bytes = saturating_add(frame->stack_base[lean], saturating_add(own, further[lean]));
        peak->bytes[lean] = MAX(peak->bytes[lean], bytes);
    }
}

/* The back end does not say whether it has made the jump that the model expects. */
void stack_enter(struct timeline *timeline, const struct timed_frame *caller,
                 struct timed_frame *frame)
{
    const struct analysis *analysis = frame->function->routine->analysis;
    const struct stack_rules *rules = &analysis->model->stack;
    bool is_handler =
        !caller && (is_marked_handler(&ir_function_global(analysis->function)->code) ||
                    has_handler_name(analysis->model, analysis->function));
    bool jumps = caller && caller->call && caller->call->within->jumps;
    frame->first_save = timeline->saves.count;
    for (unsigned lean = 0; lean < LEANS; lean++) {
        int64_t base = caller ? caller->stack_base[lean] : is_handler ? rules->interrupt_entry : 0;
        if (caller && (!jumps || lean == LEAN_HIGH))
            base = saturating_add(saturating_add(base, caller->allocated),
                                  caller->function->frame[lean] + rules->return_address);
        frame->stack_base[lean] = base;
    }
    reach(timeline, frame, no_further);
}

static void call_routine(struct timeline *timeline, const struct timed_frame *frame,
                         struct stack_peak depth)
{
    if (!timeline->books.stack.unknown)
        timeline->books.stack.unknown = depth.unknown;
    if (depth.unknown && !depth.bytes[LEAN_HIGH])
        return;
    for (unsigned lean = 0; lean < LEANS; lean++)
        depth.bytes[lean] = saturating_add(
            depth.bytes[lean], frame->function->routine->analysis->model->stack.return_address);
    reach(timeline, frame, depth.bytes);
}

/* Takes back the saves up to that one, and returns whether there was one. IR_NONE is the last. */
static bool take_save(struct timeline *timeline, const struct timed_frame *frame, ir_ref save)
{
    for (uint32_t at = timeline->saves.count; at-- > frame->first_save;)
        if (timeline->saves.items[at].insn == save || save == IR_NONE) {
            timeline->saves.count = at;
            return true;
        }
    return false;
}

void stack_use(struct timeline *timeline, struct timed_frame *frame,
               const struct timed_segment *segment, const uint64_t *record)
{
    const struct stack_rules *rules = &frame->function->routine->analysis->model->stack;
    for (const struct stack_use *use = segment->stack_uses; use; use = use->next) {
        if (use->kind == USES_ROUTINE) {
            call_routine(timeline, frame, use->depth);
        } else if (use->kind == USES_ALLOCA) {
            int64_t count = MAX((int64_t)record[use->word], 0);
            int64_t bytes = MIN(saturating_multiply(count, use->bytes), INT64_MAX / 2);
            frame->allocated =
                saturating_add(frame->allocated, (int64_t)round_up((uint64_t)bytes, rules->align));
            reach(timeline, frame, no_further);
        } else if (use->kind == USES_SAVE) {
            (void)take_save(timeline, frame, use->save);
            VECTOR_PUSH(timeline->arena, timeline->saves,
                        (struct stack_save){use->save, frame->allocated});
        } else if (take_save(timeline, frame, use->save)) {
            frame->allocated = timeline->saves.items[timeline->saves.count].allocated;
            timeline->saves.count += use->save != IR_NONE; /* it may be restored again */
        }
    }
}

void stack_call_outside(struct timeline *timeline, const struct timed_frame *frame, uint32_t callee)
{
    struct program *program = timeline->timed->program;
    const char *name = callee == IR_NONE ? "a function that a pointer led to"
                                         : program->module->globals.items[callee].name;
    const struct model *model = frame->function->routine->analysis->model;
    call_routine(timeline, frame, outside_depth(program, model, name));
}
