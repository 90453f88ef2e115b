#include "cli/audit/score.h"

#include "format/number.h"
#include "format/paragraph.h"
#include "format/table.h"
#include "support/strings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static double miss(double predicted, double truth)
{
    return (predicted - truth) / truth;
}

static int compare_numbers(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static int compare_misses(const void *left, const void *right)
{
    const struct audit_case *a = left;
    const struct audit_case *b = right;
    double misses[] = {fabs(miss(b->predicted, b->truth)), fabs(miss(a->predicted, a->truth))};
    int order = compare_numbers(&misses[0], &misses[1]);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

/* The error is the sum of |factor - ratio| / ratio, which is least at the weighted median. */
static double best_factor(const struct audit_score *score, double *ratios)
{
    size_t count = 0;
    double weight = 0;
    for (uint32_t i = 0; i < score->cases.count; i++) {
        const struct audit_case *one = &score->cases.items[i];
        if (one->llvm_cost <= 0)
            continue;
        ratios[count++] = one->truth / one->llvm_cost;
        weight += one->llvm_cost / one->truth;
    }
    qsort(ratios, count, sizeof *ratios, compare_numbers);
    double passed = 0;
    for (size_t i = 0; i < count; i++) {
        passed += 1 / ratios[i];
        if (2 * passed >= weight || i + 1 == count)
            return ratios[i];
    }
    return 1;
}

static void summarize(double *errors, size_t count, double *mean, double *p90)
{
    qsort(errors, count, sizeof *errors, compare_numbers);
    *mean = 0;
    for (size_t i = 0; i < count; i++)
        *mean += errors[i] / (double)count;
    *p90 = errors[count * 9 / 10];
}

void audit_score_finish(struct arena *arena, struct audit_score *score)
{
    struct audit_case *cases = score->cases.items;
    uint32_t count = score->cases.count;
    if (!count)
        return;
    double *numbers = ARENA_ARRAY(arena, double, count);
    score->llvm_factor = best_factor(score, numbers);
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = fabs(miss(cases[i].llvm_cost * score->llvm_factor, cases[i].truth));
    summarize(numbers, count, &score->llvm_mean, &score->llvm_p90);
    for (uint32_t i = 0; i < count; i++) {
        numbers[i] = fabs(miss(cases[i].predicted, cases[i].truth));
        cases[i].index = i;
    }
    summarize(numbers, count, &score->mean, &score->p90);
    qsort(cases, count, sizeof *cases, compare_misses);
}

static int64_t thousandths(double value)
{
    return round_to_integer(value * 1000);
}

void audit_score_json(struct json *json, const char *key, const struct audit_score *score)
{
    json_begin_object(json, key);
    json_put_integer(json, "count", score->cases.count);
    if (score->cases.count) {
        json_put_thousandths(json, "mean_error_percent", thousandths(100 * score->mean));
        json_put_thousandths(json, "p90_error_percent", thousandths(100 * score->p90));
    }
    if (score->cases.count && score->with_llvm) {
        json_put_thousandths(json, "llvm_mean_error_percent", thousandths(100 * score->llvm_mean));
        json_put_thousandths(json, "llvm_p90_error_percent", thousandths(100 * score->llvm_p90));
        json_put_thousandths(json, "llvm_factor", thousandths(score->llvm_factor));
    }
    json_end_object(json);
}

static void add_amount(struct table *table, double amount, bool of_loops)
{
    if (of_loops)
        table_cycles(table, thousandths(amount));
    else
        table_integer(table, round_to_integer(amount));
}

static void write_misses(struct text *out, const struct audit_score *score, bool of_loops,
                         uint64_t top, uint32_t width)
{
    struct table *table = table_new(out->arena);
    const char *const titles[] = {of_loops ? "llvm-mca" : "llc", "ircost", "error", "LLVM",
                                  "error"};
    for (size_t i = 0; i < (score->with_llvm ? 5U : 3U); i++)
        table_unit_column(table, i && i % 2 == 0 ? "" : of_loops ? "cycles" : "bytes", titles[i]);
    table_text_column(table, of_loops ? "bound" : "");
    table_text_column(table, of_loops ? "loop" : "function");
    for (uint32_t i = 0; i < score->cases.count && (!top || i < top); i++) {
        const struct audit_case *one = &score->cases.items[i];
        const double guesses[] = {one->predicted, one->llvm_cost * score->llvm_factor};
        add_amount(table, one->truth, of_loops);
        for (size_t k = 0; k < (score->with_llvm ? 2U : 1U); k++) {
            add_amount(table, guesses[k], of_loops);
            table_percent(table, thousandths(100 * miss(guesses[k], one->truth)));
        }
        table_text(table, of_loops ? one->bound : "");
        const char *header = of_loops ? arena_format(out->arena, "%%%s in ", one->header) : "";
        table_label(table,
                    LABEL({PART_WORDS, header}, {PART_SYMBOL, one->function}, IN_FILE(one->file)));
    }
    table_write(table, out, width);
}

static const char *figures_text(struct arena *arena, double mean, double p90)
{
    return arena_format(arena, "mean error %s%%, 90th percentile %s%%",
                        rounded_text(arena, thousandths(100 * mean), 1),
                        rounded_text(arena, thousandths(100 * p90), 1));
}

void audit_score_text(struct text *out, const struct audit_score *score, bool of_loops,
                      uint64_t top, uint32_t width)
{
    uint32_t count = score->cases.count;
    paragraph(out, width,
              of_loops ? "Cycles per iteration of %u loop%s of one block and no calls"
                       : "Bytes of %u function%s",
              count, plural(count));
    if (!count)
        return;
    paragraph(out, width, "  ircost: %s", figures_text(out->arena, score->mean, score->p90));
    if (score->with_llvm)
        paragraph(out, width, "  LLVM:   %s, with its costs scaled by their best factor, %s",
                  figures_text(out->arena, score->llvm_mean, score->llvm_p90),
                  rounded_text(out->arena, thousandths(score->llvm_factor), 2));
    text_add(out, "\nThe worst misses:\n");
    write_misses(out, score, of_loops, top, width);
}
