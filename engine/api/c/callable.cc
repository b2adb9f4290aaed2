#include "engine/api/c/callable.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "common/limits.h"
#include "common/memory.h"
#include "engine/api/c/status.h"
#include "engine/api/c/values.h"

namespace entable::internal {
namespace {

Type FunctionType(entable_type type) {
  if (type <= ENTABLE_NULL || type > ENTABLE_BLOB || type == ENTABLE_OBJECT)
    Fail(ErrorCode::invalid_argument,
         Concat("a function in C cannot take or give the type ", type));
  return static_cast<Type>(type);
}

// `cell` is in its C form.
void StoreCell(const void* cell, const HostOutput& out, std::size_t row) {
  if (HasTextCells(out.type))
    return out.set_text(row, BytesFromC(*static_cast<const entable_text*>(cell), "its result"));
  if (out.type == Type::boolean) return out.set(row, *static_cast<const std::uint8_t*>(cell) != 0);
  const std::size_t bytes = CellBytes(out.type);
  std::memcpy(static_cast<std::byte*>(out.cells) + row * bytes, cell, bytes);
}

class CallableInC : public HostCallable {
 protected:
  CallableInC(const entable_function& function, std::shared_ptr<void> data)
      : data_(std::move(data)) {
    if (function.parameter_count > kMaxColumns)
      Fail(ErrorCode::limit, Concat("a function has at most ", kMaxColumns, " parameters"));
    for (std::size_t i = 0; i < function.parameter_count; ++i)
      parameters.push_back(FunctionType(NotNull(function.parameters, "parameters")[i]));
    result = FunctionType(function.result);
    takes_nulls = function.takes_nulls;
  }

  void* data() const { return data_.get(); }
  Vector Argument(const HostRows& rows, std::size_t i) const {
    return {rows.arguments[i].cells, rows.arguments[i].nulls, parameters[i]};
  }
  bool IsWanted(const HostRows& rows, std::size_t row) const {
    bool is_wanted = rows.wanted == nullptr || rows.wanted[row] != 0;
    for (std::size_t i = 0; i < parameters.size() && !takes_nulls; ++i)
      is_wanted &= !Argument(rows, i).is_null(row);
    return is_wanted;
  }

 private:
  std::shared_ptr<void> data_;
};

class RowCallableInC final : public CallableInC {
 public:
  RowCallableInC(const entable_function& function, std::shared_ptr<void> data)
      : CallableInC(function, std::move(data)), call_(NotNull(function.call, "call")) {}

  void call(HostRows& rows) override {
    absl::InlinedVector<entable_value, 4> arguments(parameters.size());
    for (; rows.row < rows.end; ++rows.row) {
      entable_value value = {};
      if (IsWanted(rows, rows.row)) {
        for (std::size_t i = 0; i < arguments.size(); ++i)
          arguments[i] = CellToC(Argument(rows, i), rows.row);
        RequireCallback([&] { return call_(data(), arguments.data(), &value); });
      }
      if (value.type != ENTABLE_NULL && value.type != static_cast<entable_type>(result)) {
        Fail(ErrorCode::type_mismatch, Concat("its result has the type number ", value.type,
                                              ", and must be ", to_string(result)));
      }
      value.type == ENTABLE_NULL ? rows.result.set_null(rows.row)
                                 : StoreCell(&value.as, rows.result, rows.row);
    }
  }

 private:
  entable_function_callback call_;
};

// The cells of some rows in their C form, all NULL at first.
class CellsInC {
 public:
  CellsInC(Type type, std::size_t count)
      : width_(HasTextCells(type) ? sizeof(entable_text) : CellBytes(type)) {
    words_.assign(count * width_ / sizeof(std::uint64_t) + 1, 0);
    nulls_.assign(count, 1);
  }

  entable_cells view() { return {words_.data(), reinterpret_cast<bool*>(nulls_.data())}; }
  bool is_null(std::size_t i) const { return nulls_[i] != 0; }
  void* cell(std::size_t i) { return reinterpret_cast<std::byte*>(words_.data()) + i * width_; }

  void Gather(const Vector& column, std::span<const std::size_t> rows) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const entable_value value = CellToC(column, rows[i]);
      nulls_[i] = value.type == ENTABLE_NULL ? 1 : 0;
      std::memcpy(cell(i), &value.as, width_);
    }
  }

 private:
  std::size_t width_;
  Array<std::uint64_t> words_;
  Array<std::uint8_t> nulls_;
};

class BatchCallableInC final : public CallableInC {
 public:
  BatchCallableInC(const entable_function& function, std::shared_ptr<void> data)
      : CallableInC(function, std::move(data)), call_(function.call_batch) {
    most_rows_per_call = kBatchRows;
  }

  void call(HostRows& rows) override {
    std::vector<std::size_t> wanted;
    for (std::size_t row = rows.row; row < rows.end; ++row)
      IsWanted(rows, row) ? wanted.push_back(row) : rows.result.set_null(row);
    if (wanted.empty()) return;
    std::vector<CellsInC> arguments;
    std::vector<entable_cells> views;
    for (std::size_t i = 0; i < parameters.size(); ++i)
      arguments.emplace_back(parameters[i], wanted.size()).Gather(Argument(rows, i), wanted);
    for (CellsInC& argument : arguments) views.push_back(argument.view());
    CellsInC values(result, wanted.size());
    const entable_cells out = values.view();
    rows.row = wanted[0];
    RequireCallback([&] { return call_(data(), wanted.size(), views.data(), &out); });
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      rows.row = wanted[i];
      values.is_null(i) ? rows.result.set_null(rows.row)
                        : StoreCell(values.cell(i), rows.result, rows.row);
    }
  }

 private:
  entable_batch_callback call_;
};

}  // namespace

std::shared_ptr<HostCallable> MakeCallable(const entable_function& function,
                                           std::shared_ptr<void> data) {
  if (function.call == nullptr && function.call_batch != nullptr)
    return std::make_shared<BatchCallableInC>(function, std::move(data));
  return std::make_shared<RowCallableInC>(function, std::move(data));
}

}  // namespace entable::internal
