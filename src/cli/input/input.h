/* From an operand to an imported module. IR and bitcode are read as they are; C and C++ go through
 * clang first. Everything here reports its own errors, with the file's name. If LLVM's reader
 * crashes, the process ends with a message and status 1; workers.h outlives that. */
#ifndef IRCOST_CLI_INPUT_INPUT_H
#define IRCOST_CLI_INPUT_INPUT_H

#include "cli/shell/cli.h"
#include "llvm/import/import.h"
#include "llvm/read/read.h"

struct input_file {
    const char *path;
    const char *name;        /* as reports and messages spell it */
    const char *language;    /* of a source, as language.h names it; else NULL */
    const char *directory;   /* where its compiler runs; NULL for here */
    word_list flags;         /* from compile_commands.json */
    const char *fault;       /* why those are not known; else NULL */
    const char *other_build; /* how a cross build differs from clang's code for it; or NULL */
    struct text held;        /* the bytes of a pipe, which can be read only once */
};

typedef VECTOR(struct input_file) input_list;

/* Adds what an operand stands for: a file, "-", the .ll and .bc files under a folder in the order
 * of their names, or the entries of a compile_commands.json. */
enum exit_status cli_list_inputs(struct cli *cli, const char *operand, input_list *inputs);
/* Adds the paths of what the folder holds, in the order of their names, less those that are hidden.
 */
enum exit_status cli_read_folder(struct cli *cli, const char *path, word_list *children);
/* For figures that hold only for the code that clang makes of each file. */
void warn_of_other_build(struct cli *cli, const input_list *inputs);
/* Whether it is a folder or is named as code is, for a command that takes other files too. */
bool names_code(const char *operand);

/* Loads the targets that the command line names, so that a wrong name is reported once and workers
 * inherit them. If a name fails, `operand` is read to see whether its architecture is the reason.
 */
enum exit_status cli_prepare_targets(struct cli *cli, const char *operand);
/* Does that and lists all operands. Returns false if there is nothing to work on. */
bool cli_prepare_inputs(struct cli *cli, input_list *inputs, enum exit_status *status);

/* Beside those of importer_new(). Each function is stamped with its file; see llvm/mark/parts.h. */
enum { OPEN_KEEP_PARTS = 1 << 16 };

struct open_module {
    struct cli *cli;
    const char *name;
    struct loaded_module *loaded;
    struct importer *importer;
    const struct ir_module *ir;
    struct definitions definitions;
    uint64_t lazy_bytes; /* the file's size, if bodies are still to be read; else 0 */
    VECTOR(struct module_part {
        struct input_file input;
        struct text bytes; /* its IR */
    })
    parts; /* under OPEN_KEEP_PARTS */
};

/* `which` is the named target (see choice.h) that a source is compiled for. The options are those
 * of read_module_file() and importer_new(). On failure nothing is left to close. */
enum exit_status cli_open_module(struct cli *cli, const struct input_file *input, uint32_t which,
                                 unsigned read_options, unsigned import_options,
                                 struct open_module *module);
/* The same, for a command that takes one program: all that the operands stand for is linked, in
 * their order. There is at least one. */
enum exit_status cli_read_module(struct cli *cli, word_list operands, unsigned import_options,
                                 struct open_module *module);
/* The same, for inputs that are listed already, and for any of the named targets. */
enum exit_status cli_link_inputs(struct cli *cli, const input_list *inputs, uint32_t which,
                                 unsigned import_options, struct open_module *module);
/* After LLVM's module has changed. Nothing that was imported before is good any more. */
enum exit_status cli_import_again(struct open_module *module, unsigned import_options);
/* Accepts a zeroed or closed module. */
void cli_close_module(struct open_module *module);

/* If the first of these functions is still to be read, reads it and the next few. */
enum exit_status cli_read_bodies(const struct open_module *module, struct arena *arena,
                                 const uint32_t *globals, uint32_t count);
enum exit_status cli_import_function(const struct open_module *module, struct arena *arena,
                                     uint32_t global, struct ir_function **function);
/* Frees a body that was read lazily. It must not be imported again, nor the module printed. */
void cli_drop_function(const struct open_module *module, uint32_t global);
/* As cli_check(), for an error that does not name the file. */
enum exit_status cli_check_module(const struct open_module *module, ircost_status status,
                                  const ircost_error *error);

#endif
