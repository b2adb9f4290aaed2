// Values of one type side by side: borrowed as a Vector, or owned as a ColumnBuffer.
//
// The cell of a NULL holds any valid value of its type, so a kernel may compute on it blindly as
// long as it does not fail there.
#ifndef ENTABLE_COMMON_VECTOR_H_
#define ENTABLE_COMMON_VECTOR_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "common/cell.h"
#include "common/memory.h"
#include "common/text.h"
#include "entable/value.h"

namespace entable::internal {

// Its length is known from the context.
struct Vector {
  const void* data = nullptr;
  // 1 for each NULL; nullptr if there is none.
  const Bool* nulls = nullptr;
  Type type = Type::null;
  // Every row holds the same value. All the cells are there, but a kernel may read the first only.
  bool constant = false;

  template <typename T>
  const T* cells() const {
    return static_cast<const T*>(data);
  }
  bool is_null(std::size_t row) const { return nulls != nullptr && nulls[row] != 0; }
  Vector From(std::size_t row) const {
    return {static_cast<const std::byte*>(data) + row * CellBytes(type),
            nulls == nullptr ? nullptr : nulls + row, type, constant};
  }
  Value ValueAt(std::size_t row) const;
};

// `value` is of a fixed-width type that converts to T.
template <typename T>
T CellOf(const Value& value) {
  if constexpr (std::same_as<T, Bool>) {
    return value.as<bool>() ? 1 : 0;
  } else {
    return value.as<T>();
  }
}

// kBatchRows NULLs of `type`, and as many of one BOOL, in static memory.
Vector NullVector(Type type);
Vector BoolVector(bool value);

// `flags` may be nullptr, for none.
inline void CopyNulls(const Bool* flags, std::size_t count, Bool* out) {
  flags != nullptr ? std::copy_n(flags, count, out) : std::fill_n(out, count, 0);
}

// As a row number to gather from: gives NULL.
inline constexpr std::uint32_t kNoRow = 0xFFFF'FFFF;

// Growing it invalidates its views. Append copies the bytes of long texts and holds objects; the
// other ways to fill it borrow them, unless the caller puts them in arena().
class ColumnBuffer {
 public:
  ColumnBuffer() = default;
  explicit ColumnBuffer(Type type) : type_(type), cell_bytes_(CellBytes(type)) {}
  ColumnBuffer(ColumnBuffer&&) = default;
  ColumnBuffer& operator=(ColumnBuffer&&) = default;

  Type type() const { return type_; }
  std::size_t size() const { return size_; }
  std::size_t bytes() const { return cells_.bytes() + nulls_.bytes() + arena_.bytes(); }
  Vector view() const { return {cells_.data(), nulls_.empty() ? nullptr : nulls_.data(), type_}; }

  // Keeps the memory.
  void Clear() {
    size_ = 0;
    cells_.clear();
    nulls_.clear();
    if (HasTextCells(type_)) arena_.Clear();
  }
  // New cells are uninitialised and not NULL.
  void Resize(std::size_t size) {
    cells_.resize(BytesOf(size));
    if (!nulls_.empty()) nulls_.resize(size, 0);
    size_ = size;
  }
  void Reset(std::size_t size) {
    Clear();
    Resize(size);
  }
  // After this, nothing up to `size` rows allocates but the bytes of long texts.
  void Reserve(std::size_t size) {
    cells_.reserve(BytesOf(size));
    nulls_.reserve(size);
  }

  void* data() { return cells_.data(); }
  template <typename T>
  T* cells() {
    return static_cast<T*>(data());
  }
  // The flags, all 0 if there was no NULL so far.
  Bool* nulls() {
    if (nulls_.empty()) nulls_.resize(size_, 0);
    return nulls_.data();
  }
  TextArena& arena() { return arena_; }

  void Append(const Vector& source, std::size_t count);
  void AppendOne(Vector source) {
    if (HasTextCells(type_) || source.is_null(0)) return Append(Vector(source), 1);
    Resize(size_ + 1);
    std::byte* cell = cells_.end() - cell_bytes_;
    if (cell_bytes_ == sizeof(std::uint32_t)) {
      std::memcpy(cell, source.data, sizeof(std::uint32_t));
    } else if (cell_bytes_ == sizeof(std::uint64_t)) {
      std::memcpy(cell, source.data, sizeof(std::uint64_t));
    } else {
      *cell = *source.cells<std::byte>();
    }
  }
  void Append(const Vector& source, std::span<const std::uint32_t> rows);
  // `value` is NULL or of this type.
  void Append(const Value& value);
  void AppendNulls(std::size_t count);

  // Row rows[i] takes source[i], as Append would give it.
  void Scatter(const Vector& source, std::span<const std::uint32_t> rows);

  // These replace the contents, and return the view of them.
  Vector Gather(const Vector& source, std::span<const std::uint32_t> rows);
  // Like Gather, where a row may be kNoRow.
  Vector GatherOrNull(const Vector& source, std::span<const std::uint32_t> rows);
  Vector Repeat(const Vector& source, std::size_t row, std::size_t count);

 private:
  // More than can be allocated, if it is more than size_t holds.
  std::size_t BytesOf(std::size_t rows) const {
    return static_cast<std::size_t>(
        std::min<std::uint64_t>(std::uint64_t{rows} * cell_bytes_, SIZE_MAX));
  }
  void GatherAt(std::size_t at, const Vector& source, std::span<const std::uint32_t> rows);
  void OwnTextFrom(std::size_t row);

  Type type_ = Type::null;
  std::size_t cell_bytes_ = 1;
  std::size_t size_ = 0;
  Array<std::byte> cells_;
  Array<Bool> nulls_;  // empty, or one flag a row
  TextArena arena_;
};

// Up to kBatchRows rows, borrowed until the call that was handed them returns.
struct Batch {
  std::size_t size = 0;
  std::span<const Vector> columns;
};

// Any number of rows, owned.
struct Rows {
  Rows() = default;
  explicit Rows(std::span<const Type> types);

  void Clear();
  // These fail past kMaxRows.
  void Append(const Batch& batch);
  void Append(const Batch& batch, std::span<const std::uint32_t> rows);
  void Append(const Rows& other);
  void AppendRow(std::span<const Value> values);
  std::size_t bytes() const;

  std::size_t size = 0;
  std::vector<ColumnBuffer> columns;
};

}  // namespace entable::internal

#endif  // ENTABLE_COMMON_VECTOR_H_
