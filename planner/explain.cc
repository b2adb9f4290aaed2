#include "planner/explain.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <variant>

#include "common/interrupt.h"
#include "common/strings.h"
#include "planner/explain_scan.h"
#include "planner/expr_text.h"
#include "planner/walk.h"
#include "storage/state/state.h"

namespace entable::internal {
namespace {

// Gives the first line of each kind of node.
class NodeTitles {
 public:
  NodeTitles(const Catalog& catalog, ExprPrinter& printer) : catalog_(catalog), printer_(printer) {}

  std::string operator()(const Scan& scan) const { return ScanTitle(scan, catalog_, printer_); }

  std::string operator()(const Values& values) const {
    if (values.columns.empty() && values.rows.size() == 1) return "One row";
    const auto row_text = [this](const std::vector<ExprPtr>& row) {
      return Concat("(", printer_.PrintList(row), ")");
    };
    return "Values " + ListText(values.rows, row_text, 3);
  }

  std::string operator()(const Range& range) const {
    return Concat("Range", Clause(" from ", range.start), Clause(" up to ", range.stop),
                  Clause(" by ", range.step));
  }

  std::string operator()(const ExternalScan& scan) const {
    return Concat("Read ", scan.table->name(), Clause(" of ", scan.argument));
  }
  std::string operator()(const Filter& filter) const { return Clause("Filter ", filter.predicate); }
  std::string operator()(const Project& project) const {
    return "Compute " + ComputedList(project.columns);
  }

  std::string operator()(const Join& join) const {
    static constexpr std::array<std::string_view, 6> kKinds = {
        "join", "left join", "right join", "full join", "semi join", "anti join"};
    if (join.proximity) return SpatialTitle(join, *join.proximity, kKinds[ToIndex(join.kind)]);
    std::string_view method = join.keys.empty() ? "Nested loop" : "Hash";
    if (!join.alternatives.empty()) method = "Hash";
    if (join.keys.empty() && (join.range || !join.order.empty())) method = "Range";
    if (join.method == JoinMethod::kEntityLookup) method = "Entity lookup";
    if (join.method == JoinMethod::kLateral) method = "Lateral";
    std::vector<std::string> tests;
    for (const std::vector<JoinKey>& keys : join.alternatives) tests.push_back(KeysText(keys));
    if (tests.empty() && !join.keys.empty()) tests.push_back(KeysText(join.keys));
    std::string on = JoinStrings(tests, " OR ");
    if (join.range) on += Concat(on.empty() ? "" : " AND ", RangeText(*join.range));
    const auto order_text = [this](const JoinOrderKey& key) {
      return Concat(printer_.Print(*key.value), key.descending ? " DESC" : "");
    };
    return Concat(method, " ", kKinds[ToIndex(join.kind)], on.empty() ? "" : " on ", on,
                  Clause(on.empty() ? " on " : ", checking ", join.condition),
                  join.order.empty() ? "" : ", in order of ", ListText(join.order, order_text));
  }

  std::string operator()(const Aggregate& aggregate) const {
    const std::string keys = ComputedList(aggregate.keys);
    if (aggregate.calls.empty()) return keys.empty() ? "Aggregate to one row" : "Distinct " + keys;
    const std::string calls =
        ListText(aggregate.calls, [this](const AggregateCall& call) { return CallText(call); });
    return Concat("Aggregate ", calls, keys.empty() ? "" : " by ", keys);
  }

  std::string operator()(const Sort& sort) const {
    return Concat("Sort by ", OrderText(sort.keys), Clause(", keeping the first ", sort.limit),
                  Clause(" + ", sort.offset));
  }

  std::string operator()(const Window& window) const {
    const auto name = [this](ColumnId id) { return printer_.Name(id); };
    const auto call_text = [&](const WindowCall& call) {
      return Concat(call.name(), "(", ListText(call.args, name), ")");
    };
    return Concat("Window ", ListText(window.calls, call_text),
                  window.partition.empty() ? "" : " for each ", ListText(window.partition, name),
                  window.order.empty() ? "" : " in order of ", OrderText(window.order));
  }

