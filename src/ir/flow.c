/* Builds the graph facts of flow.h; frequency.c adds the probabilities and shares. Dominators come
 * from Lengauer and Tarjan's simple algorithm, and loops from walking back edges, innermost first,
 * with finished loops merged into their headers. A cycle with two entries is not a loop. */
#include "ir/flow.h"

#include "ir/frequency.h"
#include "support/cost.h"

/* A reachable block, numbered in depth-first preorder. */
struct vertex {
    uint32_t block, parent;
    uint32_t next_successor;
    uint32_t semi, dominator;
    uint32_t ancestor, best;      /* the compressed forest, and the least semi on the way up it */
    uint32_t bucket, bucket_next; /* those whose semidominator this is */
};

/* A block while loops are found. */
struct member {
    uint32_t merged; /* towards the header of the outermost finished loop around it */
    uint32_t header; /* of its innermost loop; for a header, of the loop around its own */
    uint32_t loops;  /* for a header, its own and those inside; else 0 */
};

struct builder {
    struct arena *arena;
    const struct ir_function *function;
    struct flow *flow;
    struct vertex *vertices;
    uint32_t *numbers; /* of each block's vertex */
    uint32_t *stack;   /* room for every block */
    struct member *members;
};

static void visit(struct builder *builder, uint32_t block, uint32_t parent)
{
    uint32_t number = builder->flow->reachable_count++;
    builder->numbers[block] = number;
    builder->vertices[number] = (struct vertex){.block = block,
                                                .parent = parent,
                                                .semi = number,
                                                .ancestor = IR_NONE,
                                                .best = number,
                                                .bucket = IR_NONE};
}

/* Successors are searched last first, so that reverse postorder puts the first one first. */
static void order_blocks(struct builder *builder)
{
    struct flow *flow = builder->flow;
    uint32_t unfilled = builder->function->block_count;
    visit(builder, 0, IR_NONE);
    for (uint32_t at = 0; at != IR_NONE;) {
        struct vertex *vertex = &builder->vertices[at];
        const struct ir_block *block = &builder->function->blocks[vertex->block];
        if (vertex->next_successor == block->successor_count) {
            flow->order[--unfilled] = vertex->block;
            at = vertex->parent;
            continue;
        }
        uint32_t successor = block->successors[block->successor_count - ++vertex->next_successor];
        if (builder->numbers[successor] == IR_NONE) {
            visit(builder, successor, at);
            at = builder->numbers[successor];
        }
    }
    flow->order += unfilled;
    for (uint32_t place = 0; place < flow->reachable_count; place++)
        flow->blocks[flow->order[place]].order = place;
}

static void list_predecessors(struct builder *builder)
{
    const struct ir_function *function = builder->function;
    struct flow *flow = builder->flow;
    uint32_t *starts = ARENA_ARRAY(builder->arena, uint32_t, (size_t)function->block_count + 1);
    for (uint32_t from = 0; from < function->block_count; from++)
        for (uint32_t edge = 0; edge < function->blocks[from].successor_count; edge++)
            starts[function->blocks[from].successors[edge] + 1]++;
    for (uint32_t block = 0; block < function->block_count; block++)
        starts[block + 1] += starts[block];
    uint32_t *lists = ARENA_ARRAY(builder->arena, uint32_t, starts[function->block_count]);
    for (uint32_t from = 0; from < function->block_count; from++) {
        flow->blocks[from].predecessors = lists + starts[from];
        if (flow->blocks[from].order == IR_NONE)
            continue;
        for (uint32_t edge = 0; edge < function->blocks[from].successor_count; edge++) {
            uint32_t to = function->blocks[from].successors[edge];
            uint32_t *count = &flow->blocks[to].predecessor_count;
            if (!*count || lists[starts[to] + *count - 1] != from)
                lists[starts[to] + (*count)++] = from;
        }
    }
}

/* The vertex of least semidominator on the forest's path to `start`. */
static uint32_t least_semi(struct builder *builder, uint32_t start)
{
    struct vertex *vertices = builder->vertices;
    if (vertices[start].ancestor == IR_NONE)
        return start;
    uint32_t depth = 0;
    for (uint32_t at = start; vertices[vertices[at].ancestor].ancestor != IR_NONE;
         at = vertices[at].ancestor)
        builder->stack[depth++] = at;
    while (depth) {
        struct vertex *vertex = &vertices[builder->stack[--depth]];
        const struct vertex *above = &vertices[vertex->ancestor];
        if (vertices[above->best].semi < vertices[vertex->best].semi)
            vertex->best = above->best;
        vertex->ancestor = above->ancestor;
    }
    return vertices[start].best;
}

