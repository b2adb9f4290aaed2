// World::create_function, attach and detach.
#include <memory>
#include <string>
#include <utility>

#include "common/strings.h"
#include "engine/api/guard.h"
#include "engine/exec/host/attached_table.h"
#include "engine/exec/host/host_function.h"
#include "entable/attached_column.h"
#include "entable/function.h"
#include "entable/world.h"

namespace entable {

Result<void> World::create_function(std::string_view name, Function function,
                                    const FunctionOptions& options) {
  return internal::Guard(session_.get(), {}, [&] {
    session_->extensions().AddFunction({std::string(name), std::string(options.help), options.pure,
                                        std::move(function.callable_)});
  });
}

Result<void> World::attach(std::string_view name, const std::vector<AttachedColumn>& columns) {
  return internal::Guard(session_.get(), {}, [&] {
    if (name.empty() || internal::FindInvalidUtf8(name) != std::string_view::npos) {
      internal::Fail(ErrorCode::invalid_argument, "an attached table needs a name, in UTF-8");
    }
    if (session_->catalog().HasName(name)) {
      internal::Fail(ErrorCode::duplicate_name,
                     internal::Concat("the name ", internal::Abbreviate(name), " is taken"));
    }
    std::vector<std::shared_ptr<internal::ColumnLocator>> locators;
    for (const AttachedColumn& column : columns) locators.push_back(column.locator_);
    session_->extensions().Attach(
        std::make_shared<internal::AttachedTable>(std::string(name), std::move(locators)));
  });
}

Result<void> World::detach(std::string_view name) {
  return internal::Guard(session_.get(), {}, [&] { session_->extensions().Detach(name); });
}

}  // namespace entable