  std::string operator()(const Limit& limit) const {
    return Concat("Limit", Clause(" ", limit.limit), Clause(" skipping ", limit.offset));
  }

  std::string operator()(const SetOperation& set) const {
    static constexpr std::array<std::string_view, 5> kKinds = {
        "Union all", "Intersect", "Intersect all", "Except", "Except all"};
    return std::string(kKinds[ToIndex(set.kind)]);
  }

  std::string operator()(const With& with) const {
    return Concat("With ", with.name, " held from the first input, for the second");
  }
  std::string operator()(const Recursion& recursion) const {
    return Concat("Recursion ", recursion.name, ": the first input, then the second until it",
                  recursion.distinct ? " gives no new row" : " gives no row");
  }
  std::string operator()(const CteScan& scan) const {
    return scan.name.empty() ? "Read the written rows" : "Read " + scan.name;
  }

 private:
  std::string Clause(std::string_view words, const ExprPtr& expr) const {
    return expr == nullptr ? "" : Concat(words, printer_.Print(*expr));
  }

  std::string OrderText(const std::vector<SortKey>& keys) const {
    return ListText(keys, [this](const SortKey& key) {
      std::string text = Concat(printer_.Name(key.column), key.descending ? " DESC" : "");
      if (key.nulls_first == key.descending) return text;
      return text + (key.nulls_first ? " NULLS FIRST" : " NULLS LAST");
    });
  }

  std::string KeysText(const std::vector<JoinKey>& keys) const {
    std::string text;
    for (const JoinKey& key : keys) {
      if (!text.empty()) text += " AND ";
      text += printer_.PrintOperand(*key.left);
      text += key.nulls_match ? " IS NOT DISTINCT FROM " : " = ";
      text += printer_.PrintOperand(*key.right);
    }
    return text;
  }

  std::string RangeText(const JoinRange& range) const {
    std::string text;
    if (range.lower != nullptr)
      text = Concat(printer_.PrintOperand(*range.lower), range.lower_inclusive ? " <= " : " < ");
    text += printer_.PrintOperand(*range.value);
    if (range.upper != nullptr)
      text += Concat(range.upper_inclusive ? " <= " : " < ", printer_.PrintOperand(*range.upper));
    return text;
  }

  std::string SpatialTitle(const Join& join, const Proximity& near, std::string_view kind) const {
    const auto key_text = [this](const JoinKey& key) { return printer_.Print(*key.right); };
    return Concat(join.method == JoinMethod::kNearest ? "Nearest neighbour " : "Spatial ", kind,
                  " of (", printer_.PrintList(near.left.axes), ") to (",
                  printer_.PrintList(near.right.axes), ")", join.keys.empty() ? "" : " for each ",
                  ListText(join.keys, key_text), Clause(", checking ", join.condition));
  }

  // Most columns are named after what they compute, which need not be said twice.
  std::string Named(const std::string& text, ColumnId id) const {
    const std::string& name = printer_.Name(id);
    return name.empty() || SameName(name, text) ? text : Concat(text, " AS ", name);
  }

  std::string ComputedList(const std::vector<Computed>& columns) const {
    return ListText(columns, [this](const Computed& column) {
      return Named(printer_.Print(*column.expr), column.id);
    });
  }

  std::string CallText(const AggregateCall& call) const {
    const std::string_view name = call.function->name;
    std::string text =
        Concat(name.substr(name.starts_with('$') ? 1 : 0), call.distinct ? "(DISTINCT " : "(",
               call.args.empty() ? "*" : printer_.PrintList(call.args), ")");
    if (call.filter != nullptr) text += Clause(" FILTER (WHERE ", call.filter) + ")";
    return Named(text, call.id);
  }

  const Catalog& catalog_;
  ExprPrinter& printer_;
};

class Explainer {
 public:
  Explainer(const StatementPlan& statement, const State& state, const PlanAnnotator& annotate,
            std::span<const std::string> parameter_names)
      : statement_(statement),
        state_(state),
        annotate_(annotate),
        printer_(statement, state.catalog(), parameter_names) {}

