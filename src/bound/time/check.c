/* Instructions that have no worst case: those that wait, may run on, or have no price. */
#include "bound/frame.h"

#include "support/cost.h"
#include "support/strings.h"
#include "target/scanner.h"
#include "timing/code/code.h"

#include <ctype.h>

#define STATE_CYCLES "state the function's cycles with --given %s:cycles=N"

bool is_asm_callee(const struct ir_function *function, ir_ref callee)
{
    return ir_is_constant(callee) && ir_constant(function->module, callee)->kind == IR_CONSTANT_ASM;
}

/* Assembly is timed as straight code. It may be more if it has a label or raw bytes, or calls,
 * jumps or waits. */
static bool may_run_on(struct arena *scratch, const char *template)
{
    static const char leaving[] =
        "b bl blx* bx* b.* j* call *call tail svc* swi bkpt wfi* wfe* hlt sleep "
        "rjmp *ijmp tbb* tbh* ebreak int rep*";
    static const char idle[] = ".syntax .thumb .option .cfi_* .rept .endr .*align";
    arena_reset(scratch);
    char *text = arena_copy_string(scratch, template);
    for (char *at = text; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    for (const char *at = text; *(at += strspn(at, " \t\r\n;"));) {
        struct word mnemonic = {at, strcspn(at, " \t\r\n;")};
        if (*at == '.' ? !list_matches(idle, mnemonic) : list_matches(leaving, mnemonic))
            return true;
        const char *end = at + strcspn(at, "\n;");
        const char *first = at + mnemonic.length + strspn(at + mnemonic.length, " \t");
        if (list_has("pc r15", (struct word){first, strcspn(first, ", \t\r\n;")}))
            return true;
        for (bool in_braces = false; at < end; at++) {
            in_braces = *at == '{' || (in_braces && *at != '}'); /* as in ${0:w} */
            if ((*at == ':' && !in_braces) || (*at == '.' && strchr("+- \n", at[1])) ||
                (in_braces && has_prefix(at, "pc")))
                return true;
        }
    }
    return false;
}

/* Arm's hints 2 and 3 are wfe and wfi. */
static bool waits(const struct ir_function *function, ir_ref insn, const char *name)
{
    int64_t hint = 0;
    return !strcmp(name, "llvm.arm.hint") &&
           ir_immediate(function->module, ir_operands(function, insn)[0], &hint) &&
           (hint == 2 || hint == 3);
}

/* The back end's code has a time for what the model has none for. */
void check_insn(struct frame *frame, ir_ref insn)
{
    const struct ir_function *function = frame->function;
    enum opcode op = ir_op(function, insn);
    const struct analysis *analysis = frame->routine->analysis;
    ir_ref callee = ir_is_call(op) ? ir_call(function, insn)->callee : IR_NONE;
    bool is_asm = callee != IR_NONE && is_asm_callee(function, callee);
    struct site site = {frame->routine, insn};
    if (is_asm && may_run_on(frame->bounder->scratch, ir_constant(function->module, callee)->data))
        obstruct(frame->bounder, site, "inline assembly may branch, call or wait; " STATE_CYCLES,
                 ir_function_global(function)->name);
    const struct ir_global *intrinsic =
        op == OP_INTRINSIC ? ir_global_of(function->module, ir_call(function, insn)->callee) : NULL;
    const char *name = is_asm      ? "inline assembly"
                       : intrinsic ? intrinsic->name
                                   : opcode_infos[op].name;
    if (waits(function, insn, name))
        obstruct(frame->bounder, site, "it waits for an event; " STATE_CYCLES,
                 ir_function_global(function)->name);
    if (is_true_bound(frame->routine) && !frame->is_estimated)
        return;
    if (!source_has_price(analysis->insns[insn].cost.source))
        obstruct(frame->bounder, site, "%s has no price", name);
    bool is_call = (ir_is_call(op) || ir_is_memory_intrinsic(op)) && stays_a_call(analysis, insn);
    if (frame->usual_time[insn] != NO_TIME && !is_call && op != OP_JUMP)
        obstruct(frame->bounder, site,
                 "%s has no known worst case, and llc's code could not be followed", name);
}
