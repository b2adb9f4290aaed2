// World::observe for a struct.
#include <exception>
#include <optional>
#include <utility>
#include <vector>

#include "engine/api/guard.h"
#include "engine/api/typed/typed_state.h"
#include "engine/session/changes/observer.h"

namespace entable {
namespace internal {
namespace {

// The schema that the row was stored under may have gone.
void ReadObservedRow(const ResultData& result, std::size_t row,
                     std::span<const detail::FieldType> members, std::vector<const void*>& cells) {
  for (std::size_t i = 0; i < members.size(); ++i) {
    const Vector cell = result.rows.columns[i + 1].view().From(row);
    const std::optional<detail::Bounds>& bounds = members[i].bounds;
    const Value number = bounds ? cell.ValueAt(0) : Value();
    const bool fits = cell.is_null(0) ? members[i].optional
                                      : !bounds || (number.as<std::int64_t>() >= bounds->least &&
                                                    number.as<std::int64_t>() <= bounds->most);
    if (!fits) {
      Fail(ErrorCode::type_mismatch,
           Concat("the member ", result.columns[i + 1].name, " cannot hold the value of entity ",
                  to_string(result.rows.columns[0].view().cells<Entity>()[row])));
    }
    cells[i] = cell.is_null(0) ? nullptr : cell.data;
  }
}

// One that fails keeps no other from being told.
void TellOfRows(const ResultData& added, const ResultData& removed,
                std::span<const detail::FieldType> members, const detail::ObservedCells& tell) {
  std::vector<const void*> cells(members.size());
  std::exception_ptr first_failure;
  for (const ResultData* result : {&removed, &added}) {
    for (std::size_t row = 0; row < result->rows.size; ++row) {
      try {
        ReadObservedRow(*result, row, members, cells);
        tell(result == &added, result->rows.columns[0].view().cells<Entity>()[row], cells.data());
      } catch (...) {
        if (!first_failure) first_failure = std::current_exception();
      }
    }
  }
  if (first_failure) std::rethrow_exception(first_failure);
}

}  // namespace
}  // namespace internal

Result<std::shared_ptr<internal::Subscriber>> detail::Observe(internal::Session* session,
                                                              TypeList& list, ObservedCells tell) {
  using internal::Observer, internal::ResultPtr;
  return internal::Guard(session, {}, [&] {
    session->BeginCall();
    const auto find = [&list](internal::Session& observed) -> std::optional<Observer::Subject> {
      const internal::Mapping& mapping = MappingOf(observed, list);
      if (!mapping.complete) return std::nullopt;
      return Observer::Subject{mapping.components[0], mapping.fields};
    };
    const auto tell_all = [&list, tell = std::move(tell)](const ResultPtr& added,
                                                          const ResultPtr& removed) {
      internal::TellOfRows(*added, *removed, list.types[0]->fields, tell);
    };
    return internal::Observe(*session, find, tell_all, /*spells_labels=*/false);
  });
}

}  // namespace entable
