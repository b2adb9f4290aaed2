// Copies one Arrow column into cells, in time linear in its rows, whatever the size of a
// dictionary. Checks what the C interface lets a consumer check; the sizes of buffers it must
// trust.
#ifndef ENTABLE_ENGINE_API_ARROW_COLUMN_DECODER_H_
#define ENTABLE_ENGINE_API_ARROW_COLUMN_DECODER_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "common/vector.h"
#include "entable/arrow_abi.h"
#include "entable/error.h"

namespace entable::internal {

// An integer of so many bits, which counts tens to the power of -scale.
struct ArrowDecimal {
  std::int32_t scale = 0;
  std::int32_t bits = 128;
};

class ArrowColumnDecoder {
 public:
  // Fails if no SQL type holds the field's values.
  explicit ArrowColumnDecoder(const ArrowSchema& field);

  const std::string& name() const { return name_; }
  Type type() const { return type_; }
  // For a column that will fill a field of `type`. An ENTITY takes 64-bit integers even without the
  // mark, which most libraries drop, and an INT narrows here, where an error can name the column.
  void Expect(Type type);

  // Appends `count` rows, at most kBatchRows, starting at `first`.
  void Append(const ArrowArray& array, std::int64_t first, std::size_t count,
              ColumnBuffer& out) const;

 private:
  // Places in an array's buffers, its offset included. A negative one stands for NULL.
  using Places = std::span<std::int64_t>;

  [[noreturn]] void Refuse(ErrorCode code, std::string_view problem, std::string hint = {}) const;
  void Require(bool condition, std::string_view fault) const;
  const void* Buffer(const ArrowArray& array, std::int64_t index) const;

  void Locate(const ArrowArray& array, Places rows) const;
  void FollowIndexes(const ArrowArray& indexes, Places places) const;
  template <typename Stored, typename Cell>
  void CopyNumbers(const ArrowArray& array, Places places, Cell* cells) const;
  template <typename Offset>
  std::string_view TextAt(const ArrowArray& array, std::int64_t place) const;
  std::string_view ViewAt(const ArrowArray& array, std::int64_t place) const;
  void CopyTexts(const ArrowArray& array, Places places, std::size_t at, ColumnBuffer& out) const;
  void CopyDecimals(const ArrowArray& array, Places places, std::size_t at, ColumnBuffer& out,
                    ArrowDecimal decimal) const;
  void CopyValues(const ArrowArray& array, Places places, std::size_t at, ColumnBuffer& out) const;

  std::string name_;
  // The first letters of Arrow's format strings. Without a dictionary the indexes have none.
  char value_format_ = 0;
  char index_format_ = 0;
  std::optional<ArrowDecimal> decimal_;
  Type type_ = Type::null;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_API_ARROW_COLUMN_DECODER_H_
