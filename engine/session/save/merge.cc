#include "engine/session/save/merge.h"

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "common/strings.h"
#include "engine/session/save/field_conversion.h"
#include "engine/session/save/schema_differences.h"
#include "engine/session/session.h"
#include "engine/session/starting_values.h"
#include "engine/session/statements/definitions.h"
#include "storage/write/entity_copy.h"

namespace entable::internal {
namespace {

// How the rows of a saved component become those of the open world's.
struct MergeRoute {
  struct Feed {
    std::uint32_t from;
    FieldId to;
    FieldConversion conversion;
  };

  ComponentId target{};
  bool is_new = false;
  std::vector<Feed> feeds;
  std::optional<StartingValues> defaults;
};

class WorldMerger final : public Translation {
 public:
  WorldMerger(Session& session, const State& saved, std::vector<std::string>& warnings)
      : session_(session),
        saved_(saved),
        warnings_(warnings),
        takes_over_(session.state().entity_count() == 0) {}

  // Appends to the two columns of the result.
  void Run(Rows& pairs) {
    for (const UserTypePtr& type : saved_.catalog().types()) {
      if (open().FindType(type->name) == nullptr) session_.store().CreateType(*type);
    }
    const std::vector<const Component*> components = saved_.catalog().components();
    for (const Component* component : components) {
      if (component->kind != ComponentKind::kSingleton) Match(*component);
    }
    Array<Entity> ids = SavedEntities();
    if (takes_over_) TakeOver(ids);
    WriteTransaction transaction(session_.store());
    transaction.Checkpoint();
    EntityCopier copier(transaction, saved_, *this);
    copier.Copy(ids);
    for (const Component* component : components) {
      if (component->kind == ComponentKind::kSingleton)
        MergeSingleton(*component, copier, transaction);
    }
    transaction.Commit();
    AddIndexesOfNewComponents();
    WarnOfLogic();

    if (!std::ranges::is_sorted(ids)) ListBySlot(ids);
    Array<Entity> copies(ids.size());
    std::ranges::transform(ids, copies.begin(), [&](Entity id) { return copier.CopyOf(id); });
    const std::array columns{Vector{ids.data(), nullptr, Type::entity},
                             Vector{copies.data(), nullptr, Type::entity}};
    if (!ids.empty()) pairs.Append({ids.size(), columns});
  }

 private:
  const Catalog& open() const { return session_.catalog(); }

  std::optional<ComponentId> TargetOf(ComponentId source) const override {
    const auto found = routes_.find(source);
    return found == routes_.end() ? std::nullopt : std::optional(found->second.target);
  }
  Entity Stranger(Entity id) const override { return takes_over_ ? id : Entity(); }

  void Translate(ComponentId source, std::size_t rows, std::vector<Vector>& columns) override {
    const auto found = routes_.find(source);
    if (found == routes_.end()) return;  // a singleton that is about to be created
    MergeRoute& route = found->second;
    std::vector<Vector> translated(open().component(route.target).fields.size());
    for (MergeRoute::Feed& feed : route.feeds)
      translated[feed.to.position] = feed.conversion.Apply(columns[feed.from], rows);
    if (route.feeds.size() != translated.size()) {
      StartingValues& defaults = DefaultsOf(route);
      const std::span<const ColumnBuffer> values = defaults.Compute(rows);
      for (std::size_t i = 0; i < values.size(); ++i)
        translated[defaults.fields()[i].position] = values[i].view();
    }
    columns = std::move(translated);
  }

  StartingValues& DefaultsOf(MergeRoute& route) {
    if (route.defaults && route.defaults->basis() == session_.plan_basis()) return *route.defaults;
    std::vector<FieldId> fed;
    for (const MergeRoute::Feed& feed : route.feeds) fed.push_back(feed.to);
    return route.defaults.emplace(session_, std::span(&route.target, 1), fed);
  }

  Array<Entity> SavedEntities() const {
    Array<Entity> ids;
    ids.reserve(saved_.entity_count());
    for (std::uint32_t i = 0; i < saved_.archetypes().size(); ++i) {
      const PagedArray& column = saved_.archetype(ArchetypeId{i}).table().ids();
      for (std::size_t page = 0; page < column.page_count(); ++page)
        ids.append({column.PageVector(page).cells<Entity>(), column.RowsInPage(page)});
    }
    return ids;
  }

  void ListBySlot(Array<Entity>& ids) const {
    ids.clear();
    for (std::uint32_t slot = 1; slot < saved_.directory().slot_limit(); ++slot) {
      if (const Entity id = saved_.directory().LivingIdIn(slot); id != Entity()) ids.push_back(id);
    }
  }

  void TakeOver(std::span<const Entity> ids) {
    AdoptIds(session_.store(), saved_, ids);
    Counters& counters = session_.store().counters();
    counters.tick = saved_.counters().tick;
    counters.seed = saved_.counters().seed;
    counters.draws = saved_.counters().draws;
    counters.read_draws = saved_.counters().read_draws;
  }

  // With this world's types where they fit, and else with texts and plain fields.
  Component WithOpenTypes(Component component) const {
    for (Field& field : component.fields) {
      if (field.enumeration == nullptr) continue;
      field.enumeration = open().FindType(field.enumeration->name);
      if (field.enumeration->is_enum()) continue;
      field.enumeration = nullptr;
      field.type = Type::text;
    }
    MatchComposites(open(), component.fields);
    return component;
  }

