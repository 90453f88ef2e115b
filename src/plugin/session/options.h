/* The plugin's options, and the targets that follow from them. Options come from the environment,
 * since that alone reaches clang, a linker and rustc alike. */
#ifndef IRCOST_PLUGIN_SESSION_OPTIONS_H
#define IRCOST_PLUGIN_SESSION_OPTIONS_H

#include "plugin/session/session.h"

/* Fails only for what the user set wrongly. It is quick for a module like the last. */
ircost_status begin_module(struct session *session, LLVMModuleRef module);

#endif
