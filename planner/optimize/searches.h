// Chooses the Search of a scan that runs a row at a time. The cost is linear in its predicates.
#ifndef ENTABLE_PLANNER_OPTIMIZE_SEARCHES_H_
#define ENTABLE_PLANNER_OPTIMIZE_SEARCHES_H_

#include <memory>

#include "planner/optimize/predicates.h"
#include "planner/search.h"
#include "planner/signature.h"

namespace entable::internal {

// Takes what the search decides out of `predicates`.
std::shared_ptr<Search> ChooseSearch(const Catalog& catalog, const FunctionSignatures& functions,
                                     const Plan& scan, Predicates& predicates);

// Has the scan give first the rows that lie nearest, if it can. `later` are the columns that have
// no value yet as it starts.
void SearchNearest(const Plan& scan, const ColumnSet& later, const Proximity& points);

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_OPTIMIZE_SEARCHES_H_
