/* Nests of loops over matrices of a fixed size, and searches of them, one to a function.
 * time_kernels.c includes the list with a macro of its own. */
enum { SIDE = 200 };

#ifndef NEST
#define ROWS for (int i = 0; i < SIDE; i++)
#define COLUMNS for (int j = 0; j < SIDE; j++)
#define NEST(name, type, ...)                                                               \
    void name(type c[restrict][SIDE], const type a[restrict][SIDE], const type b[restrict]) \
    {                                                                                       \
        __VA_ARGS__                                                                         \
    }
#endif

/* clang-format off */
NEST(times_vector, double, ROWS { double s = 0; COLUMNS s += a[i][j] * b[j]; c[0][i] = s; })
NEST(transposed_times_vector, double, COLUMNS { double s = 0; ROWS s += a[i][j] * b[i]; c[0][j] = s; })
NEST(row_norms, float, ROWS { float s = 0; COLUMNS s += a[i][j] * a[i][j]; c[0][i] = s; })
NEST(column_sums, int, COLUMNS { int s = 0; ROWS s += a[i][j]; c[0][j] = s + b[j]; })
NEST(outer_product, float, ROWS COLUMNS c[i][j] = a[0][i] * b[j];)
NEST(transpose, int, ROWS COLUMNS c[i][j] = a[j][i] + b[0];)
NEST(filter_rows, float, ROWS { float s = 0; COLUMNS c[i][j] = s = s * b[0] / 4 + a[i][j]; })
NEST(running_columns, int, COLUMNS for (int i = 1; i < SIDE; i++) c[i][j] = c[i - 1][j] ^ a[i][j] ^ b[0];)
NEST(horner, double, ROWS { double s = 0; COLUMNS s = s / 2 + b[j] * a[0][i]; c[0][i] = s; })
NEST(five_points, float, for (int i = 1; i < SIDE - 1; i++) for (int j = 1; j < SIDE - 1; j++)
     c[i][j] = (a[i][j] + a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) * b[0];)
NEST(convolve, float, ROWS { float s = 0; COLUMNS s += b[i + j] * a[0][j]; c[0][i] = s; })
NEST(row_hashes, unsigned, ROWS { unsigned s = b[0]; COLUMNS s = (s ^ a[i][j]) * 16777619; c[0][i] = s; })
NEST(peak, float, float m = a[0][0]; for (int i = 0; i < SIDE * SIDE; i++) if (b[i] > m) m = b[i]; c[0][0] = m;)
NEST(nearest, double, double m = a[0][0]; int at = 0;
     for (int i = 0; i < SIDE * SIDE; i++) if (b[i] < m) { m = b[i]; at = i; }
     c[0][0] = at;)
/* clang-format on */
