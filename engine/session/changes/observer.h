// Tells the host which entities have gained or lost a component, with its value.
//
// A lost value is the one that the last commit left. Keeping those costs a copy of the component,
// and a comparison of each page of it that is written.
#ifndef ENTABLE_ENGINE_SESSION_CHANGES_OBSERVER_H_
#define ENTABLE_ENGINE_SESSION_CHANGES_OBSERVER_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/session/changes/mirror.h"
#include "engine/session/subscriptions.h"

namespace entable::internal {

class Observer final : public Subscriber {
 public:
  struct Subject {
    ComponentId component;
    std::vector<FieldId> fields;
  };
  // Called for each new schema. Nothing if the world lacks the component.
  using FindSubject = std::function<std::optional<Subject>(Session&)>;
  // Each has `entity`, and then the fields that the subject had.
  using Tell = std::function<void(const ResultPtr& added, const ResultPtr& removed)>;

  // It tells nothing of those that have the component now.
  Observer(Session& session, FindSubject find, Tell tell, bool spells_labels);

  Touched interest() const override;

 private:
  struct Watch {
    ComponentId component;
    std::vector<Field> fields;
    std::unique_ptr<Mirror> mirror;
  };

  void Refresh(Session& session, const Touched& touched) override;
  std::optional<Watch> NewWatch(Session& session) const;
  std::shared_ptr<ResultData> EmptyResult(const std::optional<Watch>& watch) const;
  void AppendRow(const Watch& watch, Entity id, absl::FunctionRef<Vector(std::size_t field)> cell,
                 ResultData& result) const;

  FindSubject find_;
  Tell tell_;
  bool spells_labels_;
  std::uint64_t catalog_version_;
  std::optional<Watch> watch_;
};

// Makes one, and adds it to the session's subscribers.
std::shared_ptr<Subscriber> Observe(Session& session, Observer::FindSubject find,
                                    Observer::Tell tell, bool spells_labels);
// Observes all the fields of the component of that name, whenever there is one.
std::shared_ptr<Subscriber> ObserveByName(Session& session, std::string_view name,
                                          OnChange on_change);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_CHANGES_OBSERVER_H_
