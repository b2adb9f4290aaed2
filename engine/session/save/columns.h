// Lists of numbers and columns of fields, as a saved world holds them: in runs of a fixed length,
// and within a run a byte plane at a time, which puts like bytes together for the compressor.
//
// The same values give the same bytes, whatever the page size and whatever lies under a NULL.
#ifndef ENTABLE_ENGINE_SESSION_SAVE_COLUMNS_H_
#define ENTABLE_ENGINE_SESSION_SAVE_COLUMNS_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/functional/function_ref.h"
#include "common/memory.h"
#include "common/vector.h"
#include "engine/session/save/blocks.h"
#include "storage/page/paged_array.h"
#include "storage/page/selection.h"
#include "storage/page/table.h"

namespace entable::internal {

// T is std::uint32_t, std::uint64_t or Entity.
template <typename T>
void WriteList(BlockWriter& out, const Array<T>& numbers);
template <typename T>
Array<T> ReadList(BlockReader& in);

// The slots of a table's rows, handed over a run at a time.
void WriteRowSlots(BlockWriter& out, const Table& table);
void ReadRowSlots(BlockReader& in, absl::FunctionRef<void(std::span<const std::uint32_t>)> take);

// The entries of a RemovalLog from `first` on, as two lists.
void WriteRemovals(BlockWriter& out, const PagedArray& removals, std::size_t first);

// The values are good for the call of `take`, and their long texts are stored ones.
void WriteFieldColumn(BlockWriter& out, const PagedArray& column, Selection rows);
void ReadFieldColumn(BlockReader& in, Type type, std::size_t rows,
                     absl::FunctionRef<void(Selection, const Vector&)> take);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_SAVE_COLUMNS_H_
