#include "report/words/bound.h"

void json_put_bound(struct json *json, const struct cycle_bound *bound)
{
    json_put_string(json, "worst_basis", bound_basis_name(bound->basis));
    if (bound->obstacles.count) {
        json_put_words(json, "worst_obstacles", bound->obstacles);
        return;
    }
    json_put_thousandths(json, "worst_cycles", bound->cycles);
    json_put_thousandths(json, "worst_model_cycles", bound->model_cycles);
    json_put_words(json, "worst_given", bound->given);
}

const char *bound_scope(enum bound_basis basis)
{
    static const char *const scopes[BOUND_BASES] = {
        [BOUND_OF_CODE] = "It holds for llc's code, without interrupts or waits for the bus.",
        [BOUND_ESTIMATED] =
            "It is an estimate with an allowance, since some of llc's code could not be followed.",
        [BOUND_OF_MODEL] = ("On a core with caches or prediction it holds only for ircost's model, "
                            "with every miss.")};
    return scopes[basis];
}
