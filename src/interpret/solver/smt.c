/* The only file that includes Z3.
 *
 * Terms one bit wide are Z3's booleans. Questions without floats go to one incremental solver, each
 * truth behind a switch, so that a path's facts are turned into clauses once and a refutation names
 * the facts that it needs. That solver starts afresh when most of what it holds is not asked about.
 */
#include "interpret/solver/smt.h"

#if IRCOST_HAVE_Z3

#include "interpret/solver/clock.h"
#include "interpret/value/float.h"
#include "interpret/value/wide.h"
#include "support/cost.h"

#include <string.h>
#include <z3.h>

enum { SPARE_TERMS = 2000 }; /* that the incremental solver may hold beyond twice the question's */

struct translation {
    Z3_ast value;
    Z3_ast fp;               /* the same in a float sort, if a float primitive made it */
    Z3_ast trigger;          /* turns it on in the incremental solver */
    uint32_t held, asserted; /* the last generation of that solver to do so */
};

struct smt {
    struct terms *terms;
    Z3_context context;
    Z3_solver incremental;
    uint32_t generation, held;
    uint64_t milliseconds; /* that it was last given */
    bool interrupted;
    VECTOR(struct translation) translations; /* by term */
    VECTOR(Z3_ast) triggers;
};

ircost_status smt_check_available(ircost_error *error)
{
    (void)error;
    return IRCOST_OK;
}

struct smt *smt_open(struct terms *terms)
{
    struct smt *smt = ARENA_NEW(terms->arena, struct smt);
    Z3_config config = Z3_mk_config();
    smt->terms = terms;
    smt->context = Z3_mk_context(config);
    Z3_del_config(config);
    Z3_set_error_handler(smt->context, NULL);
    return smt;
}

static void drop_incremental(struct smt *smt)
{
    if (smt->incremental)
        Z3_solver_dec_ref(smt->context, smt->incremental);
    smt->incremental = NULL;
}

void smt_close(struct smt *smt)
{
    if (!smt)
        return;
    drop_incremental(smt);
    Z3_del_context(smt->context);
}

bool smt_was_interrupted(const struct smt *smt)
{
    return smt->interrupted;
}

uint64_t smt_memory(void)
{
    return Z3_get_estimated_alloc_size();
}

static Z3_ast number(Z3_context context, uint64_t bits, uint32_t width)
{
    return Z3_mk_unsigned_int64(context, bits, Z3_mk_bv_sort(context, width));
}

static Z3_ast constant(Z3_context context, struct value value)
{
    Z3_ast whole = NULL;
    for (uint32_t word = 0; word < word_count(value.width); word++) {
        Z3_ast part = number(context, value_words(&value)[word],
                             MIN(value.width - (word * WORD_BITS), WORD_BITS));
        whole = whole ? Z3_mk_concat(context, part, whole) : part;
    }
    return whole;
}

static Z3_ast bit_is_set(Z3_context context, Z3_ast bits, uint32_t place)
{
    return Z3_mk_eq(context, Z3_mk_extract(context, place, place, bits), number(context, 1, 1));
}

static Z3_ast as_bits(const struct smt *smt, uint32_t term)
{
    Z3_context context = smt->context;
    Z3_ast value = smt->translations.items[term].value;
    if (term_at(smt->terms, term)->form.width != 1)
        return value;
    return Z3_mk_ite(context, value, number(context, 1, 1), number(context, 0, 1));
}

static Z3_sort float_sort(Z3_context context, unsigned format)
{
    return Z3_mk_fpa_sort(context, float_layout(format).exponent_bits,
                          float_layout(format).precision);
}

/* x87 stores the leading bit that the other formats leave out. */
static Z3_ast as_float(const struct smt *smt, uint32_t term, unsigned format)
{
    Z3_context context = smt->context;
    const struct translation *translation = &smt->translations.items[term];
    Z3_sort sort = float_sort(context, format);
    if (translation->fp && Z3_is_eq_sort(context, Z3_get_sort(context, translation->fp), sort))
        return translation->fp;
    Z3_ast bits = translation->value;
    if (format == FLOAT_X87)
        bits = Z3_mk_concat(context, Z3_mk_extract(context, 79, 64, bits),
                            Z3_mk_extract(context, 62, 0, bits));
    return Z3_mk_fpa_to_fp_bv(context, bits, sort);
}

