// What EXPLAIN says of a scan: its pattern, and how that maps to the tables that storage has now.
#ifndef ENTABLE_PLANNER_EXPLAIN_SCAN_H_
#define ENTABLE_PLANNER_EXPLAIN_SCAN_H_

#include <string>
#include <vector>

#include "planner/expr_text.h"
#include "planner/plan.h"

namespace entable::internal {

std::string ScanTitle(const Scan& scan, const Catalog& catalog, ExprPrinter& printer);
std::vector<std::string> ScanDetails(const Scan& scan, const State& state, ExprPrinter& printer);

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_EXPLAIN_SCAN_H_
