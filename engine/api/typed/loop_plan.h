// The terms of each or each_page, resolved against the schema once, and against each table under
// the layout epoch. So a loop costs a few pointers for each table that it visits.
//
// A term's rows come from one *source*: the archetypes, or a sparse set.
#ifndef ENTABLE_ENGINE_API_TYPED_LOOP_PLAN_H_
#define ENTABLE_ENGINE_API_TYPED_LOOP_PLAN_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "engine/api/typed/lender.h"
#include "engine/api/typed/mapping.h"
#include "entable/detail/calls.h"
#include "planner/plan.h"
#include "storage/write/write_transaction.h"

namespace entable::internal {

class LoopPlan {
 public:
  using Match = detail::LoopTerm::Match;
  static constexpr std::size_t kArchetypes = 0;

  struct Term {
    // Nothing for an optional or excluded one that the world lacks.
    std::optional<ComponentId> component;
    Match match;
    std::size_t source = kArchetypes;
    bool is_checked = false;  // written, and has a CHECK
  };
  // One of Chunk::columns.
  struct Column {
    std::size_t term;
    FieldId field;
    detail::FieldType member;
    bool is_written;
    bool is_unguarded;  // as in Mapping
  };
  // A table of a source.
  struct Place {
    std::uint64_t epoch = 0;
    const Table* table = nullptr;
    const Edge* edge = nullptr;  // nullptr if nothing in it is written
    // Those of Chunk::columns that it has, each with its place there.
    std::vector<std::pair<std::size_t, const PagedArray*>> lent;
    // For each term of that source, its columns; nullptr if the table lacks it.
    std::vector<const PagedArray*> columns;
    // For each page, and each of handle_columns().
    mutable std::vector<CellSurvey> surveys;
  };
  struct Source {
    std::optional<ComponentId> sparse_set;
    // Whether the callback is given anything of its rows, which must then lie side by side.
    bool is_lent = false;
    bool is_required = false;
    bool is_excluded = false;
  };

  LoopPlan(Session& session, const detail::LoopTerms& terms);

  std::uint64_t catalog_version() const { return catalog_version_; }
  // False if the world lacks a required component. The rest is for when it is true.
  bool can_match() const { return can_match_; }
  std::span<const Term> terms() const { return terms_; }
  std::span<const Column> columns() const { return columns_; }
  // The positions of those that are reached and hold texts, BLOBs or objects. Each has a lender.
  std::span<const std::size_t> handle_columns() const { return handle_columns_; }
  std::span<const std::unique_ptr<Lender>> lenders() const { return lenders_; }
  std::span<const Source> sources() const { return sources_; }
  // Whether any term is kept in archetypes.
  bool uses_archetypes() const { return uses_archetypes_; }
  // Whether what the callback writes may be refused.
  bool may_be_refused() const { return may_be_refused_; }
  // Whether a cell may be outside the bounds of its member.
  bool has_unguarded() const { return has_unguarded_; }
  // Whether any term or member is.
  bool has_optional() const { return has_optional_; }
  bool writes_null_flags() const { return writes_null_flags_; }

  // Brings the next three up to date.
  void Refresh(const State& state);
  // The archetypes that fit the terms and may have rows, in ascending order.
  std::span<const ArchetypeId> archetypes() const { return archetypes_; }
  bool Matches(ArchetypeId id) const { return is_match_[ToIndex(id)]; }
  // Whether a member that is not optional may meet a NULL.
  bool may_meet_nulls() const { return may_meet_nulls_; }

  // `archetype` counts only for kArchetypes.
  const Place& PlaceOf(WriteTransaction& transaction, std::size_t source, ArchetypeId archetype) {
    Place& place = source == kArchetypes ? of_archetypes_[ToIndex(archetype)] : of_sets_[source];
    if (!transaction.state().layout().Is(place.epoch))
      Resolve(transaction, source, archetype, place);
    return place;
  }
  // For a loop that has come to archetypes()[i].
  void FetchAhead(const State& state, std::size_t i) const;

 private:
  void AddTerm(Session& session, const detail::LoopTerm& given, bool by_page,
               ChangePlan::Spec& written);
  void NoteNulls(std::size_t source, const Table& table, const Archetype* archetype);
  void Resolve(WriteTransaction& transaction, std::size_t source, ArchetypeId archetype,
               Place& place);

  std::uint64_t catalog_version_;
  bool can_match_ = true;
  bool uses_archetypes_ = false;
  bool may_be_refused_ = false;
  bool writes_null_flags_ = false;
  bool has_unguarded_ = false;
  bool has_optional_ = false;
  std::vector<Term> terms_;
  Pattern pattern_;
  std::vector<Column> columns_;
  std::vector<std::size_t> handle_columns_;
  std::vector<std::unique_ptr<Lender>> lenders_;  // by column
  std::vector<Source> sources_{1};
  std::optional<ChangePlan> change_;

  std::uint64_t epoch_ = 0;
  std::uint64_t fills_ = 0;
  std::vector<ArchetypeId> archetypes_;
  std::vector<bool> is_match_;
  bool may_meet_nulls_ = false;
  std::vector<Place> of_archetypes_;
  std::vector<Place> of_sets_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_API_TYPED_LOOP_PLAN_H_
