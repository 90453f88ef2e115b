#include "format/short_name.h"

#include "format/demangle.h"
#include "format/terminal.h"
#include "support/cost.h"
#include "support/strings.h"

#include <ctype.h>

static bool is_word_char(char c)
{
    return isalnum((unsigned char)c) || c == '_' || (unsigned char)c >= 0x80;
}

/* The length of "operator" and its symbol, if they stand here; else 0. */
static size_t operator_length(const char *name, const char *at)
{
    if (!has_prefix(at, "operator") || (at > name && is_word_char(at[-1])))
        return 0;
    size_t length = strlen("operator");
    return length + (has_prefix(at + length, "()") ? 2 : strspn(at + length, "<>=-"));
}

/* Past the bracket that closes the one at `at`. Comparisons among arguments are in parentheses. */
static const char *skip_brackets(const char *name, const char *at)
{
    int angles = 0, parentheses = 0;
    do {
        size_t symbol = operator_length(name, at);
        if (symbol || has_prefix(at, "->")) {
            at += symbol ? symbol : 2;
            continue;
        }
        parentheses += (*at == '(') - (*at == ')');
        angles += parentheses ? 0 : (*at == '<') - (*at == '>');
        at++;
    } while (*at && (angles > 0 || parentheses > 0));
    return at;
}

static size_t noise_length(const char *at)
{
    static const char *const noises[] = {"(anonymous namespace)::", "__cxx11::", "__1::"};
    for (size_t i = 0; i < COUNT_OF(noises); i++)
        if (has_prefix(at, noises[i]))
            return strlen(noises[i]);
    return has_prefix(at, "[abi:") ? strcspn(at, "]") + (strchr(at, ']') != NULL) : 0;
}

/* Rust's <Type as Trait>::method and <Type>::method become Type::method. */
static const char *without_trait(struct arena *arena, const char *name)
{
    if (name[0] != '<')
        return name;
    const char *end = skip_brackets(name, name), *at = name + 1;
    while (at < end - 1 && !has_prefix(at, " as "))
        at = *at == '<' ? skip_brackets(name, at) : at + 1;
    return arena_format(arena, "%.*s%s", (int)(at - name - 1), name + 1, end);
}

enum kept { KEEPS_NEITHER, KEEPS_ARGUMENTS, KEEPS_PARAMETERS };

static const char *abridge(struct arena *arena, const char *name, enum kept kept)
{
    struct text out = {.arena = arena};
    name = without_trait(arena, name);
    for (const char *at = name; *at;) {
        size_t symbol = operator_length(name, at), noise = noise_length(at);
        if (noise) {
            at += noise;
        } else if (*at == '<' && !has_prefix(at, "<impl ")) {
            const char *end = skip_brackets(name, at);
            if (kept == KEEPS_ARGUMENTS)
                text_add_bytes(&out, at, (size_t)(end - at));
            else
                text_add(&out, "<>");
            at = end;
        } else if (*at == '(' && kept != KEEPS_PARAMETERS && at > name && at[-1] != ' ') {
            at = skip_brackets(name, at);
            at += has_prefix(at, " const") ? strlen(" const") : 0;
        } else {
            text_add_bytes(&out, at, symbol ? symbol : 1);
            at += symbol ? symbol : 1;
        }
    }
    return text_string(&out);
}

/* Drops outer scopes until the name fits, or none is left. */
static const char *inner_scopes(const char *name, uint32_t width)
{
    while (!terminal_fits(name, width)) {
        const char *next = strstr(name, "::");
        if (!next || memchr(name, ' ', (size_t)(next - name)))
            break;
        name = next + 2;
    }
    return name;
}

const char *short_name(struct arena *arena, const char *symbol, uint32_t width)
{
    const char *whole = demangle(arena, symbol);
    if (whole == symbol || terminal_fits(whole, width))
        return inner_scopes(whole, width);
    const char *plain = demangle_without_result(arena, symbol);
    if (terminal_fits(plain, width))
        return plain;
    const char *bare = abridge(arena, plain, KEEPS_NEITHER);
    const char *shorter =
        abridge(arena, plain, strstr(bare, "<>") ? KEEPS_ARGUMENTS : KEEPS_PARAMETERS);
    return terminal_fits(shorter, width) ? shorter : inner_scopes(bare, width);
}

const char *template_name(struct arena *arena, const char *symbol)
{
    const char *plain = demangle_without_result(arena, symbol);
    if (plain == symbol)
        return NULL;
    const char *name = abridge(arena, plain, KEEPS_NEITHER);
    /* Rust's older names have no parameters, and tell instances apart only by a hash. */
    return strstr(name, "<>") || !strchr(plain, '(') ? name : NULL;
}

/* Such a list follows a name without a space, and has scopes in it; no bracket of prose does. */
const char *abridge_names(struct arena *arena, const char *sentence)
{
    enum { LONG_LIST = 24 };
    struct text out = {.arena = arena};
    for (const char *at = sentence, *end; *at; at = end) {
        size_t symbol = operator_length(sentence, at);
        bool opens = (*at == '<' || *at == '(') && at > sentence && at[-1] != ' ';
        end = opens ? skip_brackets(sentence, at) : at + MAX(symbol, (size_t)1);
        size_t length = (size_t)(end - at);
        if (opens && length > LONG_LIST && strchr(">)", end[-1]) && memchr(at, ':', length))
            text_add(&out, *at == '<' ? "<>" : "()");
        else
            text_add_bytes(&out, at, length);
    }
    return text_string(&out);
}
