/* Where a program was when a signal ended it, from the record that it was writing. */
#ifndef IRCOST_NATIVE_CRASH_H
#define IRCOST_NATIVE_CRASH_H

#include "timing/code/code.h"

/* `words` are a thread's last records, which have been timed. The site is in the straight code that
 * ran last, and most likely the instruction itself. It has no routine if nothing is known. */
struct site crash_site(const struct timed_program *timed, const uint64_t *words, size_t count);

#endif
