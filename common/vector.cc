#include "common/vector.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "common/cell_text.h"
#include "common/failure.h"
#include "common/limits.h"
#include "common/object.h"
#include "common/strings.h"

namespace entable::internal {
namespace {

constexpr std::array<Bool, kBatchRows> AllOnes() {
  std::array<Bool, kBatchRows> ones{};
  ones.fill(1);
  return ones;
}

alignas(kBlockAlignment) constexpr std::array<Bool, kBatchRows> kOneFlags = AllOnes();
alignas(kBlockAlignment) constexpr std::array<std::byte, kBatchRows * sizeof(Text)> kZeroCells{};

template <typename T>
void GatherCells(const T* __restrict source, std::span<const std::uint32_t> rows,
                 T* __restrict out) {
#pragma GCC unroll 4
  for (const std::uint32_t row : rows) *out++ = source[row];
}

void CheckRowLimit(std::size_t rows) {
  if (rows > kMaxRows) Fail(ErrorCode::limit, Concat("cannot hold more than ", kMaxRows, " rows"));
}

}  // namespace

Value Vector::ValueAt(std::size_t row) const {
  if (type == Type::null || is_null(row)) return {};
  return VisitCell(type, [&]<typename T>(T) -> Value {
    const T& cell = cells<T>()[row];
    if constexpr (std::same_as<T, Text>) {
      if (type == Type::blob) return BlobOf(cell.view());
      return type == Type::object ? ObjectOfCell(cell) : cell.view();
    } else if constexpr (std::same_as<T, Bool>) {
      return cell != 0;
    } else {
      return cell;
    }
  });
}

Vector NullVector(Type type) { return {kZeroCells.data(), kOneFlags.data(), type, true}; }

Vector BoolVector(bool value) {
  const void* cells = value ? static_cast<const void*>(kOneFlags.data()) : kZeroCells.data();
  return {cells, nullptr, Type::boolean, true};
}

void ColumnBuffer::Append(const Vector& source, std::size_t count) {
  if (count == 0) return;
  const std::size_t at = size_;
  Resize(at + count);
  std::memcpy(cells_.data() + at * cell_bytes_, source.data, count * cell_bytes_);
  if (source.nulls != nullptr) std::memcpy(nulls() + at, source.nulls, count);
  if (HasTextCells(type_)) OwnTextFrom(at);
}

void ColumnBuffer::Append(const Vector& source, std::span<const std::uint32_t> rows) {
  const std::size_t at = size_;
  GatherAt(at, source, rows);
  if (HasTextCells(type_)) OwnTextFrom(at);
}

void ColumnBuffer::Append(const Value& value) {
  if (value.is_null()) return AppendNulls(1);
  VisitCell(type_, [&]<typename T>(T cell) {
    if constexpr (std::same_as<T, Text>) {
      cell = type_ == Type::object ? arena_.Copy(CellOfObject(value))
                                   : arena_.Copy(internal::BytesOf(value));
    } else {
      cell = CellOf<T>(value);
    }
    Resize(size_ + 1);
    cells<T>()[size_ - 1] = cell;
  });
}

void ColumnBuffer::AppendNulls(std::size_t count) {
  if (count == 0) return;
  const std::size_t at = size_;
  Resize(at + count);
  std::memset(cells_.data() + at * cell_bytes_, 0, count * cell_bytes_);
  std::memset(nulls() + at, 1, count);
}

Vector ColumnBuffer::Gather(const Vector& source, std::span<const std::uint32_t> rows) {
  Clear();
  GatherAt(0, source, rows);
  Vector gathered = view();
  gathered.constant = source.constant;
  return gathered;
}

Vector ColumnBuffer::GatherOrNull(const Vector& source, std::span<const std::uint32_t> rows) {
  Reset(rows.size());
  Bool* flags = nulls();
  VisitCell(type_, [&]<typename T>(T zero) {
    T* out = cells<T>();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const bool missing = rows[i] == kNoRow;
      out[i] = missing ? zero : source.cells<T>()[rows[i]];
      flags[i] = missing || source.is_null(rows[i]) ? 1 : 0;
    }
  });
  return view();
}

Vector ColumnBuffer::Repeat(const Vector& source, std::size_t row, std::size_t count) {
  Reset(count);
  VisitCell(type_,
            [&]<typename T>(T) { std::fill_n(cells<T>(), count, T(source.cells<T>()[row])); });
  if (source.is_null(row)) nulls_.assign(count, 1);
  Vector repeated = view();
  repeated.constant = true;
  return repeated;
}

void ColumnBuffer::Scatter(const Vector& source, std::span<const std::uint32_t> rows) {
  VisitCell(type_, [&]<typename T>(T) {
    const T* __restrict values = source.cells<T>();
    T* __restrict out = cells<T>();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if constexpr (std::same_as<T, Text>) {
        out[rows[i]] = source.is_null(i) ? Text() : arena_.Copy(values[i]);
      } else {
        out[rows[i]] = values[i];
      }
    }
  });
  for (std::size_t i = 0; source.nulls != nullptr && i < rows.size(); ++i)
    nulls()[rows[i]] = source.nulls[i];
}

void ColumnBuffer::GatherAt(std::size_t at, const Vector& source,
                            std::span<const std::uint32_t> rows) {
  Resize(at + rows.size());
  VisitCell(type_, [&]<typename T>(T) { GatherCells(source.cells<T>(), rows, cells<T>() + at); });
  if (source.nulls != nullptr) GatherCells(source.nulls, rows, nulls() + at);
}

void ColumnBuffer::OwnTextFrom(std::size_t row) {
  for (Text* texts = cells<Text>(); row < size_; ++row) {
    if (texts[row].is_inline()) continue;
    texts[row] = !nulls_.empty() && nulls_[row] != 0 ? Text() : arena_.Copy(texts[row]);
  }
}

Rows::Rows(std::span<const Type> types) {
  columns.reserve(types.size());
  for (const Type type : types) columns.emplace_back(type);
}

void Rows::Clear() {
  size = 0;
  for (ColumnBuffer& column : columns) column.Clear();
}

void Rows::Append(const Batch& batch) {
  CheckRowLimit(size + batch.size);
  for (std::size_t i = 0; i < columns.size(); ++i) columns[i].Append(batch.columns[i], batch.size);
  size += batch.size;
}

void Rows::Append(const Batch& batch, std::span<const std::uint32_t> rows) {
  CheckRowLimit(size + rows.size());
  for (std::size_t i = 0; i < columns.size(); ++i) columns[i].Append(batch.columns[i], rows);
  size += rows.size();
}

void Rows::Append(const Rows& other) {
  CheckRowLimit(size + other.size);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    columns[i].Append(other.columns[i].view(), other.size);
  }
  size += other.size;
}

void Rows::AppendRow(std::span<const Value> values) {
  CheckRowLimit(size + 1);
  for (std::size_t i = 0; i < columns.size(); ++i) columns[i].Append(values[i]);
  ++size;
}

std::size_t Rows::bytes() const {
  std::size_t total = 0;
  for (const ColumnBuffer& column : columns) total += sizeof column + column.bytes();
  return total;
}

}  // namespace entable::internal