static Z3_ast encoding_of(const struct smt *smt, Z3_ast fp, unsigned format)
{
    Z3_context context = smt->context;
    Z3_ast bits = Z3_mk_fpa_to_ieee_bv(context, fp);
    if (format == FLOAT_X87) {
        Z3_ast top = Z3_mk_extract(context, 78, 63, bits);
        Z3_ast lead = Z3_mk_bvredor(context, Z3_mk_extract(context, 14, 0, top));
        bits = Z3_mk_concat(context, Z3_mk_concat(context, top, lead),
                            Z3_mk_extract(context, 62, 0, bits));
    }
    struct value nan = float_from_double(smt->terms->scratch, format, __builtin_nan(""));
    return Z3_mk_ite(context, Z3_mk_fpa_is_nan(context, fp), constant(context, nan), bits);
}

static Z3_ast rounding_mode(Z3_context context, unsigned rounding)
{
    static Z3_ast (*const modes[])(Z3_context) = {[ROUND_DOWN] = Z3_mk_fpa_rtn,
                                                  [ROUND_UP] = Z3_mk_fpa_rtp,
                                                  [ROUND_TO_ZERO] = Z3_mk_fpa_rtz,
                                                  [ROUND_TIES_AWAY] = Z3_mk_fpa_rna,
                                                  [ROUND_TIES_EVEN] = Z3_mk_fpa_rne};
    return modes[rounding](context);
}

/* Z3 leaves what is out of range open, so the saturation is spelled out. */
static Z3_ast float_to_integer(const struct smt *smt, struct form form, Z3_ast fp)
{
    Z3_context context = smt->context;
    struct arena *scratch = smt->terms->scratch;
    Z3_ast to_zero = rounding_mode(context, ROUND_TO_ZERO);
    uint32_t room = form.width - form.detail;
    Z3_ast limit = Z3_mk_fpa_to_fp_unsigned(
        context, rounding_mode(context, ROUND_UP),
        constant(context, wide_scale(scratch, known(1, 1), room, room + 1)),
        Z3_get_sort(context, fp));
    Z3_ast zero = constant(context, wide_ones(scratch, 0, form.width));
    Z3_ast largest = constant(context, wide_ones(scratch, room, form.width));
    Z3_ast result =
        (form.detail ? Z3_mk_fpa_to_sbv : Z3_mk_fpa_to_ubv)(context, to_zero, fp, form.width);
    result = Z3_mk_ite(context, Z3_mk_fpa_geq(context, fp, limit), largest, result);
    if (form.detail)
        result = Z3_mk_ite(context, Z3_mk_fpa_leq(context, fp, Z3_mk_fpa_neg(context, limit)),
                           Z3_mk_bvnot(context, largest), result);
    else
        result = Z3_mk_ite(context, Z3_mk_fpa_is_negative(context, fp), zero, result);
    result = Z3_mk_ite(context, Z3_mk_fpa_is_nan(context, fp), zero, result);
    return form.width == 1 ? bit_is_set(context, result, 0) : result;
}

static Z3_ast float_result(const struct smt *smt, const struct term *term, const Z3_ast *operands)
{
    static Z3_ast (*const arithmetic[])(Z3_context, Z3_ast, Z3_ast, Z3_ast) = {
        Z3_mk_fpa_add, Z3_mk_fpa_sub, Z3_mk_fpa_mul, Z3_mk_fpa_div};
    Z3_context context = smt->context;
    struct form form = term->form;
    Z3_ast nearest = rounding_mode(context, ROUND_TIES_EVEN);
    switch (form.primitive) {
    case PRIM_FSQRT:
        return Z3_mk_fpa_sqrt(context, nearest, operands[0]);
    case PRIM_FROUND:
        return Z3_mk_fpa_round_to_integral(context, rounding_mode(context, form.detail),
                                           operands[0]);
    case PRIM_FCONVERT:
        return Z3_mk_fpa_to_fp_float(context, nearest, operands[0],
                                     float_sort(context, form.detail));
    case PRIM_ITOF:
        return (form.detail ? Z3_mk_fpa_to_fp_signed : Z3_mk_fpa_to_fp_unsigned)(
            context, nearest, as_bits(smt, term->operands[0]), float_sort(context, form.format));
    case PRIM_FMA:
        return Z3_mk_fpa_fma(context, nearest, operands[0], operands[1], operands[2]);
    default:
        return arithmetic[form.primitive - PRIM_FADD](context, nearest, operands[0], operands[1]);
    }
}

