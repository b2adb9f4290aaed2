// The name and the labels of an enum, packed into bytes that a plan can hold as a constant.
//
// It is a count, then the codes in the order of their labels, then where each text ends, all as 32
// bits; then the texts, of which the name is the last. Finding a label is a binary search.
#ifndef ENTABLE_COMMON_LABEL_TABLE_H_
#define ENTABLE_COMMON_LABEL_TABLE_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "common/failure.h"

namespace entable::internal {

class LabelTable {
 public:
  static std::string Pack(std::string_view name, std::span<const std::string> labels);

  // Borrows what Pack gave.
  explicit LabelTable(std::string_view packed) : packed_(packed), size_(Word(0)) {}

  std::uint32_t size() const { return size_; }
  std::string_view name() const { return (*this)[size_]; }
  std::string_view operator[](std::uint32_t code) const;
  std::optional<std::int32_t> Find(std::string_view label) const;
  // Fails with a list of the labels.
  std::int32_t Require(std::string_view label, Span span = {}) const;

 private:
  std::uint32_t Word(std::size_t position) const;

  std::string_view packed_;
  std::uint32_t size_;
};

}  // namespace entable::internal

#endif  // ENTABLE_COMMON_LABEL_TABLE_H_
