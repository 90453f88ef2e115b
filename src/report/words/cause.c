#include "report/words/cause.h"

const char *cause_text(enum cause cause)
{
    static const char *const texts[CAUSES] = {
        [CAUSE_ISSUE] = "issuing instructions at full speed",
        [CAUSE_PORTS] = "waiting for a busy execution port",
        [CAUSE_DEPENDENCY] = "waiting for earlier results",
        [CAUSE_MISPREDICT] = "mispredicted branches",
        [CAUSE_FETCH] = "misses in the instruction cache",
        [CAUSE_TLB] = "misses in the TLB",
        [CAUSE_L2] = "cache misses that the second level serves",
        [CAUSE_L3] = "cache misses that the third level serves",
        [CAUSE_MEMORY] = "cache misses that go to memory",
        [CAUSE_LIBRARY] = "library routines"};
    return texts[cause];
}

void html_put_causes(struct json *json)
{
    json_begin_array(json, "causes");
    for (unsigned cause = 0; cause < CAUSES; cause++) {
        json_begin_object(json, NULL);
        json_put_string(json, "name", cause_name((enum cause)cause));
        json_put_string(json, "text", cause_text((enum cause)cause));
        json_end_object(json);
    }
    json_end_array(json);
}

void html_put_spent(struct json *json, const struct spent *spent)
{
    json_begin_array(json, "spent");
    for (unsigned cause = 0; cause < CAUSES; cause++)
        json_put_thousandths(json, NULL, spent->on[cause]);
    json_end_array(json);
}