static void translate_float(const struct smt *smt, const struct term *term,
                            struct translation *result)
{
    struct form form = term->form;
    Z3_ast operands[3] = {NULL};
    for (uint32_t index = 0; form.primitive != PRIM_ITOF && index < primitive_arity(form.primitive);
         index++)
        operands[index] = as_float(smt, term->operands[index], form.format);
    if (form.primitive == PRIM_FEQ || form.primitive == PRIM_FLT) {
        result->value = (form.primitive == PRIM_FEQ ? Z3_mk_fpa_eq : Z3_mk_fpa_lt)(
            smt->context, operands[0], operands[1]);
    } else if (form.primitive == PRIM_FTOI) {
        result->value = float_to_integer(smt, form, operands[0]);
    } else {
        result->fp = float_result(smt, term, operands);
        result->value = encoding_of(smt, result->fp,
                                    form.primitive == PRIM_FCONVERT ? form.detail : form.format);
    }
}

static Z3_ast count_bits(Z3_context context, unsigned primitive, Z3_ast bits, uint32_t width)
{
    Z3_ast count = number(context, primitive == PRIM_CTPOP ? 0 : width, width);
    for (uint32_t step = 0; step < width; step++) {
        uint32_t place = primitive == PRIM_CTTZ ? width - 1 - step : step;
        if (primitive == PRIM_CTPOP)
            count = Z3_mk_bvadd(
                context, count,
                Z3_mk_zero_ext(context, width - 1, Z3_mk_extract(context, place, place, bits)));
        else
            count = Z3_mk_ite(context, bit_is_set(context, bits, place),
                              number(context, width - 1 - step, width), count);
    }
    return count;
}

static Z3_ast translate_bits(const struct smt *smt, uint32_t which)
{
    static Z3_ast (*const binaries[])(Z3_context, Z3_ast, Z3_ast) = {
        [PRIM_ADD] = Z3_mk_bvadd,   [PRIM_MUL] = Z3_mk_bvmul,    [PRIM_AND] = Z3_mk_bvand,
        [PRIM_OR] = Z3_mk_bvor,     [PRIM_XOR] = Z3_mk_bvxor,    [PRIM_EQ] = Z3_mk_eq,
        [PRIM_SUB] = Z3_mk_bvsub,   [PRIM_UDIV] = Z3_mk_bvudiv,  [PRIM_UREM] = Z3_mk_bvurem,
        [PRIM_SDIV] = Z3_mk_bvsdiv, [PRIM_SREM] = Z3_mk_bvsrem,  [PRIM_SHL] = Z3_mk_bvshl,
        [PRIM_LSHR] = Z3_mk_bvlshr, [PRIM_ASHR] = Z3_mk_bvashr,  [PRIM_ULT] = Z3_mk_bvult,
        [PRIM_SLT] = Z3_mk_bvslt,   [PRIM_CONCAT] = Z3_mk_concat};
    Z3_context context = smt->context;
    const struct term *term = term_at(smt->terms, which);
    struct form form = term->form;
    if (form.primitive == PRIM_CONSTANT)
        return constant(context, term_result(smt->terms, which));
    if (form.primitive == PRIM_INPUT)
        return Z3_mk_const(context, Z3_mk_int_symbol(context, (int)form.detail),
                           Z3_mk_bv_sort(context, 8));
    Z3_ast first = as_bits(smt, term->operands[0]);
    uint32_t added = form.width - term_at(smt->terms, term->operands[0])->form.width;
    if (form.primitive == PRIM_EXTRACT)
        return Z3_mk_extract(context, form.detail + form.width - 1, form.detail, first);
    if (form.primitive == PRIM_ZEXT || form.primitive == PRIM_SEXT)
        return (form.primitive == PRIM_ZEXT ? Z3_mk_zero_ext : Z3_mk_sign_ext)(context, added,
                                                                               first);
    if (primitive_arity(form.primitive) == 1)
        return count_bits(context, form.primitive, first, form.width);
    return binaries[form.primitive](context, first, as_bits(smt, term->operands[1]));
}