  // Gives it a route, or warns that it has none.
  void Match(const Component& saved, std::span<const Value> singleton_row = {}) {
    const bool is_new = ClaimName(session_, {saved.name, {}}, true);
    if (is_new) session_.store().CreateComponent(WithOpenTypes(saved), singleton_row);
    const Component* target = open().FindComponent(saved.name);
    if (target == nullptr || target->kind != saved.kind) {
      warnings_.push_back(Concat(KindName(saved), ' ', saved.name, " is left out: here it is a ",
                                 KindName(KindOfName(open(), saved.name).value())));
      return;
    }
    MergeRoute& route = routes_[saved.id];
    route.target = target->id;
    route.is_new = is_new;
    for (std::uint32_t i = 0; i < saved.fields.size(); ++i) MatchField(saved, i, *target, route);
  }

  void MatchField(const Component& saved, std::uint32_t position, const Component& target,
                  MergeRoute& route) {
    const Field& field = saved.fields[position];
    const std::string name = Concat(saved.name, '.', field.name);
    const std::optional<std::uint32_t> twin = FindField(target, field.name);
    if (!twin) {
      warnings_.push_back(Concat(name, " is left out: this world has no such field"));
    } else if (const Field& to = target.fields[*twin]; !Converts(field, to)) {
      warnings_.push_back(Concat(name, " is left out: it was saved as ", TypeNameOf(field),
                                 ", and here it is ", TypeNameOf(to)));
    } else {
      route.feeds.push_back(
          {position, {target.id, *twin}, {session_.functions(), name, field, to}});
    }
  }

  void MergeSingleton(const Component& saved, EntityCopier& copier, WriteTransaction& transaction) {
    std::vector<Vector> columns;
    copier.Read(saved.id, {&kSingletonRow, 1}, columns);
    if (!open().HasName(saved.name)) {
      std::vector<Value> row;
      const Component target = WithOpenTypes(saved);
      for (std::size_t i = 0; i < columns.size(); ++i) {
        const Field& field = saved.fields[i];
        FieldConversion conversion(session_.functions(), Concat(saved.name, '.', field.name), field,
                                   target.fields[i]);
        row.push_back(conversion.Apply(columns[i], 1).ValueAt(0));
      }
      return Match(saved, row);
    }
    if (!takes_over_) {
      warnings_.push_back(
          Concat("singleton ", saved.name, " is left out: this world keeps its own"));
      return;
    }
    Match(saved);
    if (!routes_.contains(saved.id)) return;
    MergeRoute& route = routes_.at(saved.id);
    ChangePlan::Spec spec{.table = route.target};
    std::vector<Vector> values;
    for (MergeRoute::Feed& feed : route.feeds) {
      spec.fields.push_back({feed.to});
      values.push_back(feed.conversion.Apply(columns[feed.from], 1));
    }
    ChangePlan plan(session_.state(), std::move(spec));
    transaction.Update(plan, {&kSingletonRow, 1}, values);
    transaction.VerifyChecks(route.target, {&kSingletonRow, 1});
  }

  void AddIndexesOfNewComponents() {
    for (const IndexSchema* saved : saved_.catalog().indexes()) {
      const auto route = routes_.find(saved->component);
      if (route == routes_.end() || !route->second.is_new ||
          saved->origin == IndexSchema::Origin::kImplicit) {
        continue;
      }
      IndexSchema index = *saved;
      index.component = route->second.target;
      if (open().FindIndex(index.name) != nullptr) index.name.clear();
      session_.store().CreateIndex(std::move(index));
    }
  }

  void WarnOfLogic() {
    const auto warn = [&](std::string_view what, const std::vector<std::string>& names) {
      if (!names.empty())
        warnings_.push_back(Concat("saved ", what, " are left out: ", ListNames(names)));
    };
    warn("systems", SystemsLacking(open(), saved_.catalog()));
    warn("views", ViewsLacking(open(), saved_.catalog()));
    warn("bundles", BundlesLacking(open(), saved_.catalog()));
    warn("functions", FunctionsLacking(open(), saved_.catalog()));
    warn("indexes", IndexesLacking(open(), saved_.catalog()));
  }

  Session& session_;
  const State& saved_;
  std::vector<std::string>& warnings_;
  // The open world has no entities, and goes on from where the saved one stopped.
  bool takes_over_;
  std::map<ComponentId, MergeRoute> routes_;
};

}  // namespace

ResultPtr MergeWorld(Session& session, const State& saved, std::vector<std::string> warnings) {
  auto result = std::make_shared<ResultData>(
      std::vector<Column>{{"saved", Type::entity}, {"entity", Type::entity}});
  result->warnings = std::move(warnings);
  result->changed = saved.entity_count();
  Timeline timeline = session.timeline();
  if (session.state().entity_count() == 0) {
    timeline.SetHistory(0);
    timeline.SetHistory(session.timeline().history());
  }
  Atomically(session.store(),
             [&] { WorldMerger(session, saved, result->warnings).Run(result->rows); });
  session.timeline() = std::move(timeline);
  return result;
}

}  // namespace entable::internal
