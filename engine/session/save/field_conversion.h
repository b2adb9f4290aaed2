// Brings the values of a field to the type that it has in another schema. Numbers convert as CAST
// does, and an enum goes by its labels, or to and from an integer by their positions.
#ifndef ENTABLE_ENGINE_SESSION_SAVE_FIELD_CONVERSION_H_
#define ENTABLE_ENGINE_SESSION_SAVE_FIELD_CONVERSION_H_

#include <cstddef>
#include <string>
#include <vector>

#include "engine/functions/function.h"
#include "storage/schema/schema.h"

namespace entable::internal {

bool Converts(const Field& from, const Field& to);

class FieldConversion {
 public:
  // `name` is for errors. REQUIRES: Converts(from, to).
  FieldConversion(const FunctionSignatures& functions, std::string name, const Field& from,
                  const Field& to);

  // The result is good until the next call. Fails for a value that does not fit.
  Vector Apply(const Vector& values, std::size_t rows);

 private:
  // A scalar function, and the labels that it takes as a second argument, if any.
  struct Step {
    const ScalarFunction* function;
    UserTypePtr labels;
    ColumnBuffer out;
  };

  static Vector Run(Step& step, const Vector& values, std::size_t rows);

  std::string name_;
  std::vector<Step> steps_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_SAVE_FIELD_CONVERSION_H_
