#include "engine/api/typed/loop_plan.h"

#include <algorithm>
#include <utility>

#include "common/strings.h"
#include "engine/api/typed/typed_state.h"
#include "planner/matching.h"

namespace entable::internal {

LoopPlan::LoopPlan(Session& session, const detail::LoopTerms& terms)
    : catalog_version_(session.catalog().version()) {
  ChangePlan::Spec written;
  for (const detail::LoopTerm& term : terms.terms) AddTerm(session, term, terms.by_page, written);
  if (change_.emplace(session.state(), std::move(written)).writes_keys()) may_be_refused_ = true;
  of_sets_.resize(sources_.size());
}

void LoopPlan::AddTerm(Session& session, const detail::LoopTerm& given, bool by_page,
                       ChangePlan::Spec& written) {
  const Mapping& mapping = MappingOf(session, *given.list);
  const std::span<const detail::FieldType> members = given.match == Match::kExcluded
                                                         ? std::span<const detail::FieldType>()
                                                         : given.list->types[0]->fields;
  const bool writes = given.writes && mapping.complete;
  for (std::size_t i = 0; i < members.size(); ++i) {
    const FieldId field = mapping.complete ? mapping.fields[i] : FieldId();
    const bool is_handle = HasTextCells(members[i].type);
    const bool is_reached = !by_page || members[i].has_span;
    const bool is_written = writes && is_reached;
    const bool is_unguarded = is_reached && std::ranges::count(mapping.unguarded, i) != 0;
    columns_.push_back({terms_.size(), field, members[i], is_written, is_unguarded});
    has_unguarded_ |= is_unguarded;
    has_optional_ |= members[i].optional;
    lenders_.emplace_back();
    if (is_reached && is_handle) {
      lenders_.back() = std::make_unique<Lender>(members[i]);
      handle_columns_.push_back(columns_.size() - 1);
    }
    // Its bytes may make no value, and then what the loop wrote before them is undone.
    if (is_reached && members[i].type == Type::blob) may_be_refused_ = true;
    if (!is_written) continue;
    written.fields.push_back({field});
    if (members[i].optional && !is_handle) writes_null_flags_ = true;
    if (is_handle || members[i].is_enum ||
        (members[i].optional && session.catalog().field(field).not_null))
      may_be_refused_ = true;
  }
  Term term{.match = given.match, .is_checked = writes && !mapping.checked.empty()};
  may_be_refused_ |= term.is_checked;
  has_optional_ |= term.match == Match::kOptional;
  if (mapping.complete) {
    term.component = mapping.components[0];
    if (std::ranges::count(terms_, term.component, &Term::component) != 0) {
      Fail(ErrorCode::invalid_argument,
           Concat("component ", session.catalog().component(*term.component).name,
                  " is given twice"));
    }
    if (session.state().HasSideTable(*term.component)) {
      term.source = sources_.size();
      sources_.push_back(
          {.sparse_set = term.component, .is_excluded = term.match == Match::kExcluded});
    }
    if (term.source == kArchetypes) uses_archetypes_ = true;
    if (term.match != Match::kOptional)
      (term.match == Match::kRequired ? pattern_.all : pattern_.none).push_back(*term.component);
    Source& source = sources_[term.source];
    source.is_lent = source.is_lent || !members.empty() || term.match == Match::kOptional;
    source.is_required = source.is_required || term.match == Match::kRequired;
  } else if (term.match == Match::kRequired) {
    can_match_ = false;
  }
  terms_.push_back(term);
}

void LoopPlan::NoteNulls(std::size_t source, const Table& table, const Archetype* archetype) {
  for (const Column& column : columns_) {
    const Term& term = terms_[column.term];
    if (!term.component || term.source != source || column.member.optional) continue;
    const std::uint32_t position = archetype != nullptr ? archetype->ColumnOf(column.field)
                                                        : kFirstFieldColumn + column.field.position;
    if (position != kNoColumn && table.column(position).may_have_nulls()) may_meet_nulls_ = true;
  }
}

void LoopPlan::Refresh(const State& state) {
  if (state.layout().Is(epoch_) && state.layout().fills() == fills_) return;
  epoch_ = 0;
  const ArchetypeGraph& graph = state.archetypes();
  archetypes_.clear();
  is_match_.assign(graph.size(), false);
  of_archetypes_.resize(graph.size());
  may_meet_nulls_ = false;
  const auto consider = [&](ArchetypeId id) {
    if (graph[id].table().size() == 0) return;
    archetypes_.push_back(id);
    is_match_[ToIndex(id)] = true;
    NoteNulls(kArchetypes, graph[id].table(), &graph[id]);
  };
  if (uses_archetypes_) ForEachMatchingArchetype(state, pattern_, 0, consider);
  for (std::size_t source = kArchetypes + 1; source < sources_.size(); ++source) {
    NoteNulls(source, state.table(*sources_[source].sparse_set), nullptr);
  }
  epoch_ = state.layout().current();
  fills_ = state.layout().fills();
}

void LoopPlan::Resolve(WriteTransaction& transaction, std::size_t source, ArchetypeId archetype,
                       Place& place) {
  const State& state = transaction.state();
  const std::optional<ComponentId> set = sources_[source].sparse_set;
  place.edge = nullptr;
  place.surveys.clear();
  if (!set && change_->has_main_table()) place.edge = &transaction.EdgeFrom(*change_, archetype);
  for (ChangePlan::SparsePart& part : change_->sparse_parts()) {
    if (part.component == set) place.edge = &transaction.EdgeIn(*change_, part);
  }
  place.table = set ? &state.table(*set) : &state.archetype(archetype).table();
  place.columns.assign(terms_.size(), nullptr);
  for (std::size_t i = 0; i < terms_.size(); ++i) {
    if (!terms_[i].component || terms_[i].source != source) continue;
    const std::uint32_t first =
        set ? kFirstFieldColumn : state.archetype(archetype).FirstColumn(*terms_[i].component);
    if (first != kNoColumn) place.columns[i] = &place.table->ids() + first;
  }
  place.lent.clear();
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (const PagedArray* first = place.columns[columns_[i].term])
      place.lent.emplace_back(i, first + columns_[i].field.position);
  }
  place.epoch = state.layout().current();
}

// Small tables are scattered. Each step needs what an earlier one fetched.
void LoopPlan::FetchAhead(const State& state, std::size_t i) const {
  const auto ahead = [&](std::size_t distance) -> const Place* {
    if (i + distance >= archetypes_.size()) return nullptr;
    const Place& place = of_archetypes_[ToIndex(archetypes_[i + distance])];
    return state.layout().Is(place.epoch) ? &place : nullptr;
  };
  if (const Place* place = ahead(8)) {
    FetchBytes(place->lent.data(), place->lent.size() * sizeof place->lent[0]);
    Fetch(place->table);
    Fetch(place->edge);
  }
  if (const Place* place = ahead(6)) {
    Fetch(&place->table->ids());
    if (place->edge != nullptr) Fetch(place->edge->writes.data());
    for (const auto& [position, column] : place->lent) Fetch(column);
  }
  if (const Place* place = ahead(4)) {
    Fetch(place->table->ids().pages());
    for (const auto& [position, column] : place->lent) Fetch(column->pages());
  }
  if (const Place* place = ahead(1); place != nullptr && place->table->size() != 0) {
    for (const auto& [position, column] : place->lent) Fetch(column->PageVector(0).data);
  }
}

}  // namespace entable::internal
