#include "llvm/mark/parts.h"

#include "llvm/mark/marking.h"
#include "llvm/read/attribute.h"
#include "llvm/read/read.h"

#include <inttypes.h>
#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Support.h>
#include <llvm/Config/llvm-config.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STAMP "ircost-origin"

enum { LONGEST_NAME = 48 };

void stamp_part(struct arena *scratch, LLVMModuleRef module, uint32_t part)
{
    uint64_t origin = (uint64_t)part << 32;
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function), origin++) {
        size_t length = 0;
        const char *name = LLVMGetValueName2(function, &length);
        if (!LLVMIsDeclaration(function))
            add_text_attribute(
                function, STAMP,
                arena_format(scratch, "%" PRIu64 " %.*s", origin, (int)length, name));
    }
}

struct function_origin function_origin_of(struct arena *arena, const struct ir_global *function)
{
    const char *stamp = attribute_text(function->origin, STAMP);
    if (!*stamp)
        return (struct function_origin){IR_NONE, 0, function->name};
    char *name = NULL;
    uint64_t origin = strtoull(arena_copy_string(arena, stamp), &name, 10);
    return (struct function_origin){(uint32_t)(origin >> 32), (uint32_t)origin,
                                    *name && name[1] ? name + 1 : function->name};
}

bool is_address_taken(const struct ir_global *function)
{
    for (LLVMUseRef use = LLVMGetFirstUse(function->origin); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        bool is_call = is_call_insn(user);
        if (!is_call || LLVMGetOperandUse(user, (unsigned)LLVMGetNumOperands(user) - 1) != use)
            return true;
    }
    return false;
}

static void name_blocks(LLVMValueRef function, unsigned ordinal)
{
    unsigned number = 0;
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block)) {
        char name[LONGEST_NAME];
        (void)snprintf(name, sizeof name, NAMED_BLOCK "%u_%u_", ordinal, number++);
        LLVMSetValueName2(LLVMBasicBlockAsValue(block), name, strlen(name));
    }
}

/* The order of each value's uses bears on the code. Only from LLVM 22 can the C API write it. */
static void keep_order_of_uses(bool keeps)
{
    const char *const arguments[] = {"ircost", keeps ? "-preserve-bc-uselistorder=true"
                                                     : "-preserve-bc-uselistorder=false"};
    if (LLVM_VERSION_MAJOR >= 22)
        LLVMParseCommandLineOptions(COUNT_OF(arguments), arguments, "");
}

ircost_status write_with_named_blocks(LLVMModuleRef part, const char *cpu, const char *features,
                                      struct text *bitcode, ircost_error *error)
{
    unsigned ordinal = 0;
    for (LLVMValueRef function = LLVMGetFirstFunction(part); function;
         function = LLVMGetNextFunction(function)) {
        name_blocks(function, ordinal++);
        if (cpu && !LLVMIsDeclaration(function))
            mark_function_processor(function, cpu, features);
    }
    LLVMStripModuleDebugInfo(part);
    keep_order_of_uses(true);
    ircost_status status = write_module(part, false, bitcode, error);
    keep_order_of_uses(false);
    return status;
}
