/* libibis: InfiniBand management from C. docs/c-api.md has the rules that all of it follows. */
#ifndef IBIS_IBIS_H
#define IBIS_IBIS_H

#include <ibis/attribute.h>
#include <ibis/capture.h>
#include <ibis/collect.h>
#include <ibis/discover.h>
#include <ibis/dump.h>
#include <ibis/error.h>
#include <ibis/fabric.h>
#include <ibis/fields.h>
#include <ibis/handler.h>
#include <ibis/port.h>
#include <ibis/request.h>
#include <ibis/simulator.h>

#endif
