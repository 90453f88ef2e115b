/* What runs although no code names it: the reset vector, interrupt handlers and constructors. */
#ifndef IRCOST_IMAGE_STARTUP_H
#define IRCOST_IMAGE_STARTUP_H

#include "image/image.h"

/* Once names are resolved, and the user's entries and handlers are marked. It also marks what is
 * called. */
void link_startup(struct image *image);

#endif
