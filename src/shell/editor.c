#include "shell/editor.h"

#include "shell/interrupt.h"
#include "shell/terminal.h"

#include <errno.h>
#include <histedit.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

enum { HISTORY_SIZE = 1000, DEFAULT_COLUMNS = 80, DEFAULT_ROWS = 24 };

static struct {
    Tcl_Interp *interp;
    EditLine *line;
    History *history;
    FILE *screen;
    Tcl_DString prompt;
    bool reading;
    bool hidden;
} editor;

static Tcl_Obj *from_terminal(const char *text, int length)
{
    Tcl_DString utf;
    Tcl_ExternalToUtfDString(NULL, text, length, &utf);
    Tcl_Obj *object = Tcl_NewStringObj(Tcl_DStringValue(&utf), Tcl_DStringLength(&utf));
    Tcl_DStringFree(&utf);
    return object;
}

static const char *for_terminal(Tcl_Obj *object, Tcl_DString *storage)
{
    return Tcl_UtfToExternalDString(NULL, Tcl_GetString(object), -1, storage);
}

static void on_readable(void *flag, int mask)
{
    (void)mask;
    *(bool *)flag = true;
}

/* The line is drawn again when the present event is over. */
static void hide(void)
{
    if (editor.reading && !editor.hidden) {
        editor.hidden = true;
        fputs("\r\033[K", editor.screen);
        fflush(editor.screen);
    }
}

static void retake_terminal(void)
{
    el_resize(editor.line);
    el_set(editor.line, EL_PREP_TERM, 0);
    el_set(editor.line, EL_PREP_TERM, 1);
    hide();
}

static bool await_input(void)
{
    bool readable = false;
    Tcl_CreateFileHandler(STDIN_FILENO, TCL_READABLE, on_readable, &readable);
    while (!readable && !interrupt_seen()) {
        Tcl_DoOneEvent(TCL_ALL_EVENTS);
        if (editor.hidden)
            el_set(editor.line, EL_REFRESH);
        editor.hidden = false;
    }
    Tcl_DeleteFileHandler(STDIN_FILENO);
    return !interrupt_seen();
}

/* Returns 1 for a character, 0 at the end of input and -1 on Ctrl-C, as libedit wants. */
static int read_character(EditLine *line, wchar_t *character)
{
    mbstate_t state = {0};
    (void)line;
    while (await_input()) {
        char byte = 0;
        const ssize_t got = read(STDIN_FILENO, &byte, 1);
        if (got < 0 && (errno == EINTR || errno == EAGAIN))
            continue;
        if (got <= 0)
            return 0;
        const size_t used = mbrtowc(character, &byte, 1, &state);
        if (used == (size_t)-1)
            state = (mbstate_t){0};
        else if (used != (size_t)-2)
            return 1;
    }
    errno = EINTR;
    return -1;
}

static char *prompt(EditLine *line)
{
    (void)line;
    return Tcl_DStringValue(&editor.prompt);
}

/* CHANGE is {characters to delete, text to insert, a listing to show}. */
static unsigned char apply_completion(EditLine *line, Tcl_Obj *change)
{
    Tcl_Obj **parts = NULL;
    int count = 0;
    int deleted = 0;
    if (Tcl_ListObjGetElements(NULL, change, &count, &parts) != TCL_OK || count != 3 ||
        Tcl_GetIntFromObj(NULL, parts[0], &deleted) != TCL_OK)
        return CC_ERROR;

    Tcl_DString text;
    el_deletestr(line, deleted);
    el_insertstr(line, for_terminal(parts[1], &text));
    Tcl_DStringFree(&text);
    if (Tcl_GetCharLength(parts[2]) == 0)
        return CC_REFRESH;
    fprintf(editor.screen, "\n%s\n", for_terminal(parts[2], &text));
    Tcl_DStringFree(&text);
    return CC_REDISPLAY;
}

static unsigned char complete(EditLine *line, int key)
{
    const LineInfo *info = el_line(line);
    Tcl_Obj *words[] = {Tcl_NewStringObj("::ibis::shell::complete::line", -1),
                        from_terminal(info->buffer, (int)(info->cursor - info->buffer))};
    (void)key;
    if (Tcl_EvalObjEx(editor.interp, Tcl_NewListObj(2, words), TCL_EVAL_GLOBAL) != TCL_OK)
        return CC_ERROR;
    return apply_completion(line, Tcl_GetObjResult(editor.interp));
}

/* A timer may call `exit` while the terminal is raw. */
static void restore_terminal(void *unused)
{
    (void)unused;
    el_reset(editor.line);
}

