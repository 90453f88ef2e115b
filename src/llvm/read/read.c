#include "llvm/read/read.h"

#include "support/cost.h"
#include "support/strings.h"
#include "llvm/read/body.h"
#include "llvm/read/precheck.h"
#include "llvm/read/value.h"
#include "llvm/read/verify.h"

#include <errno.h>
#include <fcntl.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Support.h>
#include <llvm/Config/llvm-config.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_READ_BYTES = 64 << 10 };

struct loaded_module {
    LLVMContextRef context;
    LLVMModuleRef module;
    char *bytes; /* with a zero after them; kept only if an option needs them */
    size_t length;
    bool is_lazy;
    char diagnostic[QUOTED_BYTES]; /* the first error that LLVM reported to the context */
};

unsigned llvm_major_version(void)
{
    return LLVM_VERSION_MAJOR;
}

void read_prepare_process(void)
{
#if LLVM_VERSION_MAJOR >= 17
    const char *const arguments[] = {"ircost", "-disable-auto-upgrade-debug-info"};
    LLVMParseCommandLineOptions(COUNT_OF(arguments), arguments, "");
#endif
}

static ircost_status fail_for_memory(const char *name, ircost_error *error)
{
    return fail_with(error, IRCOST_NO_MEMORY, "%s: out of memory", name);
}

static ircost_status fail_for_size(const char *name, ircost_error *error)
{
    return fail_with(error, IRCOST_LIMIT, "%s: the file is past the size limit of %d bytes", name,
                     READ_MAX_FILE_BYTES);
}

/* Not into an arena, which would keep every outgrown copy of a large input. */
static ircost_status read_descriptor(struct loaded_module *loaded, const char *name, int descriptor,
                                     ircost_error *error)
{
    struct stat status;
    size_t room = FIRST_READ_BYTES;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
        if (status.st_size > READ_MAX_FILE_BYTES)
            return fail_for_size(name, error);
        room = (size_t)status.st_size + 1;
    }
    for (;; room *= 2) {
        char *grown = realloc(loaded->bytes, room + 1);
        if (!grown)
            return fail_for_memory(name, error);
        loaded->bytes = grown;
        while (loaded->length < room) {
            ssize_t got = read(descriptor, grown + loaded->length, room - loaded->length);
            if (got < 0 && errno != EINTR)
                return fail_for_system(error, name, errno);
            loaded->length += got > 0 ? (size_t)got : 0;
            grown[loaded->length] = '\0';
            if (got == 0)
                return IRCOST_OK;
            if (loaded->length > READ_MAX_FILE_BYTES)
                return fail_for_size(name, error);
        }
    }
}

/* Without a handler, LLVM prints an error and exits. */
static void keep_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *context)
{
    struct loaded_module *loaded = context;
    if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError || *loaded->diagnostic)
        return;
    char *description = LLVMGetDiagInfoDescription(diagnostic);
    (void)snprintf(loaded->diagnostic, sizeof loaded->diagnostic, "%s", description);
    LLVMDisposeMessage(description);
}

static ircost_status parse_bitcode(struct loaded_module *loaded, const char *name, bool lazily,
                                   ircost_error *error)
{
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(loaded->bytes, loaded->length, name, false);
    bool failed = lazily ? LLVMGetBitcodeModuleInContext2(loaded->context, buffer, &loaded->module)
                         : LLVMParseBitcodeInContext2(loaded->context, buffer, &loaded->module);
    if (failed || !lazily)
        LLVMDisposeMemoryBuffer(buffer);
    if (!failed)
        return IRCOST_OK;
    static const char producer_mark[] = "Producer: 'LLVM";
    const char *producer = strstr(loaded->diagnostic, producer_mark);
    long version = producer ? strtol(producer + strlen(producer_mark), NULL, 10) : 0;
    if (version > LLVM_VERSION_MAJOR)
        return fail_with(error, IRCOST_BAD_INPUT,
                         "%s: the bitcode is from a newer LLVM, %ld, than the LLVM %d that this "
                         "ircost was built with; build ircost with that version",
                         name, version, LLVM_VERSION_MAJOR);
    return fail_with(error, IRCOST_BAD_INPUT, "%s: the bitcode is damaged: %.*s", name,
                     line_length(loaded->diagnostic), loaded->diagnostic);
}

