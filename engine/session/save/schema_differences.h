// Names what one catalogue has, and another either lacks or defines otherwise.
#ifndef ENTABLE_ENGINE_SESSION_SAVE_SCHEMA_DIFFERENCES_H_
#define ENTABLE_ENGINE_SESSION_SAVE_SCHEMA_DIFFERENCES_H_

#include <string>
#include <vector>

#include "storage/schema/catalog.h"

namespace entable::internal {

// Of those that are SQL.
std::vector<std::string> SystemsLacking(const Catalog& catalog, const Catalog& of);
// An index counts by its keys, whatever its name. Implicit ones are left out.
std::vector<std::string> IndexesLacking(const Catalog& catalog, const Catalog& of);
std::vector<std::string> ViewsLacking(const Catalog& catalog, const Catalog& of);
std::vector<std::string> FunctionsLacking(const Catalog& catalog, const Catalog& of);
std::vector<std::string> BundlesLacking(const Catalog& catalog, const Catalog& of);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_SAVE_SCHEMA_DIFFERENCES_H_
