// For each lesson, in order: answers that are right, beside its solution, and plausible wrong ones.

export const ANSWERS: { right: string[]; wrong: string[] }[] = [
  {
    right: [
      "INSERT INTO {Name, Position, Health} VALUES ('Owl', 0, -1, 12)",
      "insert into {Health, Name, Position} (name, hp, x, y) values ('owl', 12, 1, 1); select * from Name",
      "INSERT INTO Name VALUES ('owl'); UPDATE Name ADD Position(x = 1, y = 2), Health(hp = 12) WHERE name = 'owl'",
    ],
    wrong: [
      "INSERT INTO {Name, Health} VALUES ('owl', 12)",
      "INSERT INTO Name VALUES ('owl'); INSERT INTO Position VALUES (1, 1); INSERT INTO Health VALUES (12)",
      "UPDATE {Name, Health} SET name = 'owl', hp = 12 WHERE name = 'hare'",
      "INSERT INTO {Name, Position, Health} VALUES ('owl', 12, 5, 5)",
    ],
  },
  {
    right: [
      "SELECT x, entity FROM {Velocity, NOT Frozen, Position}",
      "SELECT entity, x FROM Position JOIN Velocity USING (entity) WHERE NOT entity HAS Frozen ORDER BY x DESC",
    ],
    wrong: [
      "SELECT entity, x FROM {Position, Velocity} LIMIT 2",
      "SELECT entity, x FROM Position WHERE x < 3",
      "SELECT entity, x FROM {Position, NOT Frozen}",
      "SELECT entity, x, dx FROM {Position, Velocity, NOT Frozen}",
      "DELETE FROM {Frozen}; SELECT entity, x FROM {Position, Velocity}",
    ],
  },
  {
    right: ["UPDATE Wet REMOVE Burning", "UPDATE Burning REMOVE Burning WHERE entity HAS Wet"],
    wrong: [
      "UPDATE Burning REMOVE Burning",
      "DELETE FROM {Burning, Wet}",
      "UPDATE {Burning, Wet} REMOVE Burning, Wet",
    ],
  },
  {
    right: [
      "CREATE COMPONENT Chosen STORAGE SPARSE; UPDATE {Selected} ADD Chosen REMOVE Selected",
      "DROP COMPONENT Stunned; alter component selected set storage sparse",
    ],
    wrong: [
      "UPDATE {Selected} REMOVE Selected",
      "UPDATE Unit ADD Selected",
      "CREATE COMPONENT Chosen STORAGE SPARSE; UPDATE Unit ADD Chosen WHERE hp < 100; UPDATE Unit REMOVE Selected",
    ],
  },
  {
    right: [
      "SELECT count(*), target->Name.name AS name FROM Fears GROUP BY name",
      "SELECT name, count(source) FROM Fears JOIN Name n ON n.entity = target GROUP BY name",
    ],
    wrong: [
      "SELECT source->Name.name, count(*) FROM Fears GROUP BY 1",
      "SELECT target, count(*) FROM Fears GROUP BY 1",
      "VALUES ('fox', 2), ('owl', 1)",
    ],
  },
  {
    right: [
      "normalize ship (gun_ammo, gun_range) into gun",
      `CREATE COMPONENT Gun (gun_range INT, gun_ammo INT);
       UPDATE Ship s ADD Gun(gun_range = s.gun_range, gun_ammo = s.gun_ammo) WHERE s.gun_ammo IS NOT NULL;
       ALTER COMPONENT Ship DROP COLUMN gun_range; ALTER COMPONENT Ship DROP COLUMN gun_ammo`,
    ],
    wrong: [
      "NORMALIZE Ship (gun_range) INTO Gun",
      "NORMALIZE Ship (fuel, gun_range, gun_ammo) INTO Gun",
      "NORMALIZE Ship (gun_range, gun_ammo) INTO Weapon",
    ],
  },
  {
    right: [
      "UPDATE {Unit} SET x = 1 + x; SELECT sum(x) FROM Unit",
      "update unit set x = x + 1.0 where hp >= 0",
    ],
    wrong: [
      "UPDATE Unit SET x = x + 1, hp = hp",
      "UPDATE Unit SET x = x + 1, hp = hp; SELECT sum(hp) FROM Unit",
      "UPDATE Unit SET x = x + 1; UPDATE Unit SET hp = hp + 1 WHERE x = 5",
      "UPDATE Unit SET x = x + 1 WHERE x = 1 OR x = 20000",
    ],
  },
  {
    right: [
      "CREATE SYSTEM bury AS DELETE FROM {Position, Health} WHERE hp < 1",
      "CREATE SYSTEM reap BEFORE move AS DELETE FROM {Health} WHERE NOT hp > 0",
    ],
    wrong: [
      "CREATE SYSTEM reap AS DELETE FROM Health WHERE hp <= 0",
      "CREATE SYSTEM reap AS DELETE FROM {Health} WHERE hp < 0",
      "CREATE SYSTEM reap AS DELETE FROM {Health} WHERE hp <= 1",
      "DELETE FROM {Health} WHERE hp <= 0",
    ],
  },
  {
    right: [
      "UPDATE Body SET pos.x = pos.x + vel.x, pos.y = pos.y + vel.y",
      "UPDATE {Body} SET pos = vel + pos",
    ],
    wrong: [
      "UPDATE Body SET pos.x = pos.x + vel.x",
      "UPDATE Body SET pos = vel",
      "SELECT pos + vel FROM Body",
    ],
  },
  {
    right: [
      "SELECT lead(x) OVER (PARTITION BY lane ORDER BY x) - x AS gap, name FROM Racer",
      "SELECT name, (SELECT min(o.x) FROM Racer o WHERE o.lane = r.lane AND o.x > r.x) - x FROM Racer r",
    ],
    wrong: [
      "SELECT name, lag(x) OVER (ORDER BY x DESC) - x FROM Racer",
      "SELECT name, x - lag(x) OVER (PARTITION BY lane ORDER BY x) FROM Racer",
      "SELECT name, max(x) OVER (PARTITION BY lane) - x FROM Racer",
    ],
  },
  {
    right: [
      "UPDATE {} e ADD Health(hp = (SELECT old_hp FROM Log WHERE who = e.entity)) WHERE e.entity IN (SELECT who FROM Log)",
      `UPDATE Health h SET hp = old_hp FROM Log WHERE who = h.entity;
       INSERT INTO Health (entity, hp) SELECT who, old_hp FROM Log WHERE change = 'removed'`,
    ],
    wrong: [
      "UPDATE Health h SET hp = old_hp FROM Log WHERE who = h.entity",
      "INSERT INTO Health SELECT old_hp FROM Log",
      "RESTORE sent",
    ],
  },
];
