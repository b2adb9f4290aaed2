// Results as text, and a small world to ask.
#ifndef ENTABLE_TESTS_UNIT_ANSWERS_H_
#define ENTABLE_TESTS_UNIT_ANSWERS_H_

#include <string>

#include "entable/entable.h"
#include "tests/support/lines.h"

namespace entable::test {

template <typename T>
std::string ErrorNameOf(const Result<T>& result) {
  return result ? "no error" : std::string(to_string(result.error().code));
}

inline std::string AnswerOf(const Result<QueryResult>& result) {
  return result ? Join(FormatRows(*result), "; ") : result.error().describe();
}

inline World WorldWithHealth() {
  World world;
  world.query("CREATE COMPONENT Health (hp INT); INSERT INTO Health VALUES (10), (20), (30)")
      .value();
  return world;
}

}  // namespace entable::test

#endif  // ENTABLE_TESTS_UNIT_ANSWERS_H_
