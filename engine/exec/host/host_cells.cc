#include "entable/detail/host_cells.h"

#include <cstring>

#include "common/cell.h"
#include "common/failure.h"
#include "common/object.h"
#include "common/strings.h"
#include "entable/detail/column_locator.h"

namespace entable::internal {

std::string_view HostInput::text(std::size_t row) const {
  return static_cast<const Text*>(cells)[row].view();
}

Value HostInput::object(std::size_t row) const {
  return ObjectOfCell(static_cast<const Text*>(cells)[row]);
}

void HostInput::throw_out_of_range(std::int64_t number) {
  Fail(ErrorCode::out_of_range, Concat(number, " does not fit the C++ type of its parameter"));
}

void ThrowNullRange() { Fail(ErrorCode::invalid_argument, "its pointer is null"); }

void HostOutput::set_null(std::size_t row) const {
  const std::size_t bytes = CellBytes(type);
  std::memset(static_cast<std::byte*>(cells) + row * bytes, 0, bytes);
  nulls[row] = 1;
}

void HostOutput::set_text(std::size_t row, std::string_view text) const {
  const std::size_t at = type == Type::text ? FindInvalidUtf8(text) : std::string_view::npos;
  if (at != std::string_view::npos) {
    Fail(ErrorCode::invalid_argument, Concat("its text is not valid UTF-8 at byte ", at));
  }
  static_cast<Text*>(cells)[row] = arena->Copy(text);
}

void HostOutput::set_object(std::size_t row, const Value& object) const {
  static_cast<Text*>(cells)[row] = arena->Copy(CellOfObject(object));
}

}  // namespace entable::internal
