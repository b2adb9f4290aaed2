// The operators on the bits of integers, and the steps of hash.
#include <xxhash.h>

#include <array>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <string_view>

#include "common/strings.h"
#include "engine/functions/builtins.h"
#include "engine/functions/row_function.h"

namespace entable::internal {
namespace {

template <bool kLeft>
std::int64_t ShiftBits(std::int64_t bits, std::int64_t count) {
  if (count < 0 || count > 63)
    Fail(ErrorCode::out_of_range, Concat("cannot shift by ", count, " bits"), {}, "use 0 to 63");
  return kLeft ? bits << count : bits >> count;
}

template <typename T>
std::int64_t CountBits(T bits) {
  return std::popcount(static_cast<std::make_unsigned_t<T>>(bits));
}

// These numbers are part of what hash gives, and so are fixed for good.
enum class HashedKind : std::uint8_t { kNull, kInteger, kFloat, kBytes, kBool, kEntity, kPair };

std::int64_t HashOf(HashedKind kind, std::string_view bytes) {
  const auto seed = static_cast<std::uint64_t>(kind);
  return static_cast<std::int64_t>(XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed));
}

std::int64_t HashOf(HashedKind kind, std::uint64_t word) {
  static_assert(std::endian::native == std::endian::little);
  return HashOf(kind, {reinterpret_cast<const char*>(&word), sizeof word});
}

// Numbers that are equal hash alike, whatever their types.
template <typename T>
std::int64_t HashOf(const T& cell) {
  if constexpr (std::same_as<T, Text>) {
    return HashOf(HashedKind::kBytes, cell.view());
  } else if constexpr (std::same_as<T, Entity>) {
    return HashOf(HashedKind::kEntity, cell.bits());
  } else if constexpr (std::same_as<T, Bool>) {
    return HashOf(HashedKind::kBool, std::uint64_t{cell});
  } else if constexpr (std::integral<T>) {
    return HashOf(HashedKind::kInteger, static_cast<std::uint64_t>(std::int64_t{cell}));
  } else {
    constexpr std::uint64_t kNan = 0x7FF8'0000'0000'0000;
    const double number = cell;
    if (number >= -0x1p63 && number < 0x1p63 && number == std::trunc(number))
      return HashOf(static_cast<std::int64_t>(number));
    return HashOf(HashedKind::kFloat,
                  std::isnan(number) ? kNan : std::bit_cast<std::uint64_t>(number));
  }
}

void HashKernel(const KernelCall& call) {
  const Vector values = call.args[0];
  TextWorkMeter meter;
  VisitCell(values.type, [&]<typename T>(T) {
    ComputeWantedRows<std::int64_t>(call, [&](std::size_t row) {
      if (values.is_null(row)) return HashOf(HashedKind::kNull, std::string_view());
      meter.Spend(row_function::TextBytes(values.cells<T>()[row]));
      return HashOf(values.cells<T>()[row]);
    });
  });
}

// Folds the hashes of several values, from the left.
void MixKernel(const KernelCall& call) {
  ComputeWantedRows<std::int64_t>(call, [&](std::size_t row) {
    std::array<std::int64_t, 2> pair = {call.args[0].cells<std::int64_t>()[row]};
    for (const Vector& next : call.args.subspan(1)) {
      pair[1] = next.cells<std::int64_t>()[row];
      pair[0] =
          HashOf(HashedKind::kPair, {reinterpret_cast<const char*>(pair.data()), sizeof pair});
    }
    return pair[0];
  });
}

}  // namespace

void AddBitFunctions(FunctionRegistry& registry) {
  using Bits = std::int64_t;
  registry.Add(TotalFunction("&", [](Bits a, Bits b) { return a & b; }), "The bits of both.");
  registry.Add(TotalFunction("|", [](Bits a, Bits b) { return a | b; }), "The bits of either.");
  registry.Add(TotalFunction("xor", [](Bits a, Bits b) { return a ^ b; }), "The bits that differ.");
  registry.Add(TotalFunction("~", [](Bits a) { return ~a; }), "Each bit inverted.");
  registry.Add(FallibleFunction<ShiftBits<true>>("<<"), "Shifted left. Bits fall off the end.");
  registry.Add(FallibleFunction<ShiftBits<false>>(">>"), "Shifted right. The sign stays.");
  registry.Add(TotalFunction<CountBits<std::int32_t>>("bit_count"), "How many bits are set.");
  registry.Add(TotalFunction<CountBits<Bits>>("bit_count"), "");
  for (const Type type : kOverloadTypes) {
    ScalarFunction step{{"$hash", {type}, Type::int64}, HashKernel};
    step.strict = false;
    step.never_null = true;
    registry.Add(std::move(step), "");
  }
  registry.Add(ScalarFunction{{"$mix", {Type::int64}, Type::int64, /*variadic=*/true}, MixKernel},
               "");
}

}  // namespace entable::internal
