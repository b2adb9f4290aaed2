// A result as an Arrow stream of one batch. A consumer may move a column out of its batch, so each
// column holds the result for itself.
#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>
#include <new>
#include <string>
#include <utility>
#include <vector>

#include "common/strings.h"
#include "engine/api/arrow/owned.h"
#include "engine/api/guard.h"
#include "engine/exec/cache/result_data.h"
#include "entable/arrow.h"

namespace entable {
namespace internal {
namespace {

const char* ArrowFormatOf(Type type) {
  switch (type) {
    case Type::null:
      return "n";
    case Type::boolean:
      return "b";
    case Type::int32:
      return "i";
    case Type::int64:
      return "l";
    case Type::float32:
      return "f";
    case Type::float64:
      return "g";
    case Type::text:
      return "U";
    case Type::blob:
      return "Z";
    case Type::entity:
      return "L";
    case Type::object:
      break;
  }
  return nullptr;
}

template <typename Struct>
struct ExportedChildren {
  explicit ExportedChildren(std::size_t count) : owned(count) {
    for (ArrowOwned<Struct>& child : owned) pointers.push_back(child.get());
  }

  std::vector<ArrowOwned<Struct>> owned;
  std::vector<Struct*> pointers;
};

// Makes `out` the owner of `data`.
template <typename Struct, typename Data>
void HandOver(std::unique_ptr<Data> data, Struct& out) {
  out.private_data = data.release();
  out.release = [](Struct* self) {
    delete static_cast<Data*>(self->private_data);
    self->release = nullptr;
  };
}

std::string EntityMetadata() {
  std::string bytes;
  const auto append_count = [&](std::size_t count) {
    const auto word = static_cast<std::int32_t>(count);
    bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
  };
  append_count(1);
  for (const std::string_view text : {kArrowTypeKey, kArrowEntityMark}) {
    append_count(text.size());
    bytes += text;
  }
  return bytes;
}

void ExportField(const Column& column, ArrowSchema& out) {
  struct Texts {
    std::string name;
    std::string metadata;
  };
  const bool is_entity = column.type == Type::entity;
  auto texts = std::make_unique<Texts>(Texts{column.name, is_entity ? EntityMetadata() : ""});
  out = {.format = ArrowFormatOf(column.type),
         .name = texts->name.c_str(),
         .metadata = is_entity ? texts->metadata.data() : nullptr,
         .flags = ARROW_FLAG_NULLABLE};
  HandOver(std::move(texts), out);
}

void ExportSchema(const std::vector<Column>& columns, ArrowSchema& out) {
  auto fields = std::make_unique<ExportedChildren<ArrowSchema>>(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) ExportField(columns[i], *fields->owned[i]);
  out = {.format = "+s",
         .name = "",
         .n_children = std::ssize(columns),
         .children = fields->pointers.data()};
  HandOver(std::move(fields), out);
}

// One bit for each flag, the first in the lowest bit, set where the flag equals `wanted`.
Array<std::uint8_t> PackFlags(const Bool* flags, std::size_t count, bool wanted) {
  Array<std::uint8_t> bits((count + 7) / 8);
  for (std::size_t byte = 0; byte < bits.size(); ++byte) {
    const std::size_t width = std::min<std::size_t>(8, count - byte * 8);
    unsigned packed = 0;
    for (std::size_t bit = 0; bit < width; ++bit) packed |= flags[byte * 8 + bit] << bit;
    bits[byte] = static_cast<std::uint8_t>(wanted ? packed : ~packed);
  }
  return bits;
}

struct ExportedColumn {
  void PackTexts(const Vector& texts, std::size_t count) {
    offsets.resize(count + 1);
    offsets[0] = 0;
    for (std::size_t row = 0; row < count; ++row) {
      const std::size_t size = texts.is_null(row) ? 0 : texts.cells<Text>()[row].size();
      offsets[row + 1] = offsets[row] + size;
    }
    bytes.resize(offsets[count] + 1);  // never a null pointer
    for (std::size_t row = 0; row < count; ++row) {
      std::memcpy(bytes.data() + offsets[row], texts.cells<Text>()[row].data(),
                  offsets[row + 1] - offsets[row]);
    }
  }

