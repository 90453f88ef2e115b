#include "llvm/read/verify.h"

#include "support/cost.h"
#include "support/strings.h"
#include "llvm/read/precheck.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <stdio.h>

enum { QUOTED_NAME_BYTES = 100 };

static LLVMValueRef first_broken_function(LLVMModuleRef module)
{
    LLVMValueRef at = LLVMGetFirstFunction(module);
    while (at && (!LLVMGetFirstBasicBlock(at) || !LLVMVerifyFunction(at, LLVMReturnStatusAction)))
        at = LLVMGetNextFunction(at);
    return at;
}

/* The line that defines the function: its definitions are in the module's order. */
static const char *find_definition(const char *text, LLVMValueRef function)
{
    size_t before = 0;
    while ((function = LLVMGetPreviousFunction(function)))
        before += !LLVMIsDeclaration(function);
    for (const char *line = text; line; line = strchr(line, '\n')) {
        line += strspn(line, " \t\r\n");
        if (has_prefix(line, "define") && before-- == 0)
            return line;
    }
    return NULL;
}

/* The verifier knows no positions, but quotes the instruction at fault on its second line. The
 * writer's spelling may differ from the user's, so only its start is sought. */
static const char *find_culprit(const char *definition, const char *quote)
{
    char start[QUOTED_BYTES];
    const char *equals = strstr(quote, " = ");
    int length = line_length(quote);
    if (equals && equals < quote + length)
        length = (int)(equals - quote) + 2;
    (void)snprintf(start, sizeof start, "%.*s", length, quote);
    const char *found = *start ? strstr(definition, start) : NULL;
    const char *end = strstr(definition, "\n}");
    return found && (!end || found < end) ? found : definition;
}

static ircost_status report_invalid(LLVMModuleRef module, const char *name, const char *text,
                                    const char *message, ircost_error *error)
{
    const char *quote = message + strcspn(message, "\n");
    quote += strspn(quote, " \n");
    LLVMValueRef function = first_broken_function(module);
    size_t length = 0;
    const char *function_name = function ? LLVMGetValueName2(function, &length) : "";
    char what[sizeof error->message];
    (void)snprintf(what, sizeof what, "the IR fails verification%s%.*s: %.*s%s%.*s",
                   function ? " in function " : "", (int)MIN(length, QUOTED_NAME_BYTES),
                   function_name, line_length(message), message, *quote ? " " : "",
                   line_length(quote), quote);
    const char *definition = text && function ? find_definition(text, function) : NULL;
    if (!definition)
        return fail_with(error, IRCOST_BAD_INPUT, "%s%s%s", name ? name : "", name ? ": " : "",
                         what);
    return fail_at(error, position_in(name, text, find_culprit(definition, quote)),
                   IRCOST_BAD_INPUT, "%s", what);
}

ircost_status verify_module(LLVMModuleRef module, const char *name, const char *text,
                            ircost_error *error)
{
    char *message = NULL;
    ircost_status status = IRCOST_OK;
    if (LLVMVerifyModule(module, LLVMReturnStatusAction, &message))
        status = report_invalid(module, name, text, message, error);
    LLVMDisposeMessage(message);
    return status;
}

ircost_status verify_input(LLVMModuleRef module, const char *name, const char *text,
                           ircost_error *error)
{
    ircost_status status = verify_module(module, name, text, error);
    return status != IRCOST_OK && LLVMStripModuleDebugInfo(module)
               ? verify_module(module, name, text, error)
               : status;
}