/* LLVM's message is "NAME:LINE:COLUMN: error: WHAT", and the buffer is named "text". */
static ircost_status report_syntax(const char *name, const char *text, const char *message,
                                   ircost_error *error)
{
    static const char mark[] = "error: ";
    struct position at = {name, 0, 0};
    const char *what = strstr(message, mark);
    what = what ? what + strlen(mark) : message;
    char *rest = strchr(message, ':');
    if (rest)
        at.line = (uint32_t)strtoul(rest + 1, &rest, 10);
    if (!at.line)
        return fail_with(error, IRCOST_BAD_INPUT, "%s: %.*s", name, line_length(what), what);
    at.column = (uint32_t)strtoul(rest + 1, NULL, 10);
    return fail_at(error, at, IRCOST_BAD_INPUT, "%s%.*s%s",
                   has_prefix(what, "expected top-level entity") ? "not LLVM IR: " : "",
                   line_length(what), what, syntax_advice(text, at));
}

/* Leaves the module NULL if that fails, so that the error is found in the user's own text. */
static void parse_as_aligned(struct loaded_module *loaded, const char *text, size_t length)
{
    static const char layout[] = "target datalayout = \"i64:64\"\n";
    char *whole = malloc(sizeof layout + length);
    if (!whole)
        return;
    memcpy(whole, layout, sizeof layout - 1);
    memcpy(whole + sizeof layout - 1, text, length + 1);
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(whole, sizeof layout - 1 + length, "text", true);
    char *message = NULL;
    if (!LLVMParseIRInContext(loaded->context, buffer, &loaded->module, &message) &&
        strcmp(LLVMGetDataLayoutStr(loaded->module), "i64:64") == 0)
        LLVMSetDataLayout(loaded->module, "");
    LLVMDisposeMessage(message);
    free(whole);
}

static ircost_status parse_text(struct loaded_module *loaded, const char *name, const char *text,
                                unsigned options, ircost_error *error)
{
    size_t length = loaded->length - (size_t)(text - loaded->bytes);
    TRY(precheck_text(name, text, length, error));
    if ((options & READ_AS_LLC) && !strstr(text, "target datalayout"))
        parse_as_aligned(loaded, text, length);
    char *message = NULL;
    ircost_status status = IRCOST_OK;
    if (!loaded->module &&
        LLVMParseIRInContext(loaded->context,
                             LLVMCreateMemoryBufferWithMemoryRange(text, length, "text", true),
                             &loaded->module, &message))
        status = report_syntax(name, text, message, error);
    LLVMDisposeMessage(message);
    if (status != IRCOST_OK)
        return status;
    size_t source_length = 0;
    const char *source = LLVMGetSourceFileName(loaded->module, &source_length);
    if (source_length == strlen("text") && memcmp(source, "text", source_length) == 0)
        LLVMSetSourceFileName(loaded->module, name, strlen(name));
    LLVMSetModuleIdentifier(loaded->module, name, strlen(name));
    return IRCOST_OK;
}

/* LLVM's reader of text verifies, and aborts, only if it finds this flag. */
static ircost_status try_text(struct loaded_module *loaded, const char *name, char *text,
                              ircost_error *error)
{
    /* The mask is as long as the flag, so that errors keep their positions. */
    static const char flag[] = "!\"Debug Info Version\"", masked[] = "!\"\1ebug Info Version\"";
    if (!strstr(text, flag))
        return IRCOST_OK;
    for (char *at = text; (at = strstr(at, flag));)
        memcpy(at, masked, sizeof masked - 1);
    ircost_status status = parse_text(loaded, name, text, 0, error);
    for (char *at = text; (at = strstr(at, masked));)
        memcpy(at, flag, sizeof flag - 1);
    return status == IRCOST_OK ? verify_module(loaded->module, name, text, error) : status;
}

/* That of bitcode does so only once it has read a module whole. */
static ircost_status try_bitcode(struct loaded_module *loaded, const char *name,
                                 ircost_error *error)
{
    TRY(parse_bitcode(loaded, name, true, error));
    ircost_error fault;
    ircost_status status = read_all_bodies(loaded->module, &fault);
    return status == IRCOST_OK ? status : fail_with(error, status, "%s: %s", name, fault.message);
}

static void begin_context(struct loaded_module *loaded)
{
    loaded->context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(loaded->context, keep_diagnostic, loaded);
}

/* In a context of its own, so that the true reading's types keep their names. */
static ircost_status try_reading(struct loaded_module *loaded, const char *name,
                                 ircost_error *error)
{
    begin_context(loaded);
    TRY(is_bitcode(loaded->bytes, loaded->length)
            ? try_bitcode(loaded, name, error)
            : try_text(loaded, name, loaded->bytes + byte_order_mark_length(loaded->bytes), error));
    LLVMContextDispose(loaded->context);
    loaded->module = NULL;
    return IRCOST_OK;
}

