/* What a compiler's name says. */
#include "cli/input/database/entry.h"
#include "cli/input/language.h"
#include "cli/shell/output.h"
#include "cli/shell/overwrite.h"
#include "support/strings.h"
#include "target/source_file.h"
#include "tools/tools.h"

#include <ctype.h>
#include <unistd.h>

#define WINDOWS "x86_64-pc-windows-msvc"

/* Compilers that are not named TRIPLE-DRIVER. Some of these triples are unknown to clang, which is
 * then an error, where this machine's would be a wrong answer. */
static const struct {
    const char *names, *triple;
} vendors[] = {
    {"cl clang-cl* icl icx-cl", WINDOWS},
    {"armcc armcl armclang* iccarm tiarmclang ccarm", "arm-none-eabi"},
    {"iccavr", "avr"},
    {"icc430 cl430", "msp430"},
    {"iccriscv", "riscv32-none-elf"},
    {"emcc em++", "wasm32-unknown-emscripten"},
    {"sdcc c51 icc8051", "mcs51"},
    {"cl2000", "c2000"},
    {"cl6x", "c6000"},
    {"xt-*", "xtensa"},
};

static const char drivers[] = "gcc g++ cc c++ clang clang++";
static const char other_host_compilers[] =
    "icc icpc icx icpx tcc zig nvc nvc++ mpi* afl-* musl-* gcc* g++* clang*";
/* How the name of a cross compiler begins, or else the systems that it names. */
static const char cross_patterns[] =
    "aarch64* arc-* arm* avr* bpf* csky* h8300* hexagon* i*86-* loongarch* m68k* microblaze* mips* "
    "msp430* nios2* or1k* pic* powerpc* ppc* pru-* riscv* rl78* rx-* s390* sh-* sh4* sparc* thumb* "
    "tricore* wasm* x86_64* xc8* xc16* xc32* xtensa* *-linux-* *-none-* *-elf-* *-eabi* "
    "*-unknown-*";

