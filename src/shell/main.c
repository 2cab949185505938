/*
 * The ibis program. Its behaviour is in tcl/shell; this file finds that, and runs its jobs.
 *
 * A job is {script SCRIPT NEXT} or {file PATH NEXT}. It runs at the interpreter's top level, as
 * under tclsh, where Ctrl-C can unwind all of it and nothing of the shell. The prefix NEXT is then
 * called with a dict of the outcome, and returns the next job, or exits.
 */
#include "shell/editor.h"
#include "shell/input.h"
#include "shell/interrupt.h"

#include <err.h>
#include <malloc.h>
#include <stdlib.h>

/* The package is beside the program in the build tree, and at a fixed distance once installed. */
static const char load_shell[] =
    "apply {{} {\n"
    "    set here [file dirname [file readlink /proc/self/exe]]\n"
    "    set dir [file join $here pkgIndex]\n"
    "    if {![file exists $dir/pkgIndex.tcl]} {\n"
    "        set dir [file normalize [file join $here {" PACKAGE_FROM_BINDIR "}]]\n"
    "    }\n"
    "    set ::auto_path [linsert $::auto_path 0 $dir]\n"
    "    source $dir/pkgIndex.tcl\n"
    "    package require ibis::shell\n"
    "}}";

static Tcl_Obj *decoded(const char *text)
{
    Tcl_DString utf;
    Tcl_Obj *object = Tcl_NewStringObj(Tcl_ExternalToUtfDString(NULL, text, -1, &utf), -1);
    Tcl_DStringFree(&utf);
    return object;
}

/* Calls PREFIX with ARGUMENT, and returns the job that it gives. */
static Tcl_Obj *next_job(Tcl_Interp *interp, Tcl_Obj *prefix, Tcl_Obj *argument)
{
    int length = 0;
    Tcl_IncrRefCount(prefix);
    Tcl_Obj *command = Tcl_DuplicateObj(prefix);
    Tcl_DecrRefCount(prefix);
    Tcl_ListObjAppendElement(NULL, command, argument);
    if (Tcl_EvalObjEx(interp, command, TCL_EVAL_GLOBAL) != TCL_OK ||
        Tcl_ListObjLength(interp, Tcl_GetObjResult(interp), &length) != TCL_OK || length != 3) {
        warnx("%s", Tcl_GetStringResult(interp));
        Tcl_Exit(EXIT_FAILURE);
    }
    return Tcl_DuplicateObj(Tcl_GetObjResult(interp));
}

/* The outcome is the return options, with -result and -signal. */
static Tcl_Obj *run(Tcl_Interp *interp, Tcl_Obj *kind, Tcl_Obj *what)
{
    interrupt_arm();
    const int code = *Tcl_GetString(kind) == 'f' ? Tcl_FSEvalFileEx(interp, what, NULL)
                                                 : Tcl_EvalObjEx(interp, what, TCL_EVAL_GLOBAL);
    Tcl_Obj *outcome = Tcl_GetReturnOptions(interp, code);
    Tcl_DictObjPut(NULL, outcome, Tcl_NewStringObj("-result", -1), Tcl_GetObjResult(interp));
    Tcl_DictObjPut(NULL, outcome, Tcl_NewStringObj("-signal", -1),
                   Tcl_NewIntObj(interrupt_disarm(interp)));
    return outcome;
}

int main(int argc, char **argv)
{
    /* Or a script that often parses long texts, as ibdiagnet does, regrows the heap each time. */
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 8 << 20);
    Tcl_FindExecutable(argv[0]);
    Tcl_Interp *interp = Tcl_CreateInterp();
    interrupt_init(interp);
    input_init(interp);
    editor_init(interp);
    if (Tcl_Init(interp) != TCL_OK || Tcl_EvalEx(interp, load_shell, -1, 0) != TCL_OK)
        errx(EXIT_FAILURE, "cannot load its Tcl package: %s", Tcl_GetStringResult(interp));

    Tcl_Obj *words = Tcl_NewListObj(0, NULL);
    for (int i = 0; i < argc; i++)
        Tcl_ListObjAppendElement(NULL, words, decoded(argv[i]));
    Tcl_Obj *job = next_job(interp, Tcl_NewStringObj("::ibis::shell::main", -1), words);
    for (;;) {
        Tcl_Obj *finished = job;
        Tcl_Obj **parts = NULL;
        int count = 0;
        Tcl_IncrRefCount(finished);
        Tcl_ListObjGetElements(NULL, finished, &count, &parts);
        job = next_job(interp, parts[2], run(interp, parts[0], parts[1]));
        Tcl_DecrRefCount(finished);
    }
}
