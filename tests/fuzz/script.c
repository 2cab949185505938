/*
 * The target for what is reached through Tcl. It sources the file that IBIS_FUZZ_SCRIPT names, and
 * calls its `fuzz` with each input. An error is a fault. libFuzzer cannot see which lines of Tcl
 * ran, so each word of the result counts as a branch.
 */
#include "tests/fuzz/target.h"

#include <stdio.h>
#include <stdlib.h>
#include <tcl.h>

/* Layouts live as long as their interpreter. */
enum { INPUTS_PER_INTERPRETER = 20000, BRANCHES = 1 << 14 };

__attribute__((section("__libfuzzer_extra_counters"))) static volatile uint8_t branches[BRANCHES];

static void require(Tcl_Interp *interp, int code)
{
    if (code == TCL_OK)
        return;
    fprintf(stderr, "%s\n", Tcl_GetVar(interp, "errorInfo", TCL_GLOBAL_ONLY));
    abort();
}

static Tcl_Interp *new_interpreter(void)
{
    Tcl_FindExecutable(NULL);
    Tcl_Interp *interp = Tcl_CreateInterp();
    require(interp, Tcl_Init(interp));
    require(interp, Tcl_Eval(interp, "package require ibis; source $env(IBIS_FUZZ_SCRIPT)"));
    return interp;
}

static void count_branches(Tcl_Interp *interp)
{
    Tcl_Obj **words = NULL;
    int count = 0;
    require(interp, Tcl_ListObjGetElements(interp, Tcl_GetObjResult(interp), &count, &words));
    for (int i = 0; i < count; i++) {
        uint32_t hash = 0;
        for (const char *next = Tcl_GetString(words[i]); *next != '\0'; next++)
            hash = hash * 31 + (uint8_t)*next;
        branches[hash % BRANCHES]++;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Tcl_Interp *interp;
    static uint64_t inputs;
    if (inputs++ % INPUTS_PER_INTERPRETER == 0) {
        if (interp != NULL)
            Tcl_DeleteInterp(interp);
        interp = new_interpreter();
    }
    Tcl_Obj *const words[] = {Tcl_NewStringObj("fuzz", -1), Tcl_NewByteArrayObj(data, (int)size)};
    require(interp, Tcl_EvalObjEx(interp, Tcl_NewListObj(2, words), TCL_EVAL_GLOBAL));
    count_branches(interp);
    return 0;
}