  std::vector<PlanLine> Lines() && {
    for (const SharedCte& cte : statement_.shared_ctes) {
      AddLine(0, "With " + cte.name);
      AddPlan(1, *cte.definition);
    }
    for (const Write& write : statement_.writes) AddWrite(write);
    if (statement_.query != nullptr) {
      const auto name = [](const ResultColumn& column) { return column.name; };
      AddLine(0, "Return " + ListText(statement_.result, name));
      AddPlan(1, *statement_.query);
    }
    return std::move(lines_);
  }

 private:
  void AddLine(std::size_t depth, std::string text) {
    const std::size_t first_word = std::min(text.find(' '), text.size());
    lines_.push_back({PlanLine::Kind::kStep, depth, std::move(text), first_word});
  }

  void AddDetail(std::size_t depth, std::string text) {
    lines_.push_back({PlanLine::Kind::kDetail, depth, std::move(text)});
  }

  [[gnu::noinline]] void AddNode(std::size_t depth, const Plan& plan) {
    AddLine(depth, std::visit(NodeTitles(state_.catalog(), printer_), plan.node));
    if (std::holds_alternative<Join>(plan.node))
      lines_.back().name_size = lines_.back().text.find("join") + 4;
    if (annotate_) lines_.back().profile = annotate_(plan);
    if (const auto* scan = std::get_if<Scan>(&plan.node)) {
      for (const std::string& line : ScanDetails(*scan, state_, printer_)) {
        AddDetail(depth + 1, line);
      }
    }
  }

  void AddPlan(std::size_t depth, const Plan& plan) {
    CheckInterrupt();
    AddNode(depth, plan);
    for (const PlanPtr& input : plan.inputs) AddPlan(depth + 1, *input);
    ForEachExpr(plan, [&](const ExprPtr& expr) { AddSubqueries(depth + 1, *expr); });
  }

  [[gnu::noinline]] void AddSubqueryTitle(std::size_t depth, const Plan& subquery) {
    const ColumnSet outer = OuterColumns(subquery);
    const std::string names = ListText(std::span(outer.begin(), outer.end()),
                                       [this](ColumnId id) { return printer_.Name(id); });
    AddLine(depth, Concat("Subquery ", printer_.NumberOf(subquery),
                          outer.empty() ? "" : ", run for each ", names));
  }

  void AddSubqueries(std::size_t depth, const Expr& expr) {
    ForEachSubquery(expr, [&](const Expr& each) {
      if (!shown_.insert(each.subquery.get()).second) return;
      AddSubqueryTitle(depth, *each.subquery);
      AddPlan(depth + 1, *each.subquery);
    });
  }

  std::string WriteTitle(const Write& write) const {
    const std::string target = write.table ? printer_.Name(*write.table) : "entities";
    if (write.kind == Write::Kind::kUpdate) return "Update " + target;
    if (write.kind == Write::Kind::kClone) return "Clone entities";
    if (write.kind == Write::Kind::kDelete) {
      return write.table ? "Delete from " + target : "Destroy entities";
    }
    if (write.table) return "Insert into " + target;
    return write.id == nullptr ? "Create entities" : "Attach components to entities";
  }

  void AddComponentList(std::string_view verb, const std::vector<ComponentId>& components) {
    if (components.empty()) return;
    const auto name = [this](ComponentId id) { return printer_.Name(id); };
    AddDetail(1, Concat(verb, ListText(components, name)));
  }

  void AddAssignments(std::string_view verb, const std::vector<Assignment>& assignments) {
    for (const Assignment& each : assignments) {
      AddDetail(1, Concat(verb, printer_.Name(each.field), " = ", printer_.Print(*each.value),
                          each.only_if_added ? " where it is new" : ""));
    }
  }

  void AddConflict(const OnConflict& conflict) {
    if (conflict.assignments.empty()) AddDetail(1, "on conflict does nothing");
    AddAssignments("on conflict sets ", conflict.assignments);
    if (conflict.where != nullptr) AddDetail(1, "if " + printer_.Print(*conflict.where));
  }

