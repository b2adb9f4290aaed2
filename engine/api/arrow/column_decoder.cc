#include "engine/api/arrow/column_decoder.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "absl/numeric/int128.h"
#include "absl/strings/str_split.h"
#include "common/cell_text.h"
#include "common/failure.h"
#include "common/strings.h"
#include "engine/api/arrow/owned.h"

namespace entable::internal {
namespace {

constexpr std::int64_t kNullPlace = -1;
constexpr std::string_view kArrowIntegers = "cCsSiIlL";

// Arrow only recommends that buffers be aligned.
template <typename T>
T LoadUnaligned(const void* buffer, std::int64_t index) {
  T value;
  std::memcpy(&value, static_cast<const char*>(buffer) + index * sizeof(T), sizeof(T));
  return value;
}

bool BitAt(const void* bits, std::int64_t index) {
  return (LoadUnaligned<std::uint8_t>(bits, index / 8) >> (index % 8) & 1) != 0;
}

struct HalfFloat {
  explicit operator float() const {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    float size = std::ldexp(static_cast<float>(exponent == 0 ? fraction : fraction + 1024),
                            std::max(exponent, 1) - 25);
    if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
    return bits >> 15 != 0 ? -size : size;
  }

  std::uint16_t bits;
};

// Calls `visit` with a zero of the type that one of kArrowIntegers stands for.
template <typename Visitor>
void VisitArrowInteger(char format, Visitor visit) {
  switch (format) {
    case 'c':
      return visit(std::int8_t{});
    case 'C':
      return visit(std::uint8_t{});
    case 's':
      return visit(std::int16_t{});
    case 'S':
      return visit(std::uint16_t{});
    case 'i':
      return visit(std::int32_t{});
    case 'I':
      return visit(std::uint32_t{});
    case 'l':
      return visit(std::int64_t{});
    default:
      return visit(std::uint64_t{});
  }
}

std::optional<Type> TypeOfArrowFormat(std::string_view format) {
  static constexpr auto kTypes = std::to_array<std::pair<std::string_view, Type>>({
      {"n", Type::null},    {"b", Type::boolean}, {"c", Type::int32},   {"C", Type::int32},
      {"s", Type::int32},   {"S", Type::int32},   {"i", Type::int32},   {"I", Type::int64},
      {"l", Type::int64},   {"L", Type::int64},   {"e", Type::float32}, {"f", Type::float32},
      {"g", Type::float64}, {"u", Type::text},    {"U", Type::text},    {"vu", Type::text},
      {"z", Type::blob},    {"Z", Type::blob},    {"vz", Type::blob},
  });
  for (const auto& [known, type] : kTypes) {
    if (known == format) return type;
  }
  return std::nullopt;
}

// "d:precision,scale[,bits]". Those of 256 bits are not read.
std::optional<ArrowDecimal> DecimalOfArrowFormat(std::string_view format) {
  if (!format.starts_with("d:")) return std::nullopt;
  const std::vector<std::string> parts = absl::StrSplit(std::string(format), ',');
  constexpr int kMostScale = 76;
  ArrowDecimal decimal;
  const bool is_read = parts.size() >= 2 && ParseCell(parts[1], decimal.scale) &&
                       (parts.size() == 2 || ParseCell(parts[2], decimal.bits)) &&
                       decimal.scale >= -kMostScale && decimal.scale <= kMostScale &&
                       (decimal.bits == 32 || decimal.bits == 64 || decimal.bits == 128);
  return is_read ? std::optional(decimal) : std::nullopt;
}

std::string_view DescribeArrowFormat(std::string_view format) {
  if (format.starts_with('t')) return "dates or times";
  if (format.starts_with('d')) return "decimals of more than 128 bits";
  if (format.starts_with("+r")) return "run-end encoded values";
  if (format.starts_with('+')) return "nested values";
  if (format.starts_with('w')) return "bytes of a fixed size";
  return "values";
}

bool HasEntityMark(const char* metadata) {
  if (metadata == nullptr) return false;
  const auto take_count = [&] {
    return std::max(0, LoadUnaligned<std::int32_t>(std::exchange(metadata, metadata + 4), 0));
  };
  const auto take_text = [&] {
    const auto size = static_cast<std::size_t>(take_count());
    return std::string_view(std::exchange(metadata, metadata + size), size);
  };
  for (int entries = take_count(); entries > 0; --entries) {
    const std::string_view key = take_text();
    if (take_text() == kArrowEntityMark && key == kArrowTypeKey) return true;
  }
  return false;
}

}  // namespace

ArrowColumnDecoder::ArrowColumnDecoder(const ArrowSchema& field)
    : name_(field.name == nullptr ? "" : field.name) {
  const ArrowSchema& values = field.dictionary == nullptr ? field : *field.dictionary;
  Require(field.format != nullptr && values.format != nullptr, "it has no format");
  decimal_ = DecimalOfArrowFormat(values.format);
  std::optional<Type> type = TypeOfArrowFormat(values.format);
  if (decimal_) type = decimal_->scale == 0 ? Type::int64 : Type::float64;
  if (!type || values.dictionary != nullptr) {
    Refuse(ErrorCode::unsupported,
           Concat("holds ", DescribeArrowFormat(values.format), " (format ",
                  Quote(Abbreviate(values.format), '"'), "), for which there is no SQL type"),
           "cast it to an integer, a float, a boolean or a string, or leave it out");
  }
  type_ = *type;
  value_format_ = values.format[0];
  if (field.dictionary != nullptr) {
    index_format_ = field.format[0];
    Require(kArrowIntegers.find(index_format_) != std::string_view::npos,
            "its dictionary indexes are not integers");
  }
  if (HasEntityMark(field.metadata)) Expect(Type::entity);
}

void ArrowColumnDecoder::Expect(Type type) {
  if (type == Type::entity && (value_format_ == 'L' || value_format_ == 'l')) type_ = type;
  if (type == Type::int32 && type_ == Type::int64 && !decimal_) type_ = type;
}

void ArrowColumnDecoder::Append(const ArrowArray& array, std::int64_t first, std::size_t count,
                                ColumnBuffer& out) const {
  if (type_ == Type::null) return out.AppendNulls(count);
  Array<std::int64_t> places(count);
  std::iota(places.begin(), places.end(), first);
  Locate(array, places);
  const ArrowArray* values = &array;
  if (index_format_ != 0) {
    values = array.dictionary;
    Require(values != nullptr, "its dictionary is missing");
    FollowIndexes(array, places);
    Locate(*values, places);
  }
  const auto nulls = static_cast<std::size_t>(std::ranges::count(places, kNullPlace));
  if (nulls == count) return out.AppendNulls(count);
  const std::size_t at = out.size();
  out.Resize(at + count);
  if (nulls > 0) {
    std::ranges::transform(places, out.nulls() + at, [](std::int64_t place) { return place < 0; });
  }
  CopyValues(*values, places, at, out);
}

void ArrowColumnDecoder::Refuse(ErrorCode code, std::string_view problem, std::string hint) const {
  Fail(code, Concat("the Arrow column ", Quote(Abbreviate(name_), '"'), ' ', problem), {},
       std::move(hint));
}

void ArrowColumnDecoder::Require(bool condition, std::string_view fault) const {
  if (!condition) Refuse(ErrorCode::invalid_argument, Concat("is malformed: ", fault));
}

const void* ArrowColumnDecoder::Buffer(const ArrowArray& array, std::int64_t index) const {
  Require(index < array.n_buffers && array.buffers[index] != nullptr, "a buffer is missing");
  return array.buffers[index];
}

// Turns row numbers into places.
void ArrowColumnDecoder::Locate(const ArrowArray& array, Places rows) const {
  Require(array.n_buffers >= 2 && array.buffers != nullptr, "a buffer is missing");
  Require(array.offset >= 0 && array.length >= 0 &&
              array.offset <= std::numeric_limits<std::int64_t>::max() - array.length,
          "its offset or length is out of range");
  Require(std::ranges::max(rows) < array.length, "a row or an index is past its end");
  const void* validity = array.null_count == 0 ? nullptr : array.buffers[0];
  for (std::int64_t& row : rows) {
    if (row < 0) continue;
    row += array.offset;
    if (validity != nullptr && !BitAt(validity, row)) row = kNullPlace;
  }
}

// Turns places among the indexes into row numbers of the dictionary.
void ArrowColumnDecoder::FollowIndexes(const ArrowArray& indexes, Places places) const {
  VisitArrowInteger(index_format_, [&]<typename Index>(Index) {
    for (std::int64_t& place : places) {
      if (place < 0) continue;
      place = static_cast<std::int64_t>(+LoadUnaligned<Index>(Buffer(indexes, 1), place));
      Require(place >= 0, "a dictionary index is negative");
    }
  });
}

template <typename Stored, typename Cell>
void ArrowColumnDecoder::CopyNumbers(const ArrowArray& array, Places places, Cell* cells) const {
  const void* buffer = Buffer(array, 1);
  for (const std::int64_t place : places) {
    const Stored number = place < 0 ? Stored{} : LoadUnaligned<Stored>(buffer, place);
    if constexpr (std::integral<Stored>) {
      if (!std::in_range<Cell>(number)) {
        Refuse(ErrorCode::out_of_range,
               Concat("holds ", number, ", which is out of range for ", to_string(type_)));
      }
    }
    *cells++ = static_cast<Cell>(number);  // NOLINT(bugprone-signed-char-misuse): int8 is a number
  }
}

template <typename Offset>
std::string_view ArrowColumnDecoder::TextAt(const ArrowArray& array, std::int64_t place) const {
  const auto begin = LoadUnaligned<Offset>(Buffer(array, 1), place);
  const auto end = LoadUnaligned<Offset>(Buffer(array, 1), place + 1);
  Require(0 <= begin && begin <= end, "its text offsets are out of order");
  if (begin == end) return {};
  return {static_cast<const char*>(Buffer(array, 2)) + begin,
          static_cast<std::size_t>(end - begin)};
}

// A view is four words: a size, and then either the text or a prefix, a buffer and an offset. The
// array's last buffer holds the sizes of those from the third on.
std::string_view ArrowColumnDecoder::ViewAt(const ArrowArray& array, std::int64_t place) const {
  const char* view = static_cast<const char*>(Buffer(array, 1)) + place * 16;
  const auto [size, prefix, buffer, offset] = LoadUnaligned<std::array<std::int32_t, 4>>(view, 0);
  Require(size >= 0, "a text has a negative size");
  if (size <= 12) return {view + 4, static_cast<std::size_t>(size)};
  Require(buffer >= 0 && buffer < array.n_buffers - 3, "a text is in no buffer");
  const auto available = LoadUnaligned<std::int64_t>(Buffer(array, array.n_buffers - 1), buffer);
  Require(offset >= 0 && std::int64_t{offset} + size <= available, "a text is outside its buffer");
  return {static_cast<const char*>(Buffer(array, 2 + buffer)) + offset,
          static_cast<std::size_t>(size)};
}

void ArrowColumnDecoder::CopyTexts(const ArrowArray& array, Places places, std::size_t at,
                                   ColumnBuffer& out) const {
  for (const std::int64_t place : places) {
    const std::string_view text =
        place < 0                                      ? std::string_view()
        : value_format_ == 'u' || value_format_ == 'z' ? TextAt<std::int32_t>(array, place)
        : value_format_ == 'U' || value_format_ == 'Z' ? TextAt<std::int64_t>(array, place)
                                                       : ViewAt(array, place);
    if (type_ == Type::text && FindInvalidUtf8(text) != std::string_view::npos) {
      Refuse(ErrorCode::invalid_argument, Concat("is not valid UTF-8 in row ", at + 1));
    }
    out.cells<Text>()[at++] = out.arena().Copy(text);
  }
}

void ArrowColumnDecoder::CopyDecimals(const ArrowArray& array, Places places, std::size_t at,
                                      ColumnBuffer& out, ArrowDecimal decimal) const {
  const void* buffer = Buffer(array, 1);
  double power = 1;
  for (int digit = 0; digit < std::abs(decimal.scale); ++digit) power *= 10;
  for (const std::int64_t place : places) {
    const absl::int128 digits = place < 0            ? 0
                                : decimal.bits == 32 ? LoadUnaligned<std::int32_t>(buffer, place)
                                : decimal.bits == 64 ? LoadUnaligned<std::int64_t>(buffer, place)
                                                     : LoadUnaligned<absl::int128>(buffer, place);
    const auto number = static_cast<double>(digits);
    if (type_ == Type::float64) {
      out.cells<double>()[at++] = decimal.scale > 0 ? number / power : number * power;
    } else if (digits == static_cast<std::int64_t>(digits)) {
      out.cells<std::int64_t>()[at++] = static_cast<std::int64_t>(digits);
    } else {
      Refuse(ErrorCode::out_of_range,
             Concat("holds about ", DescribeValue(number), ", which is out of range for BIGINT"));
    }
  }
}

void ArrowColumnDecoder::CopyValues(const ArrowArray& array, Places places, std::size_t at,
                                    ColumnBuffer& out) const {
  if (decimal_) return CopyDecimals(array, places, at, out, *decimal_);
  if (HoldsBytes(type_)) return CopyTexts(array, places, at, out);
  if (type_ == Type::entity) return CopyNumbers<Entity>(array, places, out.cells<Entity>() + at);
  if (value_format_ == 'e') return CopyNumbers<HalfFloat>(array, places, out.cells<float>() + at);
  if (value_format_ == 'f') return CopyNumbers<float>(array, places, out.cells<float>() + at);
  if (value_format_ == 'g') return CopyNumbers<double>(array, places, out.cells<double>() + at);
  if (value_format_ == 'b') {
    const void* bits = Buffer(array, 1);
    std::ranges::transform(places, out.cells<Bool>() + at,
                           [&](std::int64_t place) { return place >= 0 && BitAt(bits, place); });
    return;
  }
  VisitArrowInteger(value_format_, [&]<typename Stored>(Stored) {
    if (type_ == Type::int64)
      return CopyNumbers<Stored>(array, places, out.cells<std::int64_t>() + at);
    CopyNumbers<Stored>(array, places, out.cells<std::int32_t>() + at);
  });
}

}  // namespace entable::internal
