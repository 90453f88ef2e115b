/* The C library, through the system's own headers. */
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *volatile text = "  -0x1Fz, the Quick fox";
static volatile double half = 0.5;

static int sign(int number) { return (number > 0) - (number < 0); }

int main(int count, char **arguments)
{
    char buffer[64], *end;
    for (int c = -1; c < 256; c++)
        printf("%d%d%d%d%d%d%d%d%d%d%d%d%x%x ", !isalpha(c), !isdigit(c), !isxdigit(c), !isspace(c), !isupper(c),
               !islower(c), !ispunct(c), !isprint(c), !isgraph(c), !iscntrl(c), !(isalnum)(c), !(isblank)(c),
               tolower(c), (toupper)(c));
    printf("\n[%5d|%-5d|%05d|%+d|% d|%.3d|%#x|%#o|%X|%hhd|%hu|%lld|%zu|%%]\n", 42, 42, -42, 42, 42, 7, 255, 8, 255, 300,
           70000, -(1LL << 62), sizeof buffer);
    printf("[%8.3f|%-10.2e|%g|%G|%#g|%010.1f|%f|%*.*s|%-3c|%.0d]\n", half, half * 1e9, 1e-5 * half, 1e-9 * half, half, -half,
           1 / (half - half), 6, 3, text + 10, 'q', 0);
    printf("%d %s\n", snprintf(buffer, 6, "%s%d", text + 10, 12), buffer);
    printf("%ld", strtol(text, &end, 0));
    printf(" %s %lu %ld %ld %d %g\n", end, strtoul("777", NULL, 8), strtol("99999999999999999999", NULL, 10),
           strtol("-99999999999999999999", NULL, 10), atoi(text + 6), strtod("1.5e3x", &end));
    printf("%zu %zu %s %s %s %zu %zu %s\n", strlen(text), strnlen(text, 4), strchr(text, 'x'), strrchr(text, 'x'),
           strstr(text, "ick"), strspn(text, " -0"), strcspn(text, "zq"), strpbrk(text, "Qf"));
    printf("%d %d %d %d %d\n", sign(strcmp(text, "  -1")), sign(strncmp(text, "  -0y", 4)), sign(memcmp(text, "  \xff", 3)),
           sign(strcasecmp(text + 14, "qUICK FOX")), memchr(text, 'Q', 10) == NULL);
    memset(buffer, '.', sizeof buffer);
    strncpy(buffer, text + 20, 6);
    strncat(strcat(buffer, text + 13), text + 10, 3);
    memmove(buffer + 2, buffer, strlen(buffer) + 1);
    char *copy = strdup(buffer);
    int *zeros = calloc(4, sizeof *zeros);
    puts(copy);
    fputs(stpcpy(buffer, text + 14) - 3, stdout);
    fwrite(text, 2, 3, stdout);
    putchar('0' + zeros[3]);
    free(copy);
    free(zeros);
    int exponent;
    double whole;
    errno = 3;
    fprintf(stdout, "\n%.12g %.12g %.12g %.12g %.6g %g %g %ld %g %g", sin(half), pow(3, half), log(half), atan2(half, 2),
            cosf((float)half), fmod(7.25, half), round(half), lrint(half), ldexp(half, 4), fmax(half, NAN));
    printf(" %g %g", frexp(48 * half, &exponent), modf(5 * half, &whole));
    printf(" %d %g %d %d %d\n", exponent, whole, abs(-count), errno, arguments[1] == NULL);
#define ERRNO_AFTER(call) (errno = 0, sink = (double)(call), printf("%d ", errno))
    volatile double sink;
    void *(*volatile allocate)(size_t) = malloc;
    const char *volatile large = "99999999999999999999";
    ERRNO_AFTER(strtol(large, &end, 10));
    ERRNO_AFTER(strtoul(large + 1, &end, 10));
    ERRNO_AFTER(strtol(large, &end, 99));
    ERRNO_AFTER(strtod("1e999", &end));
    ERRNO_AFTER(sqrt(-half));
    ERRNO_AFTER(sqrt(half));
    ERRNO_AFTER(log(half - half));
    ERRNO_AFTER(acos(4 * half));
    ERRNO_AFTER(expf(400 * (float)half));
    ERRNO_AFTER(exp(half * INFINITY));
    ERRNO_AFTER(!allocate(-1));
    long double fine = 2 * half + 0x1p-60L, part;
    printf("%g %g %g\n", (double)(ldexpl(fine, 3) - 8), (double)(frexpl(fine, &exponent) - half),
           (double)modfl(fine, &part));
    exit(0);
}
