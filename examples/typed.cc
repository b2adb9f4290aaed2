// Entable as the ECS of a program: C++ and SQL work on the same components.
#include <entable/entable.h>

#include <iostream>
#include <string>

struct Position {
  float x, y;
};
ENTABLE_COMPONENT(Position, x, y);

struct Velocity {
  float dx, dy;
};
ENTABLE_COMPONENT(Velocity, dx, dy);

struct Name {
  std::string name;
};
ENTABLE_COMPONENT(Name, name);

struct Docked {};
ENTABLE_COMPONENT(Docked);

void Move(entable::World& world) {
  world.each<Position, const Velocity, entable::Not<Docked>>([](Position& p, const Velocity& v) {
    p.x += v.dx;
    p.y += v.dy;
  });
}

int main() {
  entable::World world;
  world.declare<Docked>().value();
  const entable::Entity tern = world.spawn(Name{"Tern"}, Position{0, 0}, Velocity{4, 1});
  world.spawn(Name{"Skua"}, Position{0, 5}, Velocity{1, 0});

  world.add_system("move", Move).value();
  world.query("CREATE SYSTEM dock AS UPDATE Position ADD Docked WHERE x >= 10").value();
  world.query("TICK 5").value();

  auto ships = world.query("SELECT name, x FROM {Name, Position} ORDER BY name").value();
  for (auto [name, x] : ships.rows<std::string, float>()) std::cout << name << " at " << x << '\n';

  world.destroy(tern).value();
  const entable::Result<Position> gone = world.get<Position>(tern);
  std::cout << to_string(gone.error().code) << '\n';
}