  void AddWrite(const Write& write) {
    AddLine(0, WriteTitle(write));
    if (!write.table) AddComponentList("adds ", write.add);
    for (const ConditionalComponent& added : write.add_if) {
      AddDetail(1, Concat("adds ", printer_.Name(added.component), " where ",
                          printer_.Print(*added.condition)));
    }
    AddComponentList("removes ", write.remove);
    AddAssignments("sets ", write.assignments);
    if (write.top_down) AddDetail(1, "top down by " + printer_.Print(*write.top_down->parent));
    for (const Check& check : write.checks) AddDetail(1, "checks " + check.sql);
    if (write.on_conflict) AddConflict(*write.on_conflict);
    AddPlan(1, *write.source);
    ForEachExpr(write, [this](const ExprPtr& expr) { AddSubqueries(1, *expr); });
  }

  const StatementPlan& statement_;
  const State& state_;
  const PlanAnnotator& annotate_;
  ExprPrinter printer_;
  std::unordered_set<const Plan*> shown_;
  std::vector<PlanLine> lines_;
};

class StepExplainer {
 public:
  StepExplainer(const StatementPlan& whole, const State& state, const PlanAnnotator& annotate,
                std::span<const std::string> parameter_names)
      : state_(state), annotate_(annotate), names_(parameter_names.begin(), parameter_names.end()) {
    while (names_.size() < whole.first_variable) names_.push_back(Concat(names_.size() + 1));
    names_.resize(whole.first_variable);
    names_.insert(names_.end(), whole.variables.begin(), whole.variables.end());
  }

  void Add(const std::vector<Step>& steps, std::size_t depth) {
    for (const Step& step : steps) {
      const std::string title = TitleOf(step);
      const bool has_plan = !step.plan.writes.empty() || step.plan.query != nullptr;
      const std::string_view method = !has_plan ? "" : step.by_row ? ", by row" : ", in batches";
      lines.push_back({.depth = depth, .text = Concat(title, method)});
      AddPlan(step.by_row ? *step.by_row : step.plan, depth + 1);
      if (step.by_row && HasRun(step.plan)) {
        lines.push_back({.depth = depth, .text = "Or in batches"});
        AddPlan(step.plan, depth + 1);
      }
      Add(step.body, depth + 1);
    }
  }

  std::vector<PlanLine> lines;

 private:
  std::string TitleOf(const Step& step) const {
    using enum Step::Kind;
    if (step.kind == kLet)
      return "Let " +
             JoinStrings(std::span(names_).subspan(step.variable, step.plan.result.size()), ", ");
    if (step.kind == kForEach)
      return Concat("For each ", names_[step.variable], step.shuffles ? " in random order" : "");
    if (step.kind == kElse) return step.plan.query != nullptr ? "Else if" : "Else";
    return step.kind == kIf ? "If" : step.kind == kTurn ? "If it still matches" : "Run";
  }

  bool HasRun(const StatementPlan& plan) const {
    const Plan* node = plan.query != nullptr ? plan.query.get() : plan.writes[0].source.get();
    return annotate_ && annotate_(*node).has_value();
  }

  void AddPlan(const StatementPlan& plan, std::size_t depth) {
    for (PlanLine& line : Explainer(plan, state_, annotate_, names_).Lines()) {
      line.depth += depth;
      if (line.text == "Return ") line.text = "Find a row";
      lines.push_back(std::move(line));
    }
  }

  const State& state_;
  const PlanAnnotator& annotate_;
  std::vector<std::string> names_;
};

}  // namespace

std::vector<PlanLine> Explain(const StatementPlan& statement, const State& state,
                              const PlanAnnotator& annotate,
                              std::span<const std::string> parameter_names) {
  if (statement.steps.empty())
    return Explainer(statement, state, annotate, parameter_names).Lines();
  StepExplainer explainer(statement, state, annotate, parameter_names);
  explainer.Add(statement.steps, 0);
  return std::move(explainer.lines);
}

}  // namespace entable::internal
