#include "engine/session/save/columns.h"

#include <algorithm>
#include <bit>
#include <concepts>
#include <numeric>

#include "storage/page/stored_text.h"
#include "storage/write/state_builder.h"

namespace entable::internal {
namespace {

constexpr std::size_t kRunLength = std::size_t{1} << 16;
// A shorter plane would not pay for the header of a block.
constexpr std::size_t kPlaneWorthBlock = 2048;

template <typename Visit>
void ForEachRun(std::size_t total, const Visit& visit) {
  for (std::size_t first = 0; first < total; first += kRunLength) {
    visit(Selection::Run(first, std::min(kRunLength, total - first)));
  }
}

// Where a number of `width` bytes keeps the byte of a plane.
constexpr std::size_t ByteOfPlane(std::size_t plane, std::size_t width) {
  return std::endian::native == std::endian::little ? plane : width - 1 - plane;
}

template <std::size_t Width>
void SplitPlanes(const char* __restrict numbers, std::size_t count, char* __restrict planes) {
  for (std::size_t i = 0; i < count; ++i) {
#pragma GCC unroll 8
    for (std::size_t plane = 0; plane < Width; ++plane) {
      planes[plane * count + i] = numbers[i * Width + ByteOfPlane(plane, Width)];
    }
  }
}

template <std::size_t Width>
void JoinPlanes(const char* __restrict planes, std::size_t count, char* __restrict numbers) {
  for (std::size_t i = 0; i < count; ++i) {
#pragma GCC unroll 8
    for (std::size_t plane = 0; plane < Width; ++plane) {
      numbers[i * Width + ByteOfPlane(plane, Width)] = planes[plane * count + i];
    }
  }
}

template <typename T>
void WriteRun(BlockWriter& out, const T* numbers, std::size_t count) {
  Array<char> planes(count * sizeof(T));
  SplitPlanes<sizeof(T)>(reinterpret_cast<const char*>(numbers), count, planes.data());
  const bool apart = count >= kPlaneWorthBlock;
  if (apart) out.EndBlock();
  for (std::size_t plane = 0; plane < sizeof(T); ++plane) {
    out.Write({planes.data() + plane * count, count});
    if (apart) out.EndBlock();
  }
}

template <typename T>
Array<T> ReadRun(BlockReader& in, std::size_t count) {
  Array<char> planes(count * sizeof(T));
  in.Read(planes);
  Array<T> numbers(count);
  JoinPlanes<sizeof(T)>(planes.data(), count, reinterpret_cast<char*>(numbers.data()));
  return numbers;
}

void RequireFlags(const Array<Bool>& flags) {
  Bool all = 0;
  for (const Bool flag : flags) all |= flag;
  RequireSound(all <= 1, "a BOOL or a NULL flag is neither 0 nor 1");
}

void WriteNullFlags(BlockWriter& out, const PagedArray& column, Selection rows) {
  const bool any = column.AnyNull(rows);
  out.WriteFlag(any);
  if (!any) return;
  Array<Bool> flags(rows.count);
  for (std::size_t i = 0; i < rows.count; ++i)
    flags[i] = static_cast<Bool>(column.is_null(rows[i]));
  WriteRun(out, flags.data(), flags.size());
}

// Empty if there is no NULL.
Array<Bool> ReadNullFlags(BlockReader& in, std::size_t count) {
  if (!in.ReadFlag()) return {};
  Array<Bool> flags = ReadRun<Bool>(in, count);
  RequireFlags(flags);
  return flags;
}

// Objects are saved as NULLs.
void WriteObjectRun(BlockWriter& out, std::size_t count) {
  Array<Bool> flags;
  flags.assign(count, 1);
  out.WriteFlag(true);
  WriteRun(out, flags.data(), count);
}

Vector ObjectRunOf(const Array<Bool>& nulls) {
  RequireSound(!nulls.empty() && std::ranges::find(nulls, 0) == nulls.end(),
               "an OBJECT is not NULL");
  return NullVector(Type::object);
}

template <typename T>
void WriteCellRun(BlockWriter& out, const PagedArray& column, Selection rows) {
  const auto cells = column.cells<T>();
  Array<T> values(rows.count);
  for (std::size_t i = 0; i < rows.count; ++i) values[i] = cells[rows[i]];
  if (column.may_have_nulls()) {
    for (std::size_t i = 0; i < rows.count; ++i) {
      if (column.is_null(rows[i])) values[i] = T{};
    }
  }
  if constexpr (std::same_as<T, Text>) {
    Array<std::uint32_t> sizes(rows.count);
    std::ranges::transform(values, sizes.begin(), &Text::size);
    WriteRun(out, sizes.data(), sizes.size());
    const auto write = column.type() == Type::blob ? &BlockWriter::Write : &BlockWriter::WriteUtf8;
    for (const Text& text : values) (out.*write)(text.view());
  } else {
    WriteRun(out, values.data(), values.size());
  }
}

// Gives something whose data() are the cells.
template <typename T>
auto ReadCellRun(BlockReader& in, [[maybe_unused]] Type type, std::size_t count) {
  if constexpr (std::same_as<T, Text>) {
    StoredTexts texts;
    for (const std::uint32_t size : ReadRun<std::uint32_t>(in, count)) {
      texts.AppendCopy(Text(type == Type::blob ? in.ReadBytes(size) : in.ReadUtf8(size)));
    }
    return texts;
  } else {
    Array<T> values = ReadRun<T>(in, count);
    if constexpr (std::same_as<T, Bool>) RequireFlags(values);
    return values;
  }
}

}  // namespace

template <typename T>
void WriteList(BlockWriter& out, const Array<T>& numbers) {
  out.WriteU32(numbers.size());
  ForEachRun(numbers.size(),
             [&](Selection run) { WriteRun(out, numbers.data() + run.first, run.count); });
}

template <typename T>
Array<T> ReadList(BlockReader& in) {
  Array<T> numbers;
  ForEachRun(in.ReadU32(), [&](Selection run) { numbers.append(ReadRun<T>(in, run.count)); });
  return numbers;
}

template void WriteList(BlockWriter&, const Array<std::uint32_t>&);
template void WriteList(BlockWriter&, const Array<std::uint64_t>&);
template void WriteList(BlockWriter&, const Array<Entity>&);
template Array<std::uint32_t> ReadList(BlockReader&);
template Array<std::uint64_t> ReadList(BlockReader&);
template Array<Entity> ReadList(BlockReader&);

void WriteRowSlots(BlockWriter& out, const Table& table) {
  Array<std::uint32_t> steps(table.size());
  std::uint32_t previous = 0;
  for (std::size_t row = 0; row < table.size(); ++row) {
    steps[row] = table.IdAt(row).slot() - previous;
    previous += steps[row];
  }
  WriteList(out, steps);
}

void ReadRowSlots(BlockReader& in, absl::FunctionRef<void(std::span<const std::uint32_t>)> take) {
  std::uint32_t previous = 0;
  ForEachRun(in.ReadU32(), [&](Selection run) {
    Array<std::uint32_t> slots = ReadRun<std::uint32_t>(in, run.count);
    slots[0] += previous;
    std::partial_sum(slots.begin(), slots.end(), slots.begin());
    previous = slots.back();
    take(slots);
  });
}

void WriteRemovals(BlockWriter& out, const PagedArray& removals, std::size_t first) {
  Array<Entity> ids;
  Array<std::uint64_t> times;
  for (std::size_t i = first; i < removals.size(); ++i) {
    ids.push_back(removals.cells<RemovalLog::Entry>()[i].id);
    times.push_back(removals.cells<RemovalLog::Entry>()[i].time);
  }
  WriteList(out, ids);
  WriteList(out, times);
}

void WriteFieldColumn(BlockWriter& out, const PagedArray& column, Selection all) {
  ForEachRun(all.count, [&](Selection run) {
    const Selection rows = all.Part(run);
    if (column.type() == Type::object) return WriteObjectRun(out, rows.count);
    WriteNullFlags(out, column, rows);
    VisitCell(column.type(), [&]<typename T>(T) { WriteCellRun<T>(out, column, rows); });
  });
}

void ReadFieldColumn(BlockReader& in, Type type, std::size_t rows,
                     absl::FunctionRef<void(Selection, const Vector&)> take) {
  ForEachRun(rows, [&](Selection run) {
    const Array<Bool> nulls = ReadNullFlags(in, run.count);
    if (type == Type::object) return take(run, ObjectRunOf(nulls));
    VisitCell(type, [&]<typename T>(T) {
      const auto cells = ReadCellRun<T>(in, type, run.count);
      take(run, {cells.data(), nulls.data(), type});
    });
  });
}

}  // namespace entable::internal