static void empty_bucket(struct builder *builder, uint32_t owner)
{
    struct vertex *vertices = builder->vertices;
    for (uint32_t at = vertices[owner].bucket; at != IR_NONE; at = vertices[at].bucket_next) {
        uint32_t least = least_semi(builder, at);
        vertices[at].dominator = vertices[least].semi < vertices[at].semi ? least : owner;
    }
    vertices[owner].bucket = IR_NONE;
}

static void find_dominators(struct builder *builder)
{
    struct flow *flow = builder->flow;
    struct vertex *vertices = builder->vertices;
    for (uint32_t at = flow->reachable_count - 1; at > 0; at--) {
        struct vertex *vertex = &vertices[at];
        const struct flow_block *block = &flow->blocks[vertex->block];
        for (uint32_t edge = 0; edge < block->predecessor_count; edge++) {
            uint32_t least = least_semi(builder, builder->numbers[block->predecessors[edge]]);
            if (vertices[least].semi < vertex->semi)
                vertex->semi = vertices[least].semi;
        }
        vertex->bucket_next = vertices[vertex->semi].bucket;
        vertices[vertex->semi].bucket = at;
        vertex->ancestor = vertex->parent;
        empty_bucket(builder, vertex->parent);
    }
    for (uint32_t at = 1; at < flow->reachable_count; at++) {
        struct vertex *vertex = &vertices[at];
        if (vertex->dominator != vertex->semi)
            vertex->dominator = vertices[vertex->dominator].dominator;
        flow->blocks[vertex->block].dominator = vertices[vertex->dominator].block;
    }
}

static void span_dominator_tree(struct builder *builder)
{
    struct flow *flow = builder->flow;
    uint32_t *sizes = ARENA_ARRAY(builder->arena, uint32_t, builder->function->block_count);
    for (uint32_t place = flow->reachable_count - 1; place > 0; place--) {
        uint32_t block = flow->order[place];
        sizes[flow->blocks[block].dominator] += ++sizes[block];
    }
    flow->blocks[0].enter = 0;
    flow->blocks[0].leave = 1;
    for (uint32_t place = 1; place < flow->reachable_count; place++) {
        struct flow_block *block = &flow->blocks[flow->order[place]];
        struct flow_block *above = &flow->blocks[block->dominator];
        block->enter = above->leave;
        block->leave = block->enter + 1;
        above->leave += sizes[flow->order[place]];
    }
}

static uint32_t outermost_header(struct member *members, uint32_t block)
{
    while (members[block].merged != block) {
        members[block].merged = members[members[block].merged].merged;
        block = members[block].merged;
    }
    return block;
}

/* Claims for the loop of `header` each predecessor of `block` that the header dominates. */
static uint32_t claim_predecessors(struct builder *builder, uint32_t header, uint32_t block,
                                   uint32_t depth)
{
    struct member *members = builder->members;
    const struct flow_block *facts = &builder->flow->blocks[block];
    for (uint32_t edge = 0; edge < facts->predecessor_count; edge++) {
        if (!flow_dominates(builder->flow, header, facts->predecessors[edge]))
            continue;
        if (!members[header].loops)
            members[header].loops = 1;
        uint32_t found = outermost_header(members, facts->predecessors[edge]);
        if (found == header)
            continue;
        members[found].merged = members[found].header = header;
        members[header].loops += members[found].loops;
        builder->stack[depth++] = found;
    }
    return depth;
}

static void find_loops(struct builder *builder)
{
    struct flow *flow = builder->flow;
    for (uint32_t place = flow->reachable_count; place-- > 0;) {
        uint32_t header = flow->order[place];
        builder->members[header] = (struct member){.merged = header, .header = IR_NONE};
        uint32_t depth = claim_predecessors(builder, header, header, 0);
        while (depth)
            depth = claim_predecessors(builder, header, builder->stack[depth - 1], depth - 1);
        flow->loop_count += builder->members[header].loops != 0;
    }
}

/* Each loop's `end` grows as the loops inside it take their places. */
static void number_loops(struct builder *builder)
{
    struct flow *flow = builder->flow;
    uint32_t outermost_end = 0;
    for (uint32_t place = 0; place < flow->reachable_count; place++) {
        uint32_t block = flow->order[place];
        const struct member *member = &builder->members[block];
        uint32_t loop = member->header == IR_NONE ? IR_NONE : flow->blocks[member->header].loop;
        if (member->loops) {
            uint32_t parent = loop;
            uint32_t *end = parent == IR_NONE ? &outermost_end : &flow->loops[parent].end;
            loop = *end;
            *end += member->loops;
            flow->loops[loop] =
                (struct flow_loop){.header = block,
                                   .parent = parent,
                                   .depth = parent == IR_NONE ? 1 : flow->loops[parent].depth + 1,
                                   .end = loop + 1};
        }
        flow->blocks[block].loop = loop;
        if (loop != IR_NONE)
            flow->loops[loop].block_count++;
    }
}

