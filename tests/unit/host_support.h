// What the tests of objects, functions and attached tables share.
#ifndef ENTABLE_TESTS_UNIT_HOST_SUPPORT_H_
#define ENTABLE_TESTS_UNIT_HOST_SUPPORT_H_

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <string>
#include <string_view>

#include "entable/entable.h"

namespace entable::host_test {

// The rows as "a b, c d", or the error as "code: message".
template <typename... Args>
std::string Answer(World& world, std::string_view sql, const Args&... args) {
  const Result<QueryResult> result = world.query(sql, args...);
  if (!result) return std::string(to_string(result.error().code)) + ": " + result.error().message;
  std::string text;
  for (std::size_t row = 0; row < result->row_count(); ++row) {
    for (std::size_t column = 0; column < result->columns().size(); ++column) {
      text += column > 0 ? " " : row > 0 ? ", " : "";
      text += to_string(result->at(row, column));
    }
  }
  return text;
}

template <typename... Args>
void Do(World& world, std::string_view sql, const Args&... args) {
  world.query(sql, args...).value();
}

}  // namespace entable::host_test

#endif  // ENTABLE_TESTS_UNIT_HOST_SUPPORT_H_