static Z3_ast translate_integer(const struct smt *smt, uint32_t which)
{
    Z3_context context = smt->context;
    const struct term *term = term_at(smt->terms, which);
    unsigned primitive = term->form.primitive;
    Z3_ast operands[3];
    for (uint32_t index = 0; index < 3; index++)
        operands[index] = smt->translations.items[term->operands[index]].value;
    if (primitive == PRIM_ITE)
        return Z3_mk_ite(context, operands[0], operands[1], operands[2]);
    if (term->form.width != 1 || primitive == PRIM_EQ || primitive == PRIM_ULT ||
        primitive == PRIM_SLT)
        return translate_bits(smt, which);
    if (primitive == PRIM_CONSTANT)
        return term->bits ? Z3_mk_true(context) : Z3_mk_false(context);
    if (primitive == PRIM_AND || primitive == PRIM_OR)
        return (primitive == PRIM_AND ? Z3_mk_and : Z3_mk_or)(context, 2, operands);
    if (primitive == PRIM_XOR)
        return Z3_mk_xor(context, operands[0], operands[1]);
    return bit_is_set(context, translate_bits(smt, which), 0);
}

static void translate(struct smt *smt, const struct question *question)
{
    VECTOR_RESERVE(smt->terms->arena, smt->translations, smt->terms->all.count);
    for (uint32_t at = 0; at < question->tape.count; at++) {
        uint32_t term = question->tape.items[at];
        struct translation *translation = &smt->translations.items[term];
        if (translation->value)
            continue;
        if (term_at(smt->terms, term)->form.format)
            translate_float(smt, term_at(smt->terms, term), translation);
        else
            translation->value = translate_integer(smt, term);
    }
}

static Z3_solver new_solver(Z3_context context, const char *logic)
{
    Z3_solver solver = Z3_mk_solver_for_logic(context, Z3_mk_string_symbol(context, logic));
    Z3_solver_inc_ref(context, solver);
    return solver;
}

static void set_limits(Z3_context context, Z3_solver solver, const struct solver_limits *limits)
{
    Z3_params parameters = Z3_mk_params(context);
    Z3_params_inc_ref(context, parameters);
    Z3_params_set_uint(context, parameters, Z3_mk_string_symbol(context, "timeout"),
                       (unsigned)MIN(limits->milliseconds, UINT32_MAX - 1));
    Z3_params_set_uint(context, parameters, Z3_mk_string_symbol(context, "max_memory"),
                       (unsigned)MIN((limits->memory >> 20) + 64, UINT32_MAX));
    Z3_params_set_bool(context, parameters, Z3_mk_string_symbol(context, "ctrl_c"),
                       !limits->leaves_signals);
    Z3_solver_set_params(context, solver, parameters);
    Z3_params_dec_ref(context, parameters);
}

static void load_incremental(struct smt *smt, const struct question *question,
                             const struct solver_limits *limits)
{
    Z3_context context = smt->context;
    if (smt->held > (2 * question->tape.count) + SPARE_TERMS)
        drop_incremental(smt);
    if (!smt->incremental) {
        smt->incremental = new_solver(context, "QF_BV");
        smt->generation++;
        smt->held = 0;
        smt->milliseconds = 0;
    }
    if (smt->milliseconds != limits->milliseconds)
        set_limits(context, smt->incremental, limits);
    smt->milliseconds = limits->milliseconds;
    for (uint32_t at = 0; at < question->tape.count; at++) {
        struct translation *translation = &smt->translations.items[question->tape.items[at]];
        smt->held += translation->held != smt->generation;
        translation->held = smt->generation;
    }
    smt->triggers.count = 0;
    for (uint32_t root = 0; root < question->roots.count; root++) {
        struct translation *truth = &smt->translations.items[question->roots.items[root]];
        if (!truth->trigger)
            truth->trigger = Z3_mk_fresh_const(context, "on", Z3_mk_bool_sort(context));
        if (truth->asserted != smt->generation)
            Z3_solver_assert(context, smt->incremental,
                             Z3_mk_implies(context, truth->trigger, truth->value));
        truth->asserted = smt->generation;
        VECTOR_PUSH(smt->terms->arena, smt->triggers, truth->trigger);
    }
}