/* In lower case, without the folder or ".exe". */
static const char *plain_name(struct arena *arena, const char *path)
{
    const char *start = base_name(path);
    const char *backslash = strrchr(start, '\\');
    char *name = arena_copy_string(arena, backslash ? backslash + 1 : start);
    for (char *at = name; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    if (has_suffix(name, ".exe"))
        *strrchr(name, '.') = '\0';
    return name;
}

static struct compiler identify(struct arena *arena, const char *path)
{
    const char *name = plain_name(arena, path);
    struct compiler compiler = {.path = path,
                                .is_cxx = strstr(name, "++") || has_suffix(name, "cxx")};
    for (size_t i = 0; i < COUNT_OF(vendors) && !compiler.triple; i++)
        if (list_matches(vendors[i].names, word_of(name)))
            compiler.triple = vendors[i].triple;
    compiler.is_cl = compiler.triple && strcmp(compiler.triple, WINDOWS) == 0;
    /* A version may follow the driver: arm-none-eabi-gcc-12.2.1. */
    bool is_cross = !compiler.triple && list_matches(cross_patterns, word_of(name));
    for (const char *dash = name; is_cross && !compiler.triple && (dash = strchr(dash + 1, '-'));)
        if (list_has(drivers, (struct word){dash + 1, strcspn(dash + 1, "-.")}))
            compiler.triple = arena_copy_text(arena, name, (size_t)(dash - name));
    compiler.is_known = compiler.triple || list_has(drivers, word_of(name)) ||
                        list_matches(other_host_compilers, word_of(name));
    return compiler;
}

struct compiler take_compiler(struct arena *arena, word_list *words)
{
    struct compiler found = identify(arena, words->items[0]);
    uint32_t taken = 1;
    for (; taken < words->count && !found.is_cl; taken++) {
        const char *word = words->items[taken];
        if (!*word || strchr("-@", *word) || language_of_path(word))
            break;
        struct compiler next = identify(arena, word);
        if (next.is_known || !found.is_known)
            found = next;
    }
    *words = (word_list){.items = words->items + taken, .count = words->count - taken};
    for (uint32_t i = 0; i < words->count; i++)
        if (strcmp(words->items[i], "--driver-mode=cl") == 0)
            found = identify(arena, "cl");
        else if (strcmp(words->items[i], "--driver-mode=g++") == 0)
            found.is_cxx = true;
    return found;
}

/* A toolchain keeps its C library in TRIPLE/include, beside its bin or under its lib. */
static void add_headers(struct arena *arena, const struct compiler *compiler, word_list *flags)
{
    const char *path = strchr(compiler->path, '/')
                           ? compiler->path
                           : process_find(arena, (const char *[]){compiler->path, NULL});
    static const char *const places[] = {"..", "../lib"};
    for (size_t i = 0; path && *path == '/' && i < COUNT_OF(places); i++) {
        const char *include =
            arena_format(arena, "%.*s%s/%s/include", (int)(base_name(path) - path), path, places[i],
                         compiler->triple);
        if (access(include, F_OK) != 0)
            continue;
        const char *cxx = *files_in_folder(arena, arena_format(arena, "%s/c++", include), "");
        if (cxx)
            add_words(arena, flags, "-cxx-isystem", cxx, "-cxx-isystem",
                      arena_format(arena, "%s/%s", cxx, compiler->triple), NULL);
        add_words(arena, flags, "-idirafter", include, NULL);
    }
}

static bool is_clang(const struct compiler *compiler)
{
    return strstr(base_name(compiler->path), "clang") != NULL;
}

const char *other_build_of(struct arena *arena, const struct compiler *compiler, word_list words)
{
    bool is_bare = false, has_lto = false;
    for (uint32_t i = 0; i < words.count; i++) {
        is_bare |= list_matches("-mcpu=cortex-m* -mmcu=* -march=rv32*", word_of(words.items[i]));
        if (list_matches("-flto -flto=* -fno-lto", word_of(words.items[i])))
            has_lto = has_prefix(words.items[i], "-flto");
    }
    if (!is_bare || (is_clang(compiler) && !has_lto))
        return NULL;
    return is_clang(compiler) ? "has -flto"
                              : arena_format(arena, "is by %s%s", base_name(compiler->path),
                                             has_lto ? " with -flto" : "");
}

/* On bare Arm, gcc has enums as small as will do, and an int32_t that is a long. */
static void add_arm_types(struct arena *arena, word_list *flags)
{
    static const char *const types[][2] = {{"INT32", "long int"},
                                           {"UINT32", "long unsigned int"},
                                           {"INT_LEAST32", "long int"},
                                           {"UINT_LEAST32", "long unsigned int"}};
    add_words(arena, flags, "-fshort-enums", NULL);
    for (size_t i = 0; i < COUNT_OF(types); i++)
        add_words(arena, flags, arena_format(arena, "-U__%s_TYPE__", types[i][0]),
                  arena_format(arena, "-D__%s_TYPE__=%s", types[i][0], types[i][1]), NULL);
}

word_list with_compiler(struct arena *arena, const struct compiler *compiler, word_list words)
{
    word_list flags = {0};
    const char *triple = compiler->triple;
    /* One such compiler serves both widths, and -march picks one. */
    if (triple && has_prefix(triple, "riscv-"))
        triple = arena_format(arena, "riscv32%s", strchr(triple, '-'));
    if (triple)
        add_words(arena, &flags, arena_format(arena, "--target=%s", triple), NULL);
    if (triple && !strstr(triple, "linux") &&
        list_matches("arm*-eabi-g*", word_of(base_name(compiler->path))))
        add_arm_types(arena, &flags);
    for (uint32_t i = 0; i < words.count; i++)
        VECTOR_PUSH(arena, flags, words.items[i]);
    /* clang finds a toolchain for Linux by itself. */
    if (triple && !strstr(triple, "linux"))
        add_headers(arena, compiler, &flags);
    return flags;
}