static int start(Tcl_Interp *interp)
{
    HistEvent event;
    if (editor.line != NULL)
        return TCL_OK;
    /* So that `ibis | tee log` shows a prompt, and logs only results. */
    editor.screen = isatty(STDOUT_FILENO) ? stdout : stderr;
    editor.history = history_init();
    if (editor.history != NULL)
        editor.line = el_init("ibis", stdin, editor.screen, stderr);
    if (editor.line == NULL) {
        Tcl_SetObjResult(interp, Tcl_NewStringObj("cannot start the line editor", -1));
        return TCL_ERROR;
    }
    history(editor.history, &event, H_SETSIZE, HISTORY_SIZE);
    history(editor.history, &event, H_SETUNIQUE, 1);
    el_set(editor.line, EL_HIST, history, editor.history);
    el_set(editor.line, EL_EDITOR, "emacs");
    el_set(editor.line, EL_PROMPT, prompt);
    el_set(editor.line, EL_GETCFN, read_character);
    el_set(editor.line, EL_ADDFN, "ibis-complete", "Complete the word", complete);
    el_set(editor.line, EL_BIND, "^I", "ibis-complete", NULL);
    el_set(editor.line, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_set(editor.line, EL_BIND, "^W", "ed-delete-prev-word", NULL);
    el_set(editor.line, EL_BIND, "\033[3~", "ed-delete-next-char", NULL);
    el_source(editor.line, NULL);
    Tcl_CreateExitHandler(restore_terminal, NULL);
    return TCL_OK;
}

/* readLine PROMPT: the line with its newline, or nothing at the end of input or on Ctrl-C. */
static int read_line(void *data, Tcl_Interp *interp, int objc, Tcl_Obj *const objv[])
{
    int length = 0;
    (void)data;
    if (objc != 2 || editor.reading) {
        Tcl_WrongNumArgs(interp, 1, objv, "prompt");
        return TCL_ERROR;
    }
    if (start(interp) != TCL_OK)
        return TCL_ERROR;
    for_terminal(objv[1], &editor.prompt);
    editor.reading = true;
    terminal_guard(retake_terminal);
    el_resize(editor.line);
    /* Raw before the prompt shows, or a key pressed at once would be taken as cooked input. */
    el_set(editor.line, EL_PREP_TERM, 1);
    const char *text = el_gets(editor.line, &length);
    el_set(editor.line, EL_PREP_TERM, 0);
    terminal_release();
    editor.reading = false;
    fflush(editor.screen);
    Tcl_DStringFree(&editor.prompt);
    Tcl_SetObjResult(interp, from_terminal(text == NULL ? "" : text, -1));
    return TCL_OK;
}

/* hideLine: makes way for an event's output. */
static int hide_line(void *data, Tcl_Interp *interp, int objc, Tcl_Obj *const objv[])
{
    (void)data, (void)interp, (void)objc, (void)objv;
    hide();
    return TCL_OK;
}

/* remember COMMAND: adds it to what the arrow keys recall. */
static int remember(void *data, Tcl_Interp *interp, int objc, Tcl_Obj *const objv[])
{
    HistEvent event;
    Tcl_DString text;
    (void)data;
    if (objc != 2) {
        Tcl_WrongNumArgs(interp, 1, objv, "command");
        return TCL_ERROR;
    }
    if (start(interp) != TCL_OK)
        return TCL_ERROR;
    history(editor.history, &event, H_ENTER, for_terminal(objv[1], &text));
    Tcl_DStringFree(&text);
    return TCL_OK;
}

/* The rows or columns of a terminal, or 0 if the descriptor is none. */
static int measure(Tcl_Interp *interp, int objc, Tcl_Obj *const objv[], bool in_rows)
{
    struct winsize size = {0};
    int descriptor = 0;
    int extent = 0;
    if (objc != 2) {
        Tcl_WrongNumArgs(interp, 1, objv, "descriptor");
        return TCL_ERROR;
    }
    if (Tcl_GetIntFromObj(interp, objv[1], &descriptor) != TCL_OK)
        return TCL_ERROR;
    if (ioctl(descriptor, TIOCGWINSZ, &size) == 0) {
        extent = in_rows ? size.ws_row : size.ws_col;
        if (extent == 0)
            extent = in_rows ? DEFAULT_ROWS : DEFAULT_COLUMNS;
    }
    Tcl_SetObjResult(interp, Tcl_NewIntObj(extent));
    return TCL_OK;
}

static int columns(void *data, Tcl_Interp *interp, int objc, Tcl_Obj *const objv[])
{
    (void)data;
    return measure(interp, objc, objv, false);
}

static int rows(void *data, Tcl_Interp *interp, int objc, Tcl_Obj *const objv[])
{
    (void)data;
    return measure(interp, objc, objv, true);
}

void editor_init(Tcl_Interp *interp)
{
    editor.interp = interp;
    Tcl_CreateObjCommand(interp, "::ibis::shell::c::readLine", read_line, NULL, NULL);
    Tcl_CreateObjCommand(interp, "::ibis::shell::c::hideLine", hide_line, NULL, NULL);
    Tcl_CreateObjCommand(interp, "::ibis::shell::c::remember", remember, NULL, NULL);
    Tcl_CreateObjCommand(interp, "::ibis::shell::c::columns", columns, NULL, NULL);
    Tcl_CreateObjCommand(interp, "::ibis::shell::c::rows", rows, NULL, NULL);
}
