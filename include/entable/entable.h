// The whole C++ API. Start at world.h.
#ifndef ENTABLE_ENTABLE_H_
#define ENTABLE_ENTABLE_H_

#include "entable/attached_column.h"
#include "entable/component.h"
#include "entable/error.h"
#include "entable/function.h"
#include "entable/query_result.h"
#include "entable/statement.h"
#include "entable/subscription.h"
#include "entable/syntax.h"
#include "entable/value.h"
#include "entable/world.h"

#endif  // ENTABLE_ENTABLE_H_
