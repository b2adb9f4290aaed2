// Two processes play one game over loopback. Each hears the other's input three ticks late, guesses
// meanwhile, and rolls back when it guessed wrong. They compare a checksum of every settled tick. A
// fault is planted in the guest, and the host finds it, down to the entity and the field.
#include <arpa/inet.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdint>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>

#include "entable/entable.h"

namespace {

constexpr std::int64_t kTicks = 60;
constexpr std::int64_t kDelay = 3;
constexpr std::int64_t kFaultyTick = 40;

constexpr const char* kGame = R"(
  CREATE COMPONENT Ship (player INT, x FLOAT, speed FLOAT DEFAULT 0, fuel INT DEFAULT 100);
  CREATE SINGLETON Input (host INT DEFAULT 0, guest INT DEFAULT 0);
  INSERT INTO Ship (player, x) SELECT i % 2, random() * 100 FROM range(1000);
  CREATE SYSTEM fly AS UPDATE Ship
    SET speed = speed * 0.9 + if(player = 0, Input.host, Input.guest) * random(), x = x + speed, fuel = fuel - 1)";

void Check(bool succeeded, const char* what) {
  if (!succeeded) throw std::runtime_error(what);
}

class Connection {
 public:
  explicit Connection(int socket) : socket_(socket) { Check(socket >= 0, "no connection"); }

  // The host sends first, so that neither waits for ever.
  std::string Exchange(const std::string& mine, bool is_host) const {
    if (is_host) Send(mine);
    std::string theirs = Receive(std::stoul(Receive(kDigitsOfSize)));
    if (!is_host) Send(mine);
    return theirs;
  }

 private:
  static constexpr std::size_t kDigitsOfSize = 8;

  void Send(const std::string& message) const {
    std::string bytes = std::to_string(message.size());
    bytes.resize(kDigitsOfSize, ' ');
    bytes += message;
    Check(send(socket_, bytes.data(), bytes.size(), 0) == std::ssize(bytes), "cannot send");
  }
  std::string Receive(std::size_t size) const {
    std::string bytes(size, 0);
    Check(size == 0 || recv(socket_, bytes.data(), size, MSG_WAITALL) == std::ssize(bytes),
          "cannot receive");
    return bytes;
  }

  int socket_;
};

class Player {
 public:
  Player(Connection connection, bool is_host) : connection_(connection), is_host_(is_host) {
    world_.query(kGame).value();
    before_.emplace(0, world_.fork());
  }

  void Play() {
    for (std::int64_t tick = 0; tick < kTicks + kDelay; ++tick) {
      Simulate(tick);
      if (tick < kDelay) continue;
      const std::int64_t settled = tick - kDelay;
      const int theirs = std::stoi(Exchange(std::to_string(OwnInput(settled))));
      const bool guessed_wrong = theirs != last_heard_;
      last_heard_ = theirs;
      rollbacks_ += guessed_wrong ? 1 : 0;
      if (guessed_wrong) Replay(settled, tick);
      if (!CompareAfter(settled)) Replay(settled + 1, tick);
      before_.erase(settled);
    }
    if (is_host_) std::cout << "mended, and in step at tick " << kTicks << '\n';
  }

 private:
  std::string Exchange(const std::string& mine) const {
    return connection_.Exchange(mine, is_host_);
  }
  int OwnInput(std::int64_t tick) const {
    return static_cast<int>(tick / (is_host_ ? 5 : 7) % 3) - 1;
  }

  // The guess is that the other player does as they last did.
  void Simulate(std::int64_t tick) {
    const int own = OwnInput(tick);
    world_
        .query("UPDATE Input SET host = ?, guest = ?; TICK", is_host_ ? own : last_heard_,
               is_host_ ? last_heard_ : own)
        .value();
    if (!is_host_ && tick + 1 == kFaultyTick)
      world_.query("UPDATE Ship SET fuel = fuel + 1 WHERE entity = #7").value();
    before_.insert_or_assign(tick + 1, world_.fork());
  }

  void Replay(std::int64_t first, std::int64_t last) {
    world_ = before_.at(first).fork();
    for (std::int64_t tick = first; tick <= last; ++tick) Simulate(tick);
  }

  // If the two differ, each sends the patch of that tick, and the guest takes the host's.
  bool CompareAfter(std::int64_t tick) {
    const entable::World& agreed = before_.at(tick);
    entable::World& mine = before_.at(tick + 1);
    const std::string checksum = std::to_string(mine.checksum().value());
    if (Exchange(checksum) == checksum) return true;
    entable::World theirs = agreed.fork();
    theirs.apply(Exchange(mine.diff(agreed).value())).value();
    if (is_host_) {
      Report(tick + 1, mine, theirs);
    } else {
      mine = std::move(theirs);
    }
    return false;
  }

  void Report(std::int64_t tick, const entable::World& mine, const entable::World& theirs) const {
    std::cout << "tick " << tick << " differs, after " << rollbacks_ << " rollbacks\n";
    entable::World both = mine.fork();
    both.query("SNAPSHOT mine").value();
    both.apply(theirs.diff(mine).value()).value();
    const entable::QueryResult changes =
        both.query("SELECT * FROM changes(Ship, SNAPSHOT mine)").value();
    for (std::size_t row = 0; row < changes.row_count(); ++row) {
      for (std::size_t old = 2; old < changes.columns().size(); old += 2) {
        if (changes.at(row, old) == changes.at(row, old + 1)) continue;
        std::cout << to_string(changes.at(row, 0)) << " has Ship."
                  << changes.columns()[old].name.substr(4) << ' ' << to_string(changes.at(row, old))
                  << " here, and " << to_string(changes.at(row, old + 1)) << " there\n";
      }
    }
  }

  Connection connection_;
  bool is_host_;
  entable::World world_;
  // The world before each tick that is not settled yet.
  std::map<std::int64_t, entable::World> before_;
  int last_heard_ = 0;
  int rollbacks_ = 0;
};

int PlayBoth() {
  sockaddr_in loopback = {};
  loopback.sin_family = AF_INET;
  loopback.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  auto* address = reinterpret_cast<sockaddr*>(&loopback);
  socklen_t size = sizeof loopback;
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  Check(listener >= 0 && bind(listener, address, size) == 0 && listen(listener, 1) == 0 &&
            getsockname(listener, address, &size) == 0,
        "cannot listen");
  const pid_t guest = fork();
  Check(guest >= 0, "cannot start the guest");
  if (guest == 0) {
    const int line = socket(AF_INET, SOCK_STREAM, 0);
    Check(line >= 0 && connect(line, address, size) == 0, "cannot connect");
    Player(Connection(line), /*is_host=*/false).Play();
    return 0;
  }
  Player(Connection(accept(listener, nullptr, nullptr)), /*is_host=*/true).Play();
  int status = 1;
  waitpid(guest, &status, 0);
  return status == 0 ? 0 : 1;
}

}  // namespace

int main() {
  try {
    return PlayBoth();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
