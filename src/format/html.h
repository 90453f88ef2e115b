/* Self-contained pages. A page is the styles, some blocks of JSON, and the modules of JavaScript
 * that draw them. Users' text reaches the page only inside that JSON, and the modules show it only
 * as text nodes, so there is no HTML to escape. */
#ifndef IRCOST_FORMAT_HTML_H
#define IRCOST_FORMAT_HTML_H

#include "format/json.h"

void html_begin_page(struct text *out);
/* Opens a block and the object that it holds. `kind` is the class by which a module finds it. */
struct json html_begin_data(struct text *out, const char *kind);
void html_end_data(struct json *json);
/* `folder` is under src/, such as "report/cost/page/". The page has its styles and modules, and
 * runs its main.js. */
void html_end_page(struct text *out, const char *folder);

/* Users' text, spelled as on a terminal, so that names which differ look different. */
void html_put_text(struct json *json, const char *key, const char *text);
void html_put_texts(struct json *json, const char *key, word_list texts);
/* The member "name", demangled, and if that is wider than `width` a shorter "label". */
void html_put_name(struct json *json, const char *symbol, uint32_t width);

#endif