  QueryResult result;
  Array<std::uint8_t> validity;
  Array<std::uint64_t> offsets;
  Array<std::uint8_t> bytes;
  std::vector<const void*> buffers;
};

void ExportColumn(const QueryResult& result, const Vector& cells, ArrowArray& out) {
  const std::size_t count = result.row_count();
  auto column = std::make_unique<ExportedColumn>();
  column->result = result;
  std::int64_t nulls = cells.nulls == nullptr ? 0 : std::count(cells.nulls, cells.nulls + count, 1);
  if (nulls > 0) column->validity = PackFlags(cells.nulls, count, false);
  if (cells.type == Type::null) {
    nulls = static_cast<std::int64_t>(count);
  } else if (cells.type == Type::boolean) {
    column->bytes = PackFlags(cells.cells<Bool>(), count, true);
    column->buffers = {column->validity.data(), column->bytes.data()};
  } else if (HoldsBytes(cells.type)) {
    column->PackTexts(cells, count);
    column->buffers = {column->validity.data(), column->offsets.data(), column->bytes.data()};
  } else {
    column->buffers = {column->validity.data(), cells.data};
  }
  column->buffers.reserve(1);  // never a null pointer
  out = {.length = static_cast<std::int64_t>(count),
         .null_count = nulls,
         .n_buffers = std::ssize(column->buffers),
         .buffers = column->buffers.data()};
  HandOver(std::move(column), out);
}

void ExportBatch(const QueryResult& result, ArrowArray& out) {
  static const void* no_validity = nullptr;
  const std::vector<ColumnBuffer>& columns = ResultAccess::DataOf(result)->rows.columns;
  auto children = std::make_unique<ExportedChildren<ArrowArray>>(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    ExportColumn(result, columns[i].view(), *children->owned[i]);
  }
  out = {.length = static_cast<std::int64_t>(result.row_count()),
         .n_buffers = 1,
         .n_children = std::ssize(columns),
         .buffers = &no_validity,
         .children = children->pointers.data()};
  HandOver(std::move(children), out);
}

struct ExportedStream {
  // Runs `step` on the stream's state, and returns an errno.
  template <typename Step>
  static int Serve(ArrowArrayStream* stream, Step step) {
    auto& self = *static_cast<ExportedStream*>(stream->private_data);
    try {
      step(self);
      return 0;
    } catch (...) {
      self.error = "out of memory";
      return ENOMEM;
    }
  }

  static int GetSchema(ArrowArrayStream* stream, ArrowSchema* out) {
    return Serve(stream, [&](ExportedStream& self) { ExportSchema(self.result.columns(), *out); });
  }

  static int GetNext(ArrowArrayStream* stream, ArrowArray* out) {
    return Serve(stream, [&](ExportedStream& self) {
      *out = {};
      if (!self.finished && self.result.row_count() > 0) ExportBatch(self.result, *out);
      self.finished = true;
    });
  }

  static const char* GetLastError(ArrowArrayStream* stream) {
    return static_cast<ExportedStream*>(stream->private_data)->error;
  }

  QueryResult result;
  bool finished = false;
  const char* error = nullptr;
};

void ExportStream(const QueryResult& result, ArrowArrayStream* out) {
  if (out == nullptr) Fail(ErrorCode::misuse, "the Arrow stream to fill is NULL");
  for (const Column& column : result.columns()) {
    if (ArrowFormatOf(column.type) != nullptr) continue;
    Fail(ErrorCode::unsupported, Concat("the column ", Quote(column.name, '"'), " is ",
                                        to_string(column.type), ", which Arrow cannot hold"));
  }
  auto state = std::make_unique<ExportedStream>(ExportedStream{result});
  *out = {ExportedStream::GetSchema, ExportedStream::GetNext, ExportedStream::GetLastError};
  HandOver(std::move(state), *out);
}

}  // namespace
}  // namespace internal

Result<void> to_arrow(const QueryResult& result, ArrowArrayStream* out) {
  try {
    internal::ExportStream(result, out);
    return {};
  } catch (...) {
    return internal::CurrentError({});
  }
}

}  // namespace entable
