// Brings the values of a field to the type that it has in another schema. Numbers convert as CAST
// does.
#ifndef ENTABLE_ENGINE_SESSION_SAVE_FIELD_CONVERSION_H_
#define ENTABLE_ENGINE_SESSION_SAVE_FIELD_CONVERSION_H_

#include <cstddef>
#include <string>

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
  void Cast(const Vector& values, std::size_t rows);

  std::string name_;
  const ScalarFunction* cast_ = nullptr;
  ColumnBuffer converted_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_SAVE_FIELD_CONVERSION_H_
