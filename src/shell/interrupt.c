#include "shell/interrupt.h"

#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Of Tcl 8.6's internal interface. No public call revives an interpreter once a file unwound. */
int TclResetCancellation(Tcl_Interp *interp, int force);

/* Ends a system call of the main thread; nothing else here uses it. */
enum { WAKE_UP = SIGURG };
/* A script that outlasts a cancellation and an unwinding is stuck in a system call. */
enum { FATAL_COUNT = 3 };

static Tcl_AsyncHandler canceller;
static pthread_t main_thread;
static sem_t arrived;
static atomic_int last_signal;
static atomic_int count;
static atomic_int unrelayed;
static atomic_bool may_kill;
/* The package reads this around each callback, which may swallow the error. */
static unsigned cancellations;
/* How many of `count` have cancelled the present evaluation. */
static int delivered;
static bool armed;
static bool exit_by_signal;

static void die_of(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

static void on_signal(int number)
{
    const int saved = errno;
    last_signal = number;
    unrelayed++;
    if (++count >= FATAL_COUNT && may_kill)
        die_of(number);
    sem_post(&arrived);
    errno = saved;
}

static void on_wake_up(int number)
{
    (void)number;
}

/* Tcl 8.6's Tcl_AsyncMark takes locks, so a signal handler that called it could deadlock. */
static void *relay(void *unused)
{
    while (sem_wait(&arrived) == 0 || errno == EINTR) {
        Tcl_AsyncMark(canceller);
        unrelayed--;
        pthread_kill(main_thread, WAKE_UP);
    }
    return unused;
}

/* The first signal lets `finally` run. A loop round `catch` swallows that; the second unwinds. */
static int cancel(void *interp, Tcl_Interp *active, int code)
{
    (void)active;
    if (armed && count > delivered) {
        delivered = count;
        cancellations++;
        Tcl_CancelEval(interp, Tcl_NewStringObj("interrupted", -1), NULL,
                       delivered > 1 ? TCL_CANCEL_UNWIND : 0);
    }
    return code;
}

static void cancel_again(void *interp)
{
    delivered = 0;
    cancel(interp, interp, TCL_OK);
}

/* passOnSignal: whether a signal has come. If so, it cancels again once this script is over. */
static int pass_on_signal(void *data, Tcl_Interp *interp, int objc, Tcl_Obj *const objv[])
{
    (void)data, (void)objc, (void)objv;
    if (interrupt_seen()) {
        Tcl_CancelIdleCall(cancel_again, interp);
        Tcl_DoWhenIdle(cancel_again, interp);
    }
    Tcl_SetObjResult(interp, Tcl_NewBooleanObj(interrupt_seen()));
    return TCL_OK;
}

static void handle(int number, void (*handler)(int), int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    struct sigaction before;
    /* What the parent had us ignore, as nohup does, stays ignored. */
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(number, &action, NULL);
}

/* catchSignals prompt|script|verb */
static int catch_signals(void *data, Tcl_Interp *interp, int objc, Tcl_Obj *const objv[])
{
    static const char *const modes[] = {"prompt", "script", "verb", NULL};
    enum { PROMPT, SCRIPT, VERB };
    int mode = PROMPT;
    (void)data;
    if (objc != 2) {
        Tcl_WrongNumArgs(interp, 1, objv, "mode");
        return TCL_ERROR;
    }
    if (Tcl_GetIndexFromObj(interp, objv[1], modes, "mode", 0, &mode) != TCL_OK)
        return TCL_ERROR;
    may_kill = mode != PROMPT;
    handle(SIGINT, on_signal, SA_RESTART);
    /* A script could catch these and carry on. Our own verbs tidy up and end. */
    handle(SIGTERM, mode == VERB ? on_signal : SIG_DFL, SA_RESTART);
    handle(SIGHUP, mode == VERB ? on_signal : SIG_DFL, SA_RESTART);
    return TCL_OK;
}

static void die_at_exit(void)
{
    if (exit_by_signal)
        die_of(last_signal);
}

/* dieOfSignal: the exit that follows is by the last signal, so that a calling shell stops too. */
static int die_of_signal(void *data, Tcl_Interp *interp, int objc, Tcl_Obj *const objv[])
{
    (void)data, (void)interp, (void)objc, (void)objv;
    exit_by_signal = true;
    return TCL_OK;
}

void interrupt_init(Tcl_Interp *interp)
{
    sigset_t all;
    sigset_t before;
    pthread_t thread;
    canceller = Tcl_AsyncCreate(cancel, interp);
    Tcl_SetAssocData(interp, "ibis::interrupts", NULL, &cancellations);
    main_thread = pthread_self();
    sem_init(&arrived, 0, 0);
    handle(WAKE_UP, on_wake_up, 0);
    atexit(die_at_exit);

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&thread, NULL, relay, NULL) != 0)
        errx(EXIT_FAILURE, "cannot start a thread");
    pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    Tcl_CreateObjCommand(interp, "::ibis::shell::c::catchSignals", catch_signals, NULL, NULL);
    Tcl_CreateObjCommand(interp, "::ibis::shell::c::passOnSignal", pass_on_signal, NULL, NULL);
    Tcl_CreateObjCommand(interp, "::ibis::shell::c::dieOfSignal", die_of_signal, NULL, NULL);
}

void interrupt_arm(void)
{
    armed = true;
    /* One that came between two evaluations is not lost. */
    if (count > 0)
        Tcl_AsyncMark(canceller);
}

int interrupt_disarm(Tcl_Interp *interp)
{
    armed = false;
    delivered = 0;
    Tcl_CancelIdleCall(cancel_again, interp);
    /* Lets a cancellation on its way arrive now, and not in the shell's own code. */
    if (Tcl_AsyncReady())
        Tcl_AsyncInvoke(interp, TCL_OK);
    TclResetCancellation(interp, 1);
    return atomic_exchange(&count, 0) > 0 ? last_signal : 0;
}

bool interrupt_seen(void)
{
    return delivered > 0;
}

bool interrupt_pending(void)
{
    return armed && count > delivered;
}

void interrupt_throw(Tcl_Interp *interp)
{
    /* A mark that came later would make Tcl's bytecode raise the error again, inside `finally`. */
    while (unrelayed > 0)
        sched_yield();
    cancel(interp, interp, TCL_OK);
    Tcl_AsyncInvoke(interp, TCL_OK);
    Tcl_Canceled(interp, TCL_LEAVE_ERR_MSG);
}
