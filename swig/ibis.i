/* The private ibis::c::* commands. The public ones are in tcl/api. */
%module ibis_c

%include "swig/typemaps.i"

%{
#include "swig/agent.h"
#include "swig/attributes.h"
#include "swig/calls.h"
#include "swig/capture.h"
#include "swig/codec.h"
#include "swig/fabric.h"
#include "swig/files.h"
#include "swig/port.h"
#include "swig/shortcut.h"
#include "swig/vocabulary.h"
#include "swig/walk.h"
%}

%init %{
    ibis_install_dispatch(interp);
%}

IBIS_HANDLE(struct ibis_port, ibis_port_kind)
IBIS_HANDLE(struct ibis_fabric, ibis_fabric_kind)
IBIS_HANDLE(struct ibis_capture_file, ibis_capture_kind)

#define IBIS_PRINTF(index)
%include "swig/binding.h"
%include "swig/agent.h"
%include "swig/attributes.h"
%include "swig/calls.h"
%include "swig/capture.h"
%include "swig/codec.h"
%include "swig/fabric.h"
%include "swig/files.h"
%include "swig/port.h"
%include "swig/shortcut.h"
%include "swig/vocabulary.h"
%include "swig/walk.h"
