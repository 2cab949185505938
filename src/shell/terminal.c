/* libedit's own handlers work only with its own reader, and signal the whole process group. */
#include "shell/terminal.h"

#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <tcl.h>
#include <termios.h>
#include <unistd.h>

static const int watched[] = {SIGCONT, SIGWINCH, SIGTSTP, SIGTERM, SIGQUIT, SIGHUP};
enum { WATCHED = sizeof watched / sizeof watched[0] };

static struct sigaction before[WATCHED];
static struct termios cooked;
static int changes = -1;
static void (*changed)(void);

static void on_signal(int number)
{
    const int saved = errno;
    if (number != SIGCONT && number != SIGWINCH) {
        const struct sigaction usual = {.sa_handler = SIG_DFL};
        struct sigaction ours;
        tcsetattr(STDIN_FILENO, TCSANOW, &cooked);
        sigaction(number, &usual, &ours);
        raise(number);
        sigaction(number, &ours, NULL);
    }
    eventfd_write(changes, 1);
    errno = saved;
}

static void on_event(void *unused, int mask)
{
    eventfd_t count = 0;
    (void)unused, (void)mask;
    if (eventfd_read(changes, &count) == 0)
        changed();
}

void terminal_guard(void (*on_change)(void))
{
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_NODEFER | SA_RESTART};
    if (changes < 0)
        changes = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (changes < 0)
        err(EXIT_FAILURE, "cannot watch the terminal");
    changed = on_change;
    tcgetattr(STDIN_FILENO, &cooked);
    Tcl_CreateFileHandler(changes, TCL_READABLE, on_event, NULL);
    for (size_t i = 0; i < WATCHED; i++) {
        if (sigaction(watched[i], NULL, &before[i]) == 0 && before[i].sa_handler != SIG_IGN)
            sigaction(watched[i], &action, NULL);
    }
}

void terminal_release(void)
{
    for (size_t i = 0; i < WATCHED; i++)
        sigaction(watched[i], &before[i], NULL);
    Tcl_DeleteFileHandler(changes);
}
