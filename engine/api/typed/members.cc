// The library's half of entable/detail/cell.h and enum_labels.h.
#include <algorithm>
#include <utility>

#include "common/object.h"
#include "common/strings.h"
#include "engine/api/guard.h"
#include "engine/api/typed/struct_schema.h"
#include "entable/detail/cell.h"
#include "entable/detail/enum_labels.h"

namespace entable::detail {

using internal::Concat;

namespace {

std::string LabelsHint(std::string_view labels) {
  return Concat("ENTABLE_ENUM lists ", internal::ListNames(internal::SplitNames(labels)));
}

// Takes it off the list.
std::string_view TakeName(std::string_view& names) {
  const std::string_view name = names.substr(0, names.find(','));
  names.remove_prefix(std::min(names.size(), name.size() + 1));
  return internal::TrimBlanks(name);
}

}  // namespace

std::string_view NameAt(std::string_view names, std::int32_t position) {
  std::string_view name;
  for (std::int32_t i = 0; i <= position; ++i) name = TakeName(names);
  return name;
}

std::int32_t PositionOfName(std::string_view names, std::string_view name) {
  for (std::int32_t position = 0; !names.empty(); ++position) {
    if (TakeName(names) == name) return position;
  }
  return kNoCode;
}

Result<void> UnlistedEnumerator(std::string_view name, std::string_view labels) {
  return Error{ErrorCode::out_of_range, Concat("this value of ", name, " has no label"),
               LabelsHint(labels)};
}

Result<void> UnlistedLabel(std::string_view name, std::string_view labels, std::string_view label) {
  return Error{
      ErrorCode::invalid_cast,
      Concat(internal::Quote(internal::Abbreviate(label), '\''), " is not a label of ", name),
      LabelsHint(labels)};
}

std::string_view RequireLabel(std::string_view name, std::string_view labels, std::int32_t code) {
  if (code == kNoCode) UnlistedEnumerator(name, labels).value();
  return NameAt(labels, code);
}

std::int32_t RequireCode(std::string_view name, std::string_view labels, std::string_view label) {
  const std::int32_t code = PositionOfName(labels, label);
  if (code == kNoCode) UnlistedLabel(name, labels, label).value();
  return code;
}

Error InMember(std::string_view member, Error error) {
  if (!member.empty()) error.message = Concat("member ", member, ": ", error.message);
  return error;
}

Result<void> PartialElement(std::size_t bytes, std::size_t element_bytes) {
  return Error{ErrorCode::invalid_cast,
               Concat("a BLOB of ", internal::CountOf(bytes, "byte"),
                      " is no whole number of elements, which have ", element_bytes, " each")};
}

Result<void> CallCodec(bool (*run)(void* function), void* function) noexcept {
  return internal::Catching([&] {
    bool understood = false;
    internal::BlameHost("its codec", [&] { understood = run(function); });
    if (!understood) internal::Fail(ErrorCode::invalid_cast, "its codec refused the stored bytes");
  });
}

Value LoadObject(const void* cell) {
  return internal::ObjectOfCell(*static_cast<const internal::Text*>(cell));
}

const std::shared_ptr<const void>* FindOwner(const void* cell, const FieldType& member) noexcept {
  const auto& object = *static_cast<const internal::Text*>(cell);
  const auto* owner = internal::OwnerOfObject(object, member.object_types[0]);
  return owner != nullptr ? owner : internal::OwnerOfObject(object, member.object_types[1]);
}

void ThrowUnlistedMember(const Shape& shape) {
  throw Exception({ErrorCode::invalid_argument,
                   Concat("ENTABLE_COMPONENT does not list that member of ", shape.name)});
}

}  // namespace entable::detail
