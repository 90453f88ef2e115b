#include "interpret/machine/record.h"

#include "interpret/machine/execute.h"
#include "ir/intrinsic_access.h"

void release_place(struct machine *machine, const struct object *object)
{
    if (machine->recording)
        release_from_heap(&machine->recording->places, object->place, object->size);
}

void place_object(struct machine *machine, struct object *object, uint64_t align)
{
    const struct state *state = machine->state;
    align = MAX(align, 1);
    if (object->kind == OBJECT_STACK) {
        const struct object *last =
            state->allocas.count
                ? memory_object(&state->memory, state->allocas.items[state->allocas.count - 1])
                : NULL;
        object->place = place_on_stack(last ? last->place : STACK_END, object->size, align);
    } else if (machine->recording) {
        object->place = place_on_heap(&machine->recording->places, object->size);
    } else if (!machine->forking) {
        object->place = place_as_global(&machine->global_bytes, object->size, align);
    }
}

/* A return that a tail call has made needless leaves no record. */
void begin_records(struct frame *frame, uint32_t block)
{
    const struct event_layout *events = frame->code->events;
    bool has_left = frame->segment && frame->segment != IR_NONE &&
                    events->segments.items[frame->segment - 1].ending == ENDS_IN_TAIL_CALL;
    frame->segment = has_left ? IR_NONE : events->first_segment[block];
}

void skip_records(struct frame *frame)
{
    const struct event_layout *events = frame->code->events;
    frame->segment = events->first_segment[frame_insn(frame)->block];
    while (events->segments.items[frame->segment].last < frame_site(frame).insn)
        frame->segment++;
}

static const struct cell *cell_of(const struct machine *machine, ir_ref insn, ir_ref value)
{
    const struct frame *frame = top_frame(machine->state);
    const struct code *code = frame->code;
    const struct ir_insn *at = &code->function->insns[insn];
    if (!ir_is_constant(value))
        return machine->state->cells.items + frame->first_cell + code->cells[value];
    for (uint32_t operand = 0; operand < at->operand_count; operand++)
        if (code->function->operands[at->first_operand + operand] == value)
            return code->constants + (code->operands[at->first_operand + operand] & ~IR_CONSTANT);
    static const struct cell zero = {0};
    return &zero;
}

static const struct object *object_behind(const struct machine *machine, const struct cell *pointer)
{
    const struct object *object =
        memory_object(&machine->state->memory, slot_of(machine->map, pointer->bits));
    return object && pointer->bits - object->address <= object->size ? object : NULL;
}

static uint64_t extent_of(const struct machine *machine, const struct ir_function *function,
                          ir_ref call, const struct library_routine *routine)
{
    struct extent_operand operands[3] = {[2].value = UINT64_MAX};
    for (unsigned at = 0; at < COUNT_OF(operands); at++) {
        uint32_t argument = routine_argument(routine, at);
        if (argument >= function->insns[call].operand_count)
            continue;
        const struct cell *cell = cell_of(machine, call, ir_operands(function, call)[argument]);
        const struct object *object = object_behind(machine, cell);
        uint64_t offset = object ? cell->bits - object->address : 0;
        operands[at] = (struct extent_operand){object ? object->bytes + offset : NULL,
                                               object ? object->size - offset : 0, cell->bits};
    }
    return measure_extent((enum extent)routine->extent, operands[0], operands[1],
                          operands[2].value);
}

static uint64_t indexed_place(const struct machine *machine, const struct ir_function *function,
                              const struct event_word *word)
{
    struct intrinsic_access access = intrinsic_access_of(function, word->insn);
    int64_t index = sign_extend(cell_of(machine, word->insn, access.indices)[word->lane].bits,
                                ir_value_type(function, access.indices).bits);
    struct cell pointer = *cell_of(machine, word->insn, access.pointer);
    pointer.bits += (uint64_t)wrapping_multiply(index, access.scale);
    const struct object *object = object_behind(machine, &pointer);
    return object ? object->place + (pointer.bits - object->address) : 0;
}

static uint64_t word_value(const struct machine *machine, const struct event_word *word)
{
    const struct ir_function *function =
        top_frame(machine->state)->code->routine->analysis->function;
    if (word->kind == WORD_EXTENT)
        return extent_of(machine, function, word->insn, word->routine);
    if (word->kind == WORD_INDEXED)
        return indexed_place(machine, function, word);
    if (word->kind == WORD_CHOICE)
        return cell_of(machine, word->insn, word->insn)->bits !=
               cell_of(machine, word->insn, ir_operands(function, word->insn)[1])->bits;
    if (word->value == IR_NONE)
        return 0;
    const struct cell *cell = cell_of(machine, word->insn, word->value) + word->lane;
    if (word->kind == WORD_OPERAND)
        return cell->bits;
    if (word->kind == WORD_NUMBER)
        return (uint64_t)sign_extend(cell->bits, ir_value_type(function, word->value).bits);
    const struct object *object = object_behind(machine, cell);
    if (word->kind == WORD_CALLEE)
        return object ? object->global : IR_NONE;
    return object ? object->place + (cell->bits - object->address) : 0;
}

static void time_record(struct timeline *timeline, const struct event_segment *segment,
                        const uint64_t *record, ir_ref insn)
{
    if (segment->last > insn)
        timeline_run_last(timeline, record, insn);
    else /* the function has been priced, so this cannot fail */
        (void)timeline_run(timeline, record, segment->word_count, NULL);
}

void write_records(struct machine *machine, const struct step *step, bool has_ended)
{
    struct frame *frame = top_frame(machine->state);
    const struct event_layout *events = frame->code->events;
    ir_ref insn = (ir_ref)(step - frame->code->steps);
    uint64_t record[RECORD_MAX_WORDS];
    for (; frame->segment < events->segments.count; frame->segment++) {
        const struct event_segment *segment = &events->segments.items[frame->segment];
        if ((has_ended ? segment->first : segment->last) > insn ||
            segment->block != frame->code->function->insns[insn].block)
            break;
        record[0] = segment_id(events, frame->code->function->global, frame->segment);
        for (uint32_t at = 1; at < segment->word_count; at++) {
            const struct event_word *word =
                &events->words.items[events->first_word[segment->first] + at - 1];
            bool has_run =
                word->insn <= insn && frame->code->steps[word->insn].action != ACTION_UNSUPPORTED;
            record[at] = has_run ? word_value(machine, word) : 0;
        }
        const struct recording *recording = machine->recording;
        time_record(recording->timeline, segment, record, insn);
        for (uint32_t at = 0; at < recording->others.count; at++)
            time_record(recording->others.items[at], segment, record, insn);
    }
}
