#include "engine/exec/scan/field_fetcher.h"

#include <algorithm>

namespace entable::internal {

FieldFetcher::FieldFetcher(const Catalog& catalog, std::span<const ScanColumn> columns) {
  columns_.reserve(columns.size());
  for (const ScanColumn& column : columns) Add(catalog, column.kind, column.field);
}

FieldFetcher::FieldFetcher(const Catalog& catalog, std::span<const FieldId> fields) {
  for (const FieldId field : fields) Add(catalog, ScanColumn::Kind::kField, field);
}

FieldFetcher::FieldFetcher(const Catalog& catalog, std::span<const FetchedField> fields) {
  for (const FetchedField& fetched : fields) Add(catalog, ScanColumn::Kind::kField, fetched.field);
}

void FieldFetcher::Add(const Catalog& catalog, ScanColumn::Kind kind, FieldId field) {
  if (kind != ScanColumn::Kind::kField) {
    columns_.push_back({kind, field, 0, ColumnBuffer(Type::boolean)});
    return;
  }
  const std::size_t source =
      std::ranges::find(sources_, field.component, &Source::component) - sources_.begin();
  if (source == sources_.size()) sources_.push_back({field.component});
  columns_.push_back({kind, field, source, ColumnBuffer(catalog.field(field).type)});
}

void FieldFetcher::Load(const State& state, std::span<const Entity> ids) {
  state_ = &state;
  ids_ = ids;
  for (Source& source : sources_) source.located = false;
}

Vector FieldFetcher::Fetch(std::size_t column) {
  Wanted& wanted = columns_[column];
  if (wanted.kind == ScanColumn::Kind::kId) return {ids_.data(), nullptr, Type::entity};
  if (wanted.kind == ScanColumn::Kind::kPresence) {
    wanted.buffer.Reset(ids_.size());
    state_->Has(ids_, wanted.field.component, wanted.buffer.cells<Bool>());
    return wanted.buffer.view();
  }
  Source& source = sources_[wanted.source];
  if (!source.located) {
    state_->Locate(ids_, source.component, source.locations);
    source.located = true;
  }
  return source.locations.Gather(wanted.field.position, wanted.buffer);
}

Batch FieldFetcher::FetchAll(const State& state, std::span<const Entity> ids) {
  Load(state, ids);
  all_.resize(columns_.size());
  for (std::size_t i = 0; i < all_.size(); ++i) all_[i] = Fetch(i);
  return {ids.size(), all_};
}

}  // namespace entable::internal