static uint32_t only_predecessor(const struct flow *flow, uint32_t loop, bool inside)
{
    const struct flow_block *header = &flow->blocks[flow->loops[loop].header];
    uint32_t found = IR_NONE;
    for (uint32_t edge = 0; edge < header->predecessor_count; edge++) {
        if (flow_in_loop(flow, loop, header->predecessors[edge]) != inside)
            continue;
        if (found != IR_NONE)
            return IR_NONE;
        found = header->predecessors[edge];
    }
    return found;
}

static void describe_loops(struct builder *builder)
{
    struct flow *flow = builder->flow;
    uint32_t *lists = ARENA_ARRAY(builder->arena, uint32_t, flow->reachable_count);
    uint32_t *filled = builder->stack;
    for (uint32_t loop = 0, start = 0; loop < flow->loop_count; loop++) {
        flow->loops[loop].preheader = only_predecessor(flow, loop, false);
        flow->loops[loop].latch = only_predecessor(flow, loop, true);
        flow->loops[loop].blocks = lists + start;
        filled[loop] = start;
        start += flow->loops[loop].block_count;
    }
    for (uint32_t place = 0; place < flow->reachable_count; place++) {
        uint32_t loop = flow->blocks[flow->order[place]].loop;
        if (loop != IR_NONE)
            lists[filled[loop]++] = flow->order[place];
    }
}

/* Constants are filed under one further value, which spares a branch that is hard to predict. */
static void list_users(struct builder *builder)
{
    const struct ir_function *function = builder->function;
    const uint32_t count = function->insn_count;
    uint32_t *first = ARENA_ARRAY(builder->arena, uint32_t, (size_t)count + 1);
    for (ir_ref insn = 0; insn < count; insn++) {
        const ir_ref *operand = ir_operands(function, insn);
        for (const ir_ref *end = operand + function->insns[insn].operand_count; operand < end;
             operand++)
            first[MIN(*operand, count)]++;
    }
    for (ir_ref insn = 0; insn < count; insn++)
        first[insn + 1] += first[insn];
    ir_ref *users = ARENA_RAW_ARRAY(builder->arena, ir_ref, first[count]);
    for (ir_ref insn = count; insn-- > 0;) {
        const ir_ref *operand = ir_operands(function, insn);
        for (const ir_ref *end = operand + function->insns[insn].operand_count; operand < end;
             operand++)
            users[--first[MIN(*operand, count)]] = insn;
    }
    builder->flow->first_user = first;
    builder->flow->users = users;
}

const struct flow *flow_analyze(struct arena *arena, const struct ir_function *function)
{
    uint32_t count = function->block_count;
    struct flow *flow = ARENA_NEW(arena, struct flow);
    flow->function = function;
    flow->blocks = ARENA_ARRAY(arena, struct flow_block, count);
    flow->order = ARENA_ARRAY(arena, uint32_t, count);
    struct builder builder = {.arena = arena,
                              .function = function,
                              .flow = flow,
                              .vertices = ARENA_ARRAY(arena, struct vertex, count),
                              .numbers = ARENA_ARRAY(arena, uint32_t, count),
                              .stack = ARENA_ARRAY(arena, uint32_t, count),
                              .members = ARENA_ARRAY(arena, struct member, count)};
    list_users(&builder);
    if (!count)
        return flow;
    for (uint32_t block = 0; block < count; block++) {
        builder.numbers[block] = IR_NONE;
        flow->blocks[block] = (struct flow_block){.order = IR_NONE,
                                                  .dominator = IR_NONE,
                                                  .enter = IR_NONE,
                                                  .leave = IR_NONE,
                                                  .loop = IR_NONE};
    }
    order_blocks(&builder);
    list_predecessors(&builder);
    find_dominators(&builder);
    span_dominator_tree(&builder);
    find_loops(&builder);
    flow->loops = ARENA_ARRAY(arena, struct flow_loop, flow->loop_count);
    number_loops(&builder);
    describe_loops(&builder);
    estimate_frequencies(arena, flow);
    return flow;
}

struct flow_arrival flow_arrival(const struct flow *flow, uint32_t from, uint32_t to)
{
    const struct flow_block *block = &flow->blocks[to];
    for (uint32_t low = 0, high = block->predecessor_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (block->predecessors[middle] == from)
            return block->arrivals[middle];
        if (block->predecessors[middle] < from)
            low = middle + 1;
        else
            high = middle;
    }
    return (struct flow_arrival){0};
}
