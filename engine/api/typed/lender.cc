#include "engine/api/typed/lender.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "entable/detail/conversion.h"

namespace entable::internal {
namespace {

constexpr std::size_t kMostLentBytes = std::size_t{1} << 20;
constexpr std::size_t kMostKeptRoom = 4096;

}  // namespace

CellSurvey SurveyCells(const detail::FieldType& member, const Vector& cells, std::size_t count) {
  CellSurvey survey;
  for (std::size_t row = 0; row < count; ++row) {
    const Text& cell = cells.cells<Text>()[row];
    survey.longest = std::max<std::size_t>(survey.longest, cell.size());
    if (member.type == Type::text || cells.is_null(row) || !survey.fit) continue;
    if (member.type == Type::object && detail::FindOwner(&cell, member) == nullptr)
      survey.fit = detail::WrongType(detail::LoadObject(&cell));
    if (member.element_bytes != 1 && cell.size() % member.element_bytes != 0)
      survey.fit = detail::PartialElement(cell.size(), member.element_bytes);
  }
  return survey;
}

template <typename Visit>
void Lender::VisitSlots(const Visit& visit) {
  if (member_.type == Type::text) return visit(texts_);
  member_.type == Type::blob ? visit(blobs_) : visit(objects_);
}

void Lender::Expect(std::size_t longest) {
  if (member_.type == Type::object || std::max(longest, kLeastRoom) <= room_) return;
  const std::size_t wanted = std::max({kLeastRoom, longest, std::min(2 * room_, kMostLentBytes)});
  *this = Lender(member_);
  // The vector that borrows it frees a whole number of elements.
  room_ = (wanted + member_.element_bytes - 1) / member_.element_bytes * member_.element_bytes;
}

std::size_t Lender::MakeRoom(std::size_t rows) {
  if (!member_.is_lent) return rows;
  rows = std::min(rows, std::clamp<std::size_t>(kMostLentBytes / (room_ + 1), 1, kMostSlots));
  if (rows <= ready_) return rows;
  VisitSlots([&](auto& slots) {
    slots.resize(std::max(slots.size(), rows));
    is_lent_.resize(slots.size(), 0);
    for (; ready_ < rows; ++ready_) {
      if constexpr (requires { slots[0].emplace(); }) {
        if (!slots[ready_]) slots[ready_].emplace();
        slots[ready_]->reserve(room_);
      }
    }
  });
  return rows;
}

const void* Lender::LendNull() const noexcept {
  static constinit const std::optional<std::string> kNoText;
  static constinit const std::optional<Blob> kNoBlob;
  static constinit const std::shared_ptr<const void> kNoObject;
  if (member_.type == Type::text) return &kNoText;
  return member_.type == Type::blob ? static_cast<const void*>(&kNoBlob) : &kNoObject;
}

const void* Lender::LendObject(std::size_t row) noexcept {
  return &(objects_[row] = *detail::FindOwner(&cells_[row], member_));
}

void Lender::End(std::size_t row, bool is_returned) noexcept {
  if (std::exchange(is_lent_[row], 0) == 0) return;
  if (is_returned && member_.type == Type::object) objects_[row].reset();
  if (is_returned) return;
  VisitSlots([&](auto& slots) { std::construct_at(&slots[row]); });
  ready_ = std::min(ready_, row);
}

void Lender::Shrink() noexcept {
  if (room_ > kMostKeptRoom) *this = Lender(member_);
}

}  // namespace entable::internal
