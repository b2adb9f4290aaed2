#include "planner/explain_scan.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>

#include "common/strings.h"
#include "planner/matching.h"
#include "planner/past.h"
#include "planner/search.h"
#include "storage/state/state.h"

namespace entable::internal {
namespace {

constexpr std::size_t kMostListedArchetypes = 8;
constexpr std::size_t kMostListedRanges = 4;

std::string CountedNoun(std::size_t count, std::string_view one, std::string_view many) {
  return Concat(count, " ", count == 1 ? one : many);
}

// The components that `scan` reads without asking for them.
std::vector<ComponentId> OptionalComponents(const Scan& scan) {
  std::vector<ComponentId> named = scan.pattern.all;
  named.insert(named.end(), scan.pattern.none.begin(), scan.pattern.none.end());
  for (const auto& any : scan.pattern.any) named.insert(named.end(), any.begin(), any.end());
  std::vector<ComponentId> optional;
  for (const ScanColumn& column : scan.columns) {
    const ComponentId component = column.field.component;
    if (column.kind == ScanColumn::Kind::kId || std::ranges::count(named, component) != 0) continue;
    named.push_back(component);
    optional.push_back(component);
  }
  return optional;
}

std::string PatternText(const Scan& scan, const Catalog& catalog, ExprPrinter& printer) {
  const auto name = [&](ComponentId id) { return catalog.component(id).name; };
  const Pattern& pattern = scan.pattern;
  std::vector<std::string> terms;
  for (const ComponentId id : pattern.all) {
    if (std::ranges::count(pattern.changes, id, &ChangeTerm::component) == 0)
      terms.push_back(name(id));
  }
  for (const ChangeTerm& change : pattern.changes)
    terms.push_back((change.added ? "ADDED " : "CHANGED ") + name(change.component));
  for (const std::vector<ComponentId>& any : pattern.any) {
    std::string& term = terms.emplace_back();
    for (const ComponentId id : any) term += Concat(term.empty() ? "" : " OR ", name(id));
  }
  for (const ComponentId id : OptionalComponents(scan)) {
    terms.push_back("OPTIONAL " + name(id));
  }
  for (const ComponentId id : pattern.none) terms.push_back("NOT " + name(id));
  for (const LinkTerm& link : pattern.links) {
    terms.push_back(Concat(link.negated ? "NOT " : "", name(link.relation), "(",
                           link.target == nullptr ? "*" : printer.Print(*link.target), ")"));
  }
  return Concat(pattern.only ? "ONLY {" : "{", JoinStrings(terms, ", "), "}");
}

std::string ScanColumnText(const ScanColumn& column, const ExprPrinter& printer) {
  if (column.kind == ScanColumn::Kind::kField) return printer.Name(column.field);
  if (column.kind == ScanColumn::Kind::kId) return "entity";
  return "whether it has " + printer.Name(column.field.component);
}

std::string IndexRangeText(const Catalog& catalog, const IndexSchema& index,
                           const IndexRange& range, ExprPrinter& printer) {
  std::vector<std::string> tests;
  const auto add = [&](std::size_t key, std::string_view comparison, const ExprPtr& value) {
    if (value == nullptr) return;
    tests.push_back(Concat(catalog.field({index.component, index.keys[key].field}).name, comparison,
                           printer.PrintOperand(*value)));
  };
  for (std::size_t i = 0; i < range.equal.size(); ++i) add(i, " = ", range.equal[i]);
  add(range.equal.size(), range.lower_inclusive ? " >= " : " > ", range.lower);
  add(range.equal.size(), range.upper_inclusive ? " <= " : " < ", range.upper);
  return JoinStrings(tests, " AND ");
}

void AppendLookupLines(const Scan& scan, const Catalog& catalog, ExprPrinter& printer,
                       std::vector<std::string>& lines) {
  for (const RowLookup& lookup : scan.lookups) {
    std::vector<std::string> parts;
    if (!lookup.entities.empty())
      parts.push_back("looks up entity " + printer.PrintList(lookup.entities));
    for (std::span rest(lookup.ranges); !rest.empty();) {
      const IndexSchema& index = catalog.index(rest[0].index);
      const auto is_other = [&](const IndexRange& range) { return range.index != index.id; };
      const std::span ranges(rest.begin(), std::ranges::find_if(rest, is_other));
      const auto range_text = [&](const IndexRange& range) {
        return IndexRangeText(catalog, index, range, printer);
      };
      parts.push_back(Concat("uses index ", index.name, " for ",
                             ListText(ranges, range_text, kMostListedRanges)));
      rest = rest.subspan(ranges.size());
    }
    lines.push_back(Concat(&lookup == scan.lookups.data() ? "" : "or, if that gives fewer rows, ",
                           JoinStrings(parts, ", and ")));
  }
}

std::string ArchetypeText(const Archetype& archetype, const ExprPrinter& printer) {
  std::vector<std::string> members;
  for (const ComponentId id : archetype.components()) members.push_back(printer.Name(id));
  for (const LinkKey& link : archetype.links()) {
    members.push_back(Concat(printer.Name(link.relation), "(", to_string(link.target), ")"));
  }
  return Concat("{", ListText(members, [](const std::string& member) { return member; }), "}");
}

void AppendArchetypeLines(const Scan& scan, const State& state, const ExprPrinter& printer,
                          std::vector<std::string>& lines) {
  std::vector<ArchetypeId> matches = MatchingArchetypes(state, scan.pattern);
  const auto size_of = [&](ArchetypeId id) { return state.archetype(id).table().size(); };
  std::erase_if(matches, [&](ArchetypeId id) { return size_of(id) == 0; });
  if (matches.empty()) lines.emplace_back("no archetype with entities matches");
  std::size_t unlisted = 0;
  for (std::size_t i = 0; i < matches.size(); ++i) {
    if (i >= kMostListedArchetypes) {
      unlisted += size_of(matches[i]);
      continue;
    }
    lines.push_back(Concat("archetype ", ToIndex(matches[i]), " ",
                           ArchetypeText(state.archetype(matches[i]), printer), ": ",
                           CountedNoun(size_of(matches[i]), "entity", "entities")));
  }
  if (unlisted != 0) {
    const std::size_t more = matches.size() - kMostListedArchetypes;
    lines.push_back(Concat("and ", CountedNoun(more, "more archetype", "more archetypes"), ": ",
                           CountedNoun(unlisted, "entity", "entities")));
  }
  for (const ComponentId id : scan.pattern.all) {
    if (!state.HasSideTable(id)) continue;
    lines.push_back(Concat("sparse set ", printer.Name(id), ": ",
                           CountedNoun(state.RowCount(id), "entity", "entities")));
  }
}

std::string PastScanTitle(const Scan& scan, ExprPrinter& printer) {
  const Past& past = *scan.past;
  return Concat("Scan ",
                past.table ? past.catalog->component(*past.table).name
                           : PatternText(InItsOwnTime(scan), *past.catalog, printer),
                " AS OF ",
                past.tick == nullptr ? "SNAPSHOT " + past.snapshot
                                     : "TICK " + printer.PrintOperand(*past.tick),
                scan.alias.empty() ? "" : " AS ", scan.alias);
}

void AppendSearchLines(const Search& search, ExprPrinter& printer,
                       std::vector<std::string>& lines) {
  if (search.entity != nullptr)
    lines.push_back("looks up the entity " + printer.Print(*search.entity));
  const auto own = [&](const auto& each) { return printer.Print(*each.own); };
  if (!search.keys.empty())
    lines.push_back("keeps a live index by the key " + ListText(search.keys, own));
  if (!search.axes.empty()) lines.push_back("keeps a live grid on " + ListText(search.axes, own));
  if (search.decided != nullptr && search.entity == nullptr)
    lines.push_back("which decides " + printer.Print(*search.decided));
  if (search.order != Search::Order::kAny)
    lines.emplace_back(search.order == Search::Order::kRandom ? "gives rows in random order"
                                                              : "gives the nearest rows first");
  if (!search.is_selective())
    lines.push_back(
        Concat("reads every row; past ", kMostRowsScannedByRow, ", the statement runs in batches"));
}

}  // namespace

std::string ScanTitle(const Scan& scan, const Catalog& catalog, ExprPrinter& printer) {
  if (scan.past) return PastScanTitle(scan, printer);
  std::string title = "Scan ";
  title += scan.table ? printer.Name(*scan.table) : PatternText(scan, catalog, printer);
  const auto is_alias = [&](ComponentId id) { return SameName(printer.Name(id), scan.alias); };
  const bool repeats_name =
      scan.table ? is_alias(*scan.table) : std::ranges::any_of(scan.pattern.all, is_alias);
  if (!scan.alias.empty() && !repeats_name) title += Concat(" AS ", scan.alias);
  return title;
}

std::vector<std::string> ScanDetails(const Scan& scan, const State& state, ExprPrinter& printer) {
  std::vector<std::string> lines;
  if (scan.past) {
    AppendLookupLines(scan, state.catalog(), printer, lines);
    return lines;
  }
  if (scan.merged_joins != 0) {
    lines.push_back(
        Concat(CountedNoun(static_cast<std::size_t>(scan.merged_joins), "join", "joins"),
               " on entity folded into this pattern: an archetype is a stored join"));
  }
  const auto column_text = [&](const ScanColumn& column) {
    return scan.table && column.kind == ScanColumn::Kind::kId ? "row id"
                                                              : ScanColumnText(column, printer);
  };
  lines.push_back("reads " +
                  (scan.columns.empty() ? "no fields" : ListText(scan.columns, column_text)));
  AppendLookupLines(scan, state.catalog(), printer, lines);
  if (scan.search != nullptr) AppendSearchLines(*scan.search, printer, lines);
  if (scan.table) {
    lines.push_back("table of " + CountedNoun(state.RowCount(*scan.table), "row", "rows"));
  } else {
    AppendArchetypeLines(scan, state, printer, lines);
  }
  return lines;
}

}  // namespace entable::internal
