/* Binds the frame of a window. */
#pragma once

#include "plan/over.h"
#include "sql/tree.h"

/* `over` has the window's order. */
Frame iso_frame_bind(const OverSpec *spec, const OverNode *over, Scope *scope);

/* A constant whole number from `least` up to INT32_MAX. `what` is for the message. */
int64_t iso_over_count(Syntax *syntax, Scope *scope, int64_t least, const char *what);
