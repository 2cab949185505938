AC_INIT([ibis], [1.6])
AC_CONFIG_SRCDIR([src/engine/engine.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
LT_INIT([disable-static])

AC_DEFUN([IBIS_MISSING], [AC_MSG_ERROR([$1 is missing; on Debian, install $2 or run ./quickstart])])

AC_PATH_PROGS([SWIG], [swig swig4.0])
AS_IF([test -z "$SWIG"], [IBIS_MISSING([SWIG], [swig])])
AC_PATH_PROGS([TCLSH], [tclsh8.6])
AS_IF([test -z "$TCLSH"], [IBIS_MISSING([tclsh8.6], [tcl8.6])])

# pkg-config would link the package against libtcl; tclConfig.sh names the stub library alone.
AC_ARG_WITH([tcl], [AS_HELP_STRING([--with-tcl=DIR], [the directory of Tcl 8.6's tclConfig.sh])], [],
    [tcl_libdir=`echo 'puts @<:@::tcl::pkgconfig get libdir,install@:>@' | $TCLSH`
     for with_tcl in "$tcl_libdir/tcl8.6" "$tcl_libdir"; do
         test -f "$with_tcl/tclConfig.sh" && break
     done])
AS_IF([test -f "$with_tcl/tclConfig.sh"], [. "$with_tcl/tclConfig.sh"],
    [IBIS_MISSING([tclConfig.sh], [tcl8.6-dev])])
AC_SUBST([TCL_CPPFLAGS], [`echo "$TCL_INCLUDE_SPEC" | sed 's|-I/usr/include$||; s|^-I|-isystem |'`])
AC_SUBST([TCL_STUB_LIB_SPEC])
AC_SUBST([TCL_LIB_SPEC])

AC_CHECK_HEADER([uthash.h], [], [IBIS_MISSING([uthash], [uthash-dev])])
AC_CHECK_LIB([ibumad], [umad_register2], [:], [IBIS_MISSING([libibumad], [libibumad-dev])])
AC_CHECK_LIB([edit], [el_init], [:], [IBIS_MISSING([libedit], [libedit-dev])])
AC_CHECK_LIB([z], [gzfwrite], [:], [IBIS_MISSING([zlib], [zlib1g-dev])])
AC_CHECK_LIB([jansson], [json_loadb], [:], [IBIS_MISSING([Jansson], [libjansson-dev])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARNINGS="-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wcast-qual -Wstrict-prototypes"
WARNINGS="$WARNINGS -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wwrite-strings"
AC_SUBST([WARNINGS])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

# Debian's tclsh searches /usr/local/lib/tcltk with nothing set.
AC_SUBST([packagedir], ['${libdir}/tcltk/ibis${PACKAGE_VERSION}'])

AC_CONFIG_FILES([Makefile ibis.pc:include/ibis.pc.in])
AC_OUTPUT
