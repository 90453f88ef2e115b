/* LLVM's own costs, from opt's printout of one line for each instruction. Printing a line takes
 * time in proportion to the whole module, so llvm-extract first cuts the module into parts. */
#include "cli/audit/trial.h"
#include "support/strings.h"

#include <stdlib.h>
#include <string.h>

enum { PART_INSNS = 4000, PART_FUNCTIONS = 60 };

/* "Found costs of 2 for", where all kinds agree, or "... of RThru:1 CodeSize:2 Lat:4 ... for". */
static int64_t cost_of_kind(const char *costs, const char *kind)
{
    const char *end = costs + strcspn(costs, "\n");
    for (const char *word = costs; word < end && strncmp(word, "for:", 4) != 0;) {
        if (has_prefix(word, kind))
            return strtoll(word + strlen(kind), NULL, 10);
        word += strcspn(word, " \n") + 1;
    }
    return strtoll(costs, NULL, 10);
}

static bool read_function(struct trial_function *function, const char **cursor)
{
    static const char mark[] = "Cost Model: Found costs of ";
    struct trial_loop *loop = function->loops;
    struct trial_loop *last = loop + function->loop_count;
    for (uint32_t insn = 0; insn < function->ir_insns; insn++) {
        const char *costs = strstr(*cursor, mark);
        if (!costs)
            return false;
        *cursor = costs += strlen(mark);
        function->llvm_size += cost_of_kind(costs, "CodeSize:");
        while (loop < last && insn >= loop->end)
            loop++;
        if (loop < last && insn >= loop->first)
            loop->llvm_throughput += cost_of_kind(costs, "RThru:");
    }
    return true;
}

static ircost_status measure_part(struct trial *trial, struct arena *arena, uint32_t first,
                                  uint32_t end, ircost_error *error)
{
    word_list extract = {0};
    add_words(arena, &extract, trial->tools->extract, "-o", "-", NULL);
    for (uint32_t i = first; i < end; i++)
        add_words(arena, &extract, "--func", trial->functions.items[i].symbol, NULL);
    struct process_result part;
    TRY(run_tool(arena, extract, &trial->bitcode, &part, error));
    word_list opt = {0};
    add_words(arena, &opt, trial->tools->opt, "-mtriple", trial->triple,
              "-passes=print<cost-model>", "-cost-kind=all", "-disable-output", NULL);
    struct process_result printed;
    TRY(run_tool(arena, opt, &part.output, &printed, error));
    const char *cursor = text_string(&printed.messages);
    bool complete = true;
    for (uint32_t i = first; i < end && complete; i++)
        complete = read_function(&trial->functions.items[i], &cursor);
    if (!complete || strstr(cursor, "\nCost Model: "))
        return fail_with(error, IRCOST_IO, "the costs that %s prints do not match the instructions",
                         trial->tools->opt);
    return IRCOST_OK;
}

ircost_status measure_llvm_costs(struct trial *trial, ircost_error *error)
{
    struct arena *arena = arena_new_child(trial->arena);
    for (uint32_t first = 0, end = 0; first < trial->functions.count; first = end) {
        for (uint32_t insns = 0;
             end < trial->functions.count && insns < PART_INSNS && end < first + PART_FUNCTIONS;)
            insns += trial->functions.items[end++].ir_insns;
        TRY(measure_part(trial, arena, first, end, error));
        arena_reset(arena);
    }
    return IRCOST_OK;
}
