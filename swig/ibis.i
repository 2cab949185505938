/* The private ibis::c::* commands. The public ones are in tcl/api. */
%module ibis_c

%include "swig/typemaps.i"

%define IBIS_WRAP(HEADER)
%{
#include HEADER
%}
%enddef

%{
#include "swig/binding.h"
%}
