/* Gives a statement's time to live to the nodes that keep its state. */
#pragma once

#include "plan/node.h"

/* The same plans, with each sink's `ttl` in the nodes before it. Those are shared only where that is the
 * same. */
NodeList iso_plan_spread_ttl(NodeList sinks);
