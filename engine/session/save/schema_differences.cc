#include "engine/session/save/schema_differences.h"

#include <algorithm>

#include "common/strings.h"

namespace entable::internal {
namespace {

template <typename Thing, typename IsKept>
std::vector<std::string> NamesUnless(const std::vector<const Thing*>& things,
                                     const IsKept& is_kept) {
  std::vector<std::string> names;
  for (const Thing* thing : things) {
    if (!is_kept(*thing)) names.push_back(thing->name);
  }
  return names;
}

}  // namespace

std::vector<std::string> SystemsLacking(const Catalog& catalog, const Catalog& of) {
  return NamesUnless(of.systems(), [&](const System& system) {
    const System* twin = catalog.FindSystem(system.name);
    return system.host != nullptr ||
           (twin != nullptr && twin->body_sql == system.body_sql &&
            twin->when_sql == system.when_sql && twin->every == system.every);
  });
}

std::vector<std::string> IndexesLacking(const Catalog& catalog, const Catalog& of) {
  return NamesUnless(of.indexes(), [&](const IndexSchema& index) {
    if (index.origin == IndexSchema::Origin::kImplicit) return true;
    const Component& owner = of.component(index.component);
    const Component* twin = catalog.FindComponent(owner.name);
    const auto is_same_key = [&](const IndexKey& theirs, const IndexKey& ours) {
      return theirs.descending == ours.descending &&
             SameName(twin->fields[theirs.field].name, owner.fields[ours.field].name);
    };
    return twin != nullptr && std::ranges::any_of(catalog.IndexesOf(twin->id), [&](IndexId id) {
             return catalog.index(id).unique == index.unique &&
                    std::ranges::equal(catalog.index(id).keys, index.keys, is_same_key);
           });
  });
}

std::vector<std::string> ViewsLacking(const Catalog& catalog, const Catalog& of) {
  return NamesUnless(of.views(), [&](const View& view) {
    const View* twin = catalog.FindView(view.name);
    return twin != nullptr && twin->query_sql == view.query_sql &&
           twin->column_names == view.column_names;
  });
}

std::vector<std::string> FunctionsLacking(const Catalog& catalog, const Catalog& of) {
  return NamesUnless(of.functions(), [&](const Function& function) {
    const Function* twin = catalog.FindFunction(function.name);
    return twin != nullptr && twin->body_sql == function.body_sql;
  });
}

std::vector<std::string> BundlesLacking(const Catalog& catalog, const Catalog& of) {
  return NamesUnless(of.bundles(), [&](const Bundle& bundle) {
    const Bundle* twin = catalog.FindBundle(bundle.name);
    return twin != nullptr && twin->pattern_sql == bundle.pattern_sql;
  });
}

}  // namespace entable::internal
