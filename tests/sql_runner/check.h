// Runs one statement of a script and holds it to its expectations.
#ifndef ENTABLE_TESTS_SQL_RUNNER_CHECK_H_
#define ENTABLE_TESTS_SQL_RUNNER_CHECK_H_

#include <string>

#include "entable/world.h"
#include "tests/sql_runner/script.h"

namespace entable::test {

// What was wrong, in whole lines; empty if nothing was. A query runs twice, so that the second
// answer may come from a cache, and a statement that is to fail must leave the world as it was.
std::string CheckStep(World& world, const Step& step);

}  // namespace entable::test

#endif  // ENTABLE_TESTS_SQL_RUNNER_CHECK_H_