static void read_model(const struct smt *smt, Z3_solver solver, struct question *question)
{
    Z3_context context = smt->context;
    Z3_model model = Z3_solver_get_model(context, solver);
    if (!model)
        return;
    Z3_model_inc_ref(context, model);
    for (uint32_t at = 0; at < question->tape.count; at++) {
        const struct term *term = term_at(smt->terms, question->tape.items[at]);
        if (term->form.primitive != PRIM_INPUT)
            continue;
        Z3_ast input = smt->translations.items[question->tape.items[at]].value;
        Z3_ast value = Z3_model_get_const_interp(
            context, model, Z3_get_app_decl(context, Z3_to_app(context, input)));
        unsigned byte = 0;
        if (value)
            Z3_get_numeral_uint(context, value, &byte);
        question->trial.bytes[term->variable] = (uint8_t)byte;
    }
    Z3_model_dec_ref(context, model);
}

static void read_core(const struct smt *smt, struct question *question)
{
    Z3_context context = smt->context;
    Z3_ast_vector core = Z3_solver_get_unsat_core(context, smt->incremental);
    Z3_ast_vector_inc_ref(context, core);
    memset(question->blamed.items, 0, question->blamed.count * sizeof(bool));
    for (unsigned index = 0; index < Z3_ast_vector_size(context, core); index++) {
        Z3_ast trigger = Z3_ast_vector_get(context, core, index);
        for (uint32_t root = 0; root < smt->triggers.count; root++)
            question->blamed.items[root] |= smt->triggers.items[root] == trigger;
    }
    Z3_ast_vector_dec_ref(context, core);
}

static Z3_solver load_floats(struct smt *smt, struct question *question,
                             const struct solver_limits *limits)
{
    Z3_solver solver = new_solver(smt->context, "QF_FPBV");
    set_limits(smt->context, solver, limits);
    for (uint32_t root = 0; root < question->roots.count; root++) {
        Z3_solver_assert(smt->context, solver,
                         smt->translations.items[question->roots.items[root]].value);
        question->blamed.items[root] = true;
    }
    return solver;
}

/* Z3 gives the same reason for Ctrl-C as for a timeout, but sooner. */
static void note_unknown(struct smt *smt, Z3_solver solver, uint64_t spent,
                         const struct solver_limits *limits)
{
    const char *reason = Z3_solver_get_reason_unknown(smt->context, solver);
    smt->interrupted |= reason && spent + 1 < limits->milliseconds &&
                        (strstr(reason, "cancel") || strstr(reason, "interrupt"));
}

enum answer smt_solve(struct smt *smt, struct question *question,
                      const struct solver_limits *limits)
{
    Z3_context context = smt->context;
    bool floating = false;
    for (uint32_t root = 0; root < question->roots.count; root++)
        floating |= term_at(smt->terms, question->roots.items[root])->floating;
    translate(smt, question);
    if (!floating)
        load_incremental(smt, question, limits);
    Z3_solver solver = floating ? load_floats(smt, question, limits) : smt->incremental;
    uint64_t start = clock_milliseconds();
    Z3_lbool found = floating ? Z3_solver_check(context, solver)
                              : Z3_solver_check_assumptions(context, solver, smt->triggers.count,
                                                            smt->triggers.items);
    if (found == Z3_L_TRUE)
        read_model(smt, solver, question);
    else if (found == Z3_L_UNDEF)
        note_unknown(smt, solver, clock_milliseconds() - start, limits);
    else if (!floating)
        read_core(smt, question);
    if (floating)
        Z3_solver_dec_ref(context, solver);
    else if (found == Z3_L_UNDEF)
        drop_incremental(smt);
    if (found == Z3_L_UNDEF)
        return ANSWER_UNKNOWN;
    return found == Z3_L_TRUE ? ANSWER_YES : ANSWER_NO;
}

#else

ircost_status smt_check_available(ircost_error *error)
{
    return fail_with(error, IRCOST_UNSUPPORTED,
                     "this ircost was built without Z3, which exploring paths needs; install "
                     "libz3-dev and build it again");
}

struct smt *smt_open(struct terms *terms)
{
    (void)terms;
    return NULL;
}

void smt_close(struct smt *smt)
{
    (void)smt;
}

enum answer smt_solve(struct smt *smt, struct question *question,
                      const struct solver_limits *limits)
{
    (void)smt;
    (void)question;
    (void)limits;
    return ANSWER_UNKNOWN;
}

bool smt_was_interrupted(const struct smt *smt)
{
    (void)smt;
    return false;
}

uint64_t smt_memory(void)
{
    return 0;
}

#endif
