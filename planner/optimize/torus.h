// Lets a spatial join search a torus as it does a plane.
//
// The right rows are repeated beyond the edges, and a left row meets only the nearest image of
// each, whatever the radius. That adds the rows within reach of an edge if the reach is the same
// for all left rows, and otherwise doubles them for each axis.
#ifndef ENTABLE_PLANNER_OPTIMIZE_TORUS_H_
#define ENTABLE_PLANNER_OPTIMIZE_TORUS_H_

#include "planner/optimize/context.h"

namespace entable::internal {

// For a Join with a Proximity. REQUIRES: if an axis has a size, the join does not keep right rows.
void UnrollTorus(const OptimizerContext& context, Plan& join);

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_OPTIMIZE_TORUS_H_
