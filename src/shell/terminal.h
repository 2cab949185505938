/* Looks after the terminal while the line editor has it raw. */
#ifndef IBIS_SHELL_TERMINAL_H
#define IBIS_SHELL_TERMINAL_H

/*
 * Between these two, a signal that stops or ends the program first restores the terminal's present
 * modes, and Tcl's event loop calls ON_CHANGE after the program is resumed or the window resized.
 */
void terminal_guard(void (*on_change)(void));
void terminal_release(void);

#endif
