/* Answering a query that has been read. */
#include "api/query.h"

#include "api/handle.h"
#include "model/what_if.h"

#include <string.h>

static void answer_from_quote(struct arena *arena, const struct quote *quote, struct answer *answer)
{
    answer->cost = cost_with_setup(quote);
    answer->setup = quote->setup;
    for (uint32_t i = 0; i < quote->part_count && i < QUOTE_MAX_PARTS; i++)
        VECTOR_PUSH(arena, answer->parts, quote->parts[i]);
}

/* One operation on distinct values, of which the last may be a constant. */
static bool is_single(const struct query *query)
{
    const struct shape *shape = &query->shape;
    const struct shape_node *root = shape->nodes;
    bool ordered = root->code == OP_REDUCE_FADD || root->code == OP_REDUCE_FMUL;
    if (shape->node_count != root->child_count + 1 || (root->kind == SHAPE_OPERATION && ordered))
        return false;
    for (int32_t i = 1; i < shape->node_count; i++) {
        const struct shape_node *leaf = &shape->nodes[i];
        bool constant = leaf->kind == SHAPE_IMMEDIATE || leaf->kind == SHAPE_LITERAL;
        if (constant ? i != root->child_count : leaf->kind != SHAPE_VALUE || leaf->code != i - 1)
            return false;
    }
    return root->kind == SHAPE_IDIOM || root->kind == SHAPE_OPERATION;
}

static ircost_status answer_single(const struct query *query, struct answer *answer)
{
    const struct shape_node *root = query->shape.nodes;
    const struct shape_node *last = &root[root->child_count];
    struct request request = {
        .what = shape_operation(root),
        .variant = root->variant,
        .size_level = (uint8_t)query->level,
        .type = query->type,
        .second = query->second,
        .has_immediate = last->kind == SHAPE_IMMEDIATE || last->kind == SHAPE_LITERAL,
        .immediate =
            last->kind == SHAPE_LITERAL ? last->code : query->constants[root->child_count]};
    TRY(query_check_use(query, request.what, request.type, request.second));
    bool builds = request.what == IDIOM_OPERATION(IDIOM_CONSTANT);
    if (builds && !request.has_immediate)
        return query_expected(query, "the constant's value");
    struct quote quote =
        builds ? price_constant(query->model, request.type, request.immediate, query->level)
               : price_operation(query->model, &request);
    answer_from_quote(query->arena, &quote, answer);
    return IRCOST_OK;
}

/* Idioms and address modes are not IR, so only a row for the very shape can price them. */
static bool is_beyond_ir(const struct shape *shape)
{
    for (uint32_t i = 0; i < shape->node_count; i++)
        if (shape->nodes[i].kind == SHAPE_IDIOM || shape->nodes[i].kind == SHAPE_ADDRESS)
            return true;
    return false;
}

static void answer_from_row(const struct query *query, struct answer *answer)
{
    const struct target *target = query->model->target;
    int64_t value = 0;
    for (uint32_t i = 0; i < query->shape.node_count; i++)
        value = query->constants[i] ? query->constants[i] : value;
    const struct row *row = NULL;
    for (uint32_t i = 0; query->shape.text && i < target->shape_count && !row; i++)
        if (strcmp(target->shapes[i].text, query->shape.text) == 0)
            row = first_fitting_row(target_rows(target, i, query->type, query->second), &value,
                                    query->level);
    struct quote quote = {.cost.source = IRCOST_UNKNOWN};
    if (row)
        quote = (struct quote){
            .cost = row_cost(row), .setup = row->setup, .part_count = 1, .parts = {{row, 1}}};
    answer_from_quote(query->arena, &quote, answer);
}

ircost_status query_answer(struct arena *arena, const struct model *model, const char *text,
                           uint32_t lanes, enum size_level level, struct answer *answer,
                           ircost_error *error)
{
    if (strnlen(text, QUERY_MAX_BYTES + 1) > QUERY_MAX_BYTES)
        return fail_with(error, IRCOST_LIMIT, "the query is past the length limit of %d bytes",
                         QUERY_MAX_BYTES);
    struct query query = {.arena = arena,
                          .model = model,
                          .text = text,
                          .cursor = text,
                          .error = error,
                          .level = level,
                          .lanes = lanes};
    *answer = (struct answer){0};
    TRY(query_check_commas(&query));
    if (query_take(&query, "getelementptr") || query_take(&query, "gep"))
        return answer_gep(&query, answer);
    bool answered;
    TRY(answer_intrinsic(&query, answer, &answered));
    if (answered)
        return IRCOST_OK;
    TRY(query_read_shape(&query));
    answer->type = query.type;
    if (is_single(&query))
        return answer_single(&query, answer);
    if (!is_beyond_ir(&query.shape))
        return answer_pattern(&query, answer);
    answer_from_row(&query, answer);
    return IRCOST_OK;
}

struct asking {
    const ircost_target *target;
    const char *text;
    const ircost_query_options *options;
    ircost_error *error;
    struct arena *arena;
    struct answer answer;
    ircost_explanation *explanation;
};

static ircost_status ask(void *context)
{
    struct asking *asking = context;
    ircost_query_options options = {0};
    TRY(read_sized(&options, sizeof options, asking->options, asking->error));
    if (options.size_level > IRCOST_MINSIZE)
        return fail_with(asking->error, IRCOST_BAD_ARGUMENT,
                         "size_level is not an ircost_size_level");
    return query_answer(asking->arena, asking->target->model, asking->text, options.lanes,
                        (enum size_level)options.size_level, &asking->answer, asking->error);
}

ircost_status ircost_query(const ircost_target *target, const char *query,
                           const ircost_query_options *options, ircost_cost *cost,
                           ircost_error *error)
{
    if (!target || !query || !cost)
        return fail_for_null(__func__, error);
    struct asking asking = {.target = target, .text = query, .options = options, .error = error};
    TRY(in_new_arena(&asking.arena, ask, &asking, error));
    *cost = asking.answer.cost;
    arena_free(asking.arena);
    return IRCOST_OK;
}

static ircost_status ask_why(void *context)
{
    struct asking *asking = context;
    const struct answer *answer = &asking->answer;
    TRY(ask(asking));
    asking->explanation =
        explanation_new(asking->arena, asking->target->model->target, answer->cost, "query",
                        answer->parts.items, answer->parts.count);
    return IRCOST_OK;
}

ircost_status ircost_explain_query(const ircost_target *target, const char *query,
                                   const ircost_query_options *options, ircost_explanation **out,
                                   ircost_error *error)
{
    BEGIN_WITH_OUT(target && query);
    struct asking asking = {.target = target, .text = query, .options = options, .error = error};
    TRY(in_new_arena(&asking.arena, ask_why, &asking, error));
    *out = asking.explanation;
    return IRCOST_OK;
}