static ircost_status parse(struct loaded_module *loaded, const char *name, unsigned options,
                           ircost_error *error)
{
    if (options & READ_WARILY)
        TRY(try_reading(loaded, name, error));
    begin_context(loaded);
    const char *text = NULL;
    if (is_bitcode(loaded->bytes, loaded->length)) {
        loaded->is_lazy = options & READ_LAZILY;
        TRY(parse_bitcode(loaded, name, loaded->is_lazy, error));
    } else {
        text = loaded->bytes + byte_order_mark_length(loaded->bytes);
        TRY(parse_text(loaded, name, text, options, error));
    }
    ircost_status status = verify_input(loaded->module, name, text, error);
    if ((options & READ_KEEP_BYTES) || loaded->is_lazy)
        return status;
    free(loaded->bytes);
    loaded->bytes = NULL;
    return status;
}

static ircost_status finish_reading(struct loaded_module *loaded, ircost_status status,
                                    struct loaded_module **out)
{
    *out = status == IRCOST_OK ? loaded : NULL;
    if (status != IRCOST_OK)
        loaded_module_free(loaded);
    return status;
}

static ircost_status load_file(struct loaded_module *loaded, const char *path, unsigned options,
                               ircost_error *error)
{
    bool is_input = strcmp(path, "-") == 0;
    const char *name = is_input ? "<stdin>" : path;
    if (!loaded)
        return fail_for_memory(name, error);
    int descriptor = is_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail_for_system(error, name, errno);
    ircost_status status = read_descriptor(loaded, name, descriptor, error);
    if (!is_input)
        close(descriptor);
    return status == IRCOST_OK ? parse(loaded, name, options, error) : status;
}

ircost_status read_module_file(const char *path, unsigned options, struct loaded_module **out,
                               ircost_error *error)
{
    struct loaded_module *loaded = calloc(1, sizeof *loaded);
    return finish_reading(loaded, load_file(loaded, path, options, error), out);
}

ircost_status read_module_bytes(const char *name, const void *bytes, size_t length,
                                unsigned options, struct loaded_module **out, ircost_error *error)
{
    if (length > READ_MAX_FILE_BYTES)
        return finish_reading(NULL, fail_for_size(name, error), out);
    struct loaded_module *loaded = calloc(1, sizeof *loaded);
    if (loaded)
        loaded->bytes = calloc(1, length + 1);
    if (!loaded || !loaded->bytes)
        return finish_reading(loaded, fail_for_memory(name, error), out);
    if (length)
        memcpy(loaded->bytes, bytes, length);
    loaded->length = length;
    return finish_reading(loaded, parse(loaded, name, options, error), out);
}

LLVMModuleRef loaded_llvm_module(const struct loaded_module *loaded)
{
    return loaded->module;
}

void loaded_bytes(const struct loaded_module *loaded, struct text *out)
{
    if (!loaded->bytes)
        return;
    size_t mark = byte_order_mark_length(loaded->bytes);
    text_add_bytes(out, loaded->bytes + mark, loaded->length - mark);
}

bool loaded_lazily(const struct loaded_module *loaded)
{
    return loaded->is_lazy;
}

const char *loaded_triple(const struct loaded_module *loaded)
{
    return module_triple(loaded->module);
}

void loaded_module_free(struct loaded_module *loaded)
{
    if (!loaded)
        return;
    if (loaded->context)
        LLVMContextDispose(loaded->context); /* and its module */
    free(loaded->bytes);
    free(loaded);
}

struct copying {
    struct text *out;
    const char *bytes;
    size_t length;
};

static ircost_status copy_out(void *context)
{
    const struct copying *copying = context;
    text_add_bytes(copying->out, copying->bytes, copying->length);
    return IRCOST_OK;
}

ircost_status write_module(LLVMModuleRef module, bool as_text, struct text *out,
                           ircost_error *error)
{
    TRY(verify_module(module, "the result", NULL, error));
    char *text = as_text ? LLVMPrintModuleToString(module) : NULL;
    LLVMMemoryBufferRef bitcode = as_text ? NULL : LLVMWriteBitcodeToMemoryBuffer(module);
    struct copying copying = {out, text ? text : LLVMGetBufferStart(bitcode),
                              text ? strlen(text) : LLVMGetBufferSize(bitcode)};
    ircost_status status = arena_guard(out->arena, copy_out, &copying, error);
    LLVMDisposeMessage(text);
    LLVMDisposeMemoryBuffer(bitcode);
    return status;
}
