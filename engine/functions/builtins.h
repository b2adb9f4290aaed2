// The topics of built-in functions. Each has a file of its own.
#ifndef ENTABLE_ENGINE_FUNCTIONS_BUILTINS_H_
#define ENTABLE_ENGINE_FUNCTIONS_BUILTINS_H_

#include <array>

#include "common/cell.h"
#include "engine/functions/registry.h"
#include "entable/value.h"

namespace entable::internal {

void AddArithmetic(FunctionRegistry& registry);
void AddComparisons(FunctionRegistry& registry);
void AddCasts(FunctionRegistry& registry);
void AddMixedComparisons(FunctionRegistry& registry);
void AddRandomDraws(FunctionRegistry& registry);
void AddJsonFunctions(FunctionRegistry& registry);
void AddMathematics(FunctionRegistry& registry);
void AddTextFunctions(FunctionRegistry& registry);
void AddLike(FunctionRegistry& registry);
void AddFoldingAggregates(FunctionRegistry& registry);
void AddPickingAggregates(FunctionRegistry& registry);
void AddOrderStatistics(FunctionRegistry& registry);
void AddStringAggregate(FunctionRegistry& registry);
void AddBitFunctions(FunctionRegistry& registry);
void AddEnumFunctions(FunctionRegistry& registry);
// After those whose TEXT overloads it borrows.
void AddBlobFunctions(FunctionRegistry& registry);
// After all other casts.
void AddTryCasts(FunctionRegistry& registry);

// The types that a function "of any type" has overloads for.
inline constexpr std::array kOverloadTypes = {Type::boolean, Type::int32,   Type::int64,
                                              Type::float32, Type::float64, Type::text,
                                              Type::entity};
// And one that only passes its argument on, or counts it.
inline constexpr std::array kCarriedTypes = {Type::boolean, Type::int32,   Type::int64,
                                             Type::float32, Type::float64, Type::text,
                                             Type::entity,  Type::object};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FUNCTIONS_BUILTINS_H_
