// EXPLAIN NORMAL FORM and NORMALIZE.
#include <algorithm>
#include <utility>

#include "common/strings.h"
#include "engine/features/features.h"
#include "engine/features/normal_forms/analysis.h"
#include "engine/features/normal_forms/normalize.h"
#include "engine/features/normal_forms/report.h"
#include "engine/session/session.h"
#include "engine/session/statements/definitions.h"
#include "engine/session/statements/statements.h"
#include "planner/make.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

[[noreturn]] void FailWithoutNormalForm(std::string_view name, std::string_view what, Span span) {
  Fail(ErrorCode::invalid_statement,
       Concat(name, " is ", what, ", and only stored rows can be normalised"), span,
       "name a component, a relation or a pattern; CREATE COMPONENT ... AS stores a query's rows");
}

void RequireStoredRows(const Catalog& catalog, const ast::Pattern& pattern) {
  if (pattern.braces) return;
  const std::string_view name = pattern.terms[0].name.text;
  if (!pattern.schema.text.empty())
    FailWithoutNormalForm(name, "part of the catalogue", pattern.span);
  const auto kind = KindOfName(catalog, name);
  if (kind == ast::ObjectKind::kView || kind == ast::ObjectKind::kSingleton) {
    FailWithoutNormalForm(name, Concat("a ", KindName(*kind)), pattern.span);
  }
}

// The pattern's own, which comes before those of its subqueries.
Scan FirstScan(const Plan& plan) {
  const Scan* first = nullptr;
  ForEachNode(plan, [&](const Plan& node) {
    if (first == nullptr) first = std::get_if<Scan>(&node.node);
  });
  return *first;
}

// Positions in `component`, none of them among `fields` yet, are added to those.
void AddNamedFields(const Component& component, ast::List<ast::Name> names,
                    std::vector<std::uint32_t>& fields) {
  for (const ast::Name& name : names) {
    const FieldRange range = RequireFields(component, name);
    for (std::uint32_t position = range.first; position < range.end(); ++position) {
      if (std::ranges::find(fields, position) != fields.end()) {
        Fail(ErrorCode::duplicate_name, Concat(name.text, " is named twice"), name.span);
      }
      fields.push_back(position);
    }
  }
}

Normalization::Kind KindOfNormalization(const Normalization& job) {
  using Kind = Normalization::Kind;
  if (job.from.kind != ComponentKind::kRelation) {
    return job.determinant_count == 0 ? Kind::kSplit : Kind::kShare;
  }
  if (job.determinant_count == 0) {
    Fail(ErrorCode::invalid_statement, "a link cannot have components, so it cannot be split", {},
         "name what determines the fields, as in (target -> colour)");
  }
  const auto is_end = [](std::uint32_t position) { return position <= kTargetField; };
  const bool to_end = job.determinant_count == 1 && is_end(job.fields[0]);
  if (std::any_of(job.fields.begin() + (to_end ? 1 : 0), job.fields.end(), is_end)) {
    Fail(ErrorCode::invalid_statement, "the ends of a link cannot move", {},
         "one of them may stand alone before the arrow");
  }
  return to_end ? Kind::kToLinkEnd : Kind::kShare;
}

void RequireFreeReferenceName(const Normalization& job, const ast::Name& name) {
  const FieldRange same = FindDeclaredFields(job.from, name.text);
  const auto is_same = [&](std::uint32_t position) { return same.Contains(position); };
  if (std::cmp_less(std::ranges::count_if(job.fields, is_same), same.count) ||
      SameName(name.text, "entity")) {
    Fail(ErrorCode::duplicate_name,
         Concat("the reference would be named ", name.text, ", which ", job.from.name,
                " has already"),
         name.span, "choose another name after INTO");
  }
}

}  // namespace

ResultPtr Execute(const Request& request, const ast::ExplainNormalForm& explain) {
  Session& session = request.session;
  StatementPlan plan = BindPatternQuery(request.Binding(), request.parsed, explain.pattern);
  RequireStoredRows(session.catalog(), explain.pattern);
  const Scan scan = FirstScan(*plan.query);

  // The query is made to give only ids, and the fields are read one at a time.
  const ColumnId id = plan.AddColumn("entity", Type::entity);
  Scan id_scan = scan;
  id_scan.columns = {{id}};
  plan.query = MakePlan(std::move(id_scan));
  plan.result = {{"entity", id}};
  const ResultPtr found = request.Run(std::move(plan));
  const std::span ids(found->rows.columns[0].view().cells<Entity>(), found->rows.size);

  CodedRows data{.size = ids.size()};
  for (const ScanColumn& column : scan.columns) {
    if (column.kind != ScanColumn::Kind::kField) continue;
    session.ReportProgress({"reading the fields", data.fields.size(), scan.columns.size()});
    data.fields.push_back(EncodeField(session.state(), ids, column.field));
  }
  const Analysis analysis = Analyse(session.catalog(), data, scan.table.has_value(),
                                    [&](std::uint64_t done, std::uint64_t total) {
                                      session.ReportProgress({"finding dependencies", done, total});
                                    });
  return ReportNormalForm(session.state(), data, analysis);
}

ResultPtr Execute(const Request& request, const ast::Normalize& normalize) {
  const Catalog& catalog = request.session.catalog();
  Normalization job{.from = RequireComponent(catalog, normalize.component),
                    .into = std::string(normalize.into.text)};
  if (job.from.kind == ComponentKind::kSingleton) {
    FailWithoutNormalForm(job.from.name, "a singleton", normalize.component.span);
  }
  AddNamedFields(job.from, normalize.determinants, job.fields);
  job.determinant_count = job.fields.size();
  AddNamedFields(job.from, normalize.fields, job.fields);
  job.kind = KindOfNormalization(job);
  ClaimName(request.session, normalize.into, /*if_not_exists=*/false);
  if (job.kind == Normalization::Kind::kShare) RequireFreeReferenceName(job, normalize.into);
  auto result = std::make_shared<ResultData>();
  result->changed = Normalize(request.session, job);
  return result;
}

}  // namespace entable::internal
