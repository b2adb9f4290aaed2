// What the planner knows of functions: their signatures, never their kernels.
//
// Operators and casts are functions too: "+", "-" (of one argument or two), "*", "/", "%", "||",
// "=", "<>", "<", "<=", ">", ">=", "not", "is null", "is not null", "is distinct from",
// "is not distinct from", "like" and "ilike" (with an optional escape argument), and "cast".
#ifndef ENTABLE_PLANNER_SIGNATURE_H_
#define ENTABLE_PLANNER_SIGNATURE_H_

#include <string>
#include <string_view>
#include <vector>

#include "entable/value.h"

namespace entable::internal {

// One overload. The binder casts the arguments to exactly these types.
struct Signature {
  std::string_view name;
  std::vector<Type> parameters;
  Type result = Type::null;
  // Any number of further arguments may follow: for a scalar function of the last parameter's
  // type, and for an aggregate of any type (the key tuple of arg_min).
  bool variadic = false;
  bool is_aggregate = false;
  // Whether some input raises an error.
  bool can_fail = false;
  // Any NULL argument gives NULL.
  bool strict = true;
  // May give NULL although no argument is NULL, as integer division does.
  bool makes_nulls = false;
  // May give another value for the same arguments.
  bool is_volatile = false;
  // The host's own. An argument may then narrow to FLOAT, or from BIGINT to INT.
  bool is_host = false;
};

// Starts the name of a host's function that hides a built-in one from the user's calls. The planner
// itself goes on using, and recognising, the built-in one.
inline constexpr std::string_view kHidingPrefix = "host.";

// Owns the signatures, which outlive every plan.
class FunctionSignatures {
 public:
  virtual ~FunctionSignatures() = default;

  // The overloads of a lower-case name, narrowest types first; empty if there is no such function.
  virtual const std::vector<const Signature*>& Overloads(std::string_view name) const = 0;
  // nullptr if there is no such cast. Neither type is Type::null, and the two differ.
  virtual const Signature* Cast(Type from, Type to) const = 0;
  // Those that a user may call by name, sorted.
  virtual std::vector<std::string> Names() const = 0;
};

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_SIGNATURE_H_
