// A result, written the way that a sqllogictest record expects it.
#ifndef ENTABLE_TESTS_SQLLOGICTEST_ANSWER_H_
#define ENTABLE_TESTS_SQLLOGICTEST_ANSWER_H_

#include "entable/query_result.h"
#include "tests/sqllogictest/record.h"
#include "tests/support/lines.h"

namespace entable::test {

// Formatted by the record's letters, of which there must be one a column; sorted as it says; and
// hashed if its own answer is.
Lines FormatAnswer(const Record& record, const QueryResult& result);

}  // namespace entable::test

#endif  // ENTABLE_TESTS_SQLLOGICTEST_ANSWER_H_
