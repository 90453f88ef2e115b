/* Exits with 0 if it can replay a program, and read its result. */
#include <ircost/explore.h>

int main(void)
{
    static const char text[] = "target triple = \"x86_64-linux-gnu\" define i32 @main() { ret i32 42 }";
    ircost_module *module;
    ircost_interpreter *interpreter;
    ircost_runs *runs;
    return ircost_module_read(NULL, text, sizeof text - 1, NULL, &module, NULL) ||
           ircost_interpreter_open(ircost_module_llvm(module), NULL, NULL, &interpreter, NULL) ||
           ircost_replay(interpreter, NULL, 0, &runs, NULL) || runs->runs[0]->result != 42;
}
