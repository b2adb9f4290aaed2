#include <utility>

#include "entable/error.h"

namespace entable::detail {

HeldError::HeldError(Error&& error) noexcept : error(std::move(error)) {}
HeldError::HeldError(const Error& error) : error(error) {}  // NOLINT(*-pass-by-value): out of line
HeldError::HeldError(const HeldError& other) = default;
HeldError::HeldError(HeldError&& other) noexcept = default;
HeldError& HeldError::operator=(const HeldError& other) = default;
HeldError& HeldError::operator=(HeldError&& other) noexcept = default;
HeldError::~HeldError() = default;

void HeldError::Throw() const { throw Exception(error); }

}  // namespace entable::detail
