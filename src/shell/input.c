/* Tcl restarts a read that a signal has ended. This layer on stdin does the waiting instead. */
#include "shell/input.h"

#include "shell/interrupt.h"

#include <errno.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

/* For a signal that comes just before the wait begins. */
enum { LOOK_MS = 200 };

struct input {
    Tcl_Interp *interp;
    Tcl_Channel layer, below;
    bool blocking;
};

static int read_input(void *data, char *buffer, int size, int *error)
{
    const struct input *input = data;
    struct pollfd wanted = {STDIN_FILENO, POLLIN, 0};
    while (input->blocking && !interrupt_pending()) {
        const int ready = poll(&wanted, 1, LOOK_MS);
        if (ready > 0 || (ready < 0 && errno != EINTR))
            break;
    }
    if (interrupt_pending()) {
        interrupt_throw(input->interp);
        Tcl_SetChannelError(input->layer, Tcl_NewStringObj("interrupted", -1));
        *error = EINTR;
        return -1;
    }
    return Tcl_GetChannelType(input->below)
        ->inputProc(Tcl_GetChannelInstanceData(input->below), buffer, size, error);
}

static int set_mode(void *data, int mode)
{
    struct input *input = data;
    input->blocking = mode == TCL_MODE_BLOCKING;
    const Tcl_ChannelType *type = Tcl_GetChannelType(input->below);
    return type->blockModeProc(Tcl_GetChannelInstanceData(input->below), mode);
}

static void watch(void *data, int mask)
{
    const struct input *input = data;
    Tcl_GetChannelType(input->below)->watchProc(Tcl_GetChannelInstanceData(input->below), mask);
}

static int get_handle(void *data, int direction, void **handle)
{
    return Tcl_GetChannelHandle(((const struct input *)data)->below, direction, handle);
}

/* A terminal and a socket have options of their own. */
static int set_option(void *data, Tcl_Interp *interp, const char *name, const char *value)
{
    const struct input *input = data;
    Tcl_DriverSetOptionProc *set = Tcl_GetChannelType(input->below)->setOptionProc;
    return set != NULL ? set(Tcl_GetChannelInstanceData(input->below), interp, name, value)
                       : Tcl_BadChannelOption(interp, name, NULL);
}

static int get_option(void *data, Tcl_Interp *interp, const char *name, Tcl_DString *value)
{
    const struct input *input = data;
    Tcl_DriverGetOptionProc *get = Tcl_GetChannelType(input->below)->getOptionProc;
    if (get != NULL)
        return get(Tcl_GetChannelInstanceData(input->below), interp, name, value);
    return name != NULL ? Tcl_BadChannelOption(interp, name, NULL) : TCL_OK;
}

static int close_input(void *data, Tcl_Interp *interp)
{
    (void)data, (void)interp;
    return 0;
}

void input_init(Tcl_Interp *interp)
{
    static const Tcl_ChannelType type = {
        .typeName = "interruptible",
        .version = TCL_CHANNEL_VERSION_5,
        .closeProc = close_input,
        .inputProc = read_input,
        .setOptionProc = set_option,
        .getOptionProc = get_option,
        .watchProc = watch,
        .getHandleProc = get_handle,
        .blockModeProc = set_mode,
    };
    static struct input input;
    struct stat status;
    /* A file never keeps its reader waiting, and must stay seekable. */
    if (fstat(STDIN_FILENO, &status) != 0 ||
        !(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) || isatty(STDIN_FILENO)))
        return;
    input = (struct input){interp, .below = Tcl_GetStdChannel(TCL_STDIN), .blocking = true};
    input.layer = Tcl_StackChannel(interp, &type, &input, TCL_READABLE, input.below);
    /* Or `chan names` would not call it stdin. */
    Tcl_SetStdChannel(input.layer, TCL_STDIN);
}
