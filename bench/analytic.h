// Twenty analytic queries in the manner of TPC-H, on a warehouse whose rows are formulas. The size
// is the number of order lines. Every engine runs the same text, and none has an index.
#ifndef ENTABLE_BENCH_ANALYTIC_H_
#define ENTABLE_BENCH_ANALYTIC_H_

#include <algorithm>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "bench/data.h"
#include "bench/harness.h"

namespace entable::bench {

// Days count from the first order. Each table has a column `i` to make its rows from.
inline std::vector<std::string> WarehouseSetup(std::int64_t lines) {
  const std::int64_t suppliers = std::max<std::int64_t>(lines / 600, 4);
  const std::int64_t customers = std::max<std::int64_t>(lines / 40, 3);
  const std::int64_t parts = std::max<std::int64_t>(lines / 30, 1);
  const auto draw = DrawInSql;
  const auto one_of = [](std::int64_t stream, std::initializer_list<std::string> words) {
    std::string choice = "CASE " + DrawInSql(stream, std::ssize(words));
    int number = 0;
    for (const std::string& word : words)
      choice += " WHEN " + std::to_string(number++) + " THEN '" + word + "'";
    return choice + " END";
  };
  const auto colour = [&](std::int64_t stream) {
    return one_of(stream, {"amber", "azure", "coral", "green", "ivory", "khaki", "lilac", "mauve",
                           "ochre", "olive", "peach", "sepia", "slate", "umber", "wheat"});
  };
  const auto money = [](std::int64_t stream, std::int64_t most) {
    return "CAST(" + DrawInSql(stream, most * 100) + " AS DOUBLE) / 100";
  };
  const auto numbers = [](std::int64_t count) {
    return " FROM range(" + std::to_string(count) + ") AS numbers(i)";
  };
  const auto supplier_of = [&](const std::string& part, const std::string& nth) {
    return "(" + part + " * 7 + " + nth + " * " + std::to_string(suppliers / 4) + ") % " +
           std::to_string(suppliers);
  };
  const std::string quarter = "CAST((i - i % 4) / 4 AS BIGINT)";
  return {
      "CREATE TABLE region (r_key INT, r_name TEXT)",
      "CREATE TABLE nation (n_key INT, n_name TEXT, n_region INT)",
      "CREATE TABLE supplier (s_key INT, s_name TEXT, s_nation INT, s_balance DOUBLE, s_note TEXT)",
      "CREATE TABLE customer (c_key INT, c_name TEXT, c_nation INT, c_balance DOUBLE, c_trade "
      "TEXT)",
      "CREATE TABLE part (p_key INT, p_name TEXT, p_brand TEXT, p_type TEXT, p_size INT, p_box "
      "TEXT)",
      "CREATE TABLE stock (k_part INT, k_supplier INT, k_count INT, k_cost DOUBLE)",
      R"(CREATE TABLE orders (o_key INT, o_customer INT, o_status TEXT, o_total DOUBLE, o_day INT,
           o_priority TEXT, o_note TEXT))",
      R"(CREATE TABLE line (l_order INT, l_part INT, l_supplier INT, l_quantity INT, l_price DOUBLE,
           l_discount DOUBLE, l_tax DOUBLE, l_flag TEXT, l_status TEXT, l_shipped INT,
           l_promised INT, l_received INT, l_mode TEXT))",
      "INSERT INTO region SELECT i, 'region ' || i" + numbers(5),
      "INSERT INTO nation SELECT i, 'nation ' || i, i % 5" + numbers(25),
      "INSERT INTO supplier SELECT i, 'supplier number ' || i, " + draw(1, 25) + ", " +
          money(2, 10'000) + ", " + colour(3) + " || ' goods, ' || " + colour(4) +
          numbers(suppliers),
      "INSERT INTO customer SELECT i, 'customer number ' || i, " + draw(5, 25) + ", " +
          money(6, 10'000) + ", " + one_of(7, {"smith", "miller", "weaver", "mason", "brewer"}) +
          numbers(customers),
      "INSERT INTO part SELECT i, " + colour(8) + " || ' and ' || " + colour(9) +
          " || ' pattern', 'brand ' || " + draw(10, 25) + ", " +
          one_of(11, {"plain", "fine", "large", "small", "spare", "offer"}) + " || ' ' || " +
          one_of(12, {"cast", "forged", "drawn", "milled", "etched"}) + " || ' ' || " +
          one_of(13, {"iron", "brass", "tin", "lead", "zinc"}) + ", 1 + " + draw(14, 50) +
          ", 'box ' || " + draw(15, 40) + numbers(parts),
      "INSERT INTO stock SELECT " + quarter + ", " + supplier_of(quarter, "i % 4") + ", " +
          draw(16, 10'000) + ", " + money(17, 1'000) + numbers(parts * 4),
      "INSERT INTO orders SELECT i, " + draw(18, customers * 2 / 3) + ", " +
          one_of(19, {"open", "done"}) + ", " + money(20, 400'000) + ", " + draw(21, 2'400) + ", " +
          one_of(22, {"1 urgent", "2 high", "3 usual", "4 low", "5 none"}) + ", 'pack in ' || " +
          colour(23) + " || ' paper, tie with ' || " + colour(24) + numbers(lines / 4),
      "INSERT INTO line SELECT o_key, " + draw(25, parts) + ", " +
          supplier_of(draw(25, parts), draw(26, 4)) + ", 1 + " + draw(27, 50) + ", " +
          money(28, 100'000) + ", CAST(" + draw(29, 11) + " AS DOUBLE) / 128, CAST(" + draw(30, 9) +
          " AS DOUBLE) / 128, " + one_of(31, {"R", "A", "N", "N"}) + ", " + one_of(32, {"O", "F"}) +
          ", o_day + " + draw(33, 120) + ", o_day + 30 + " + draw(34, 60) + ", o_day + " +
          draw(33, 120) + " + 1 + " + draw(35, 30) + ", " +
          one_of(36, {"air", "barge", "cart", "mule", "post", "rail", "ship"}) + numbers(lines) +
          " JOIN orders ON o_key = " + quarter + " ORDER BY i",
  };
}

// The first column of each is a number, and its rows have one order.
inline std::vector<std::pair<std::string, std::string>> AnalyticQueries() {
  return {
      {"pricing", R"(SELECT sum(l_price * (1 - l_discount) * (1 + l_tax)), l_flag, l_status,
          sum(l_quantity), sum(l_price), sum(l_price * (1 - l_discount)), avg(l_quantity),
          avg(l_price), avg(l_discount), count(*)
        FROM line WHERE l_shipped <= 2400 GROUP BY l_flag, l_status ORDER BY l_flag, l_status)"},
      {"cheapest", R"(SELECT s_balance, s_name, n_name, p_key, s_note
        FROM part, supplier, stock, nation, region
        WHERE p_key = k_part AND s_key = k_supplier AND p_size = 15 AND p_type LIKE '%brass'
          AND s_nation = n_key AND n_region = r_key AND r_name = 'region 3'
          AND k_cost = (SELECT min(k_cost) FROM stock, supplier, nation, region
            WHERE k_part = p_key AND s_key = k_supplier AND s_nation = n_key AND n_region = r_key
              AND r_name = 'region 3')
        ORDER BY s_balance DESC, n_name, s_name, p_key LIMIT 100)"},
      {"unshipped", R"(SELECT sum(l_price * (1 - l_discount)) AS revenue, l_order, o_day
        FROM customer, orders, line
        WHERE c_trade = 'mason' AND c_key = o_customer AND l_order = o_key AND o_day < 1170
          AND l_shipped > 1170
        GROUP BY l_order, o_day ORDER BY revenue DESC, o_day LIMIT 10)"},
      {"late_orders", R"(SELECT count(*), o_priority FROM orders
        WHERE o_day >= 550 AND o_day < 640
          AND EXISTS (SELECT 1 FROM line WHERE l_order = o_key AND l_promised < l_received)
        GROUP BY o_priority ORDER BY o_priority)"},
      {"local_volume", R"(SELECT sum(l_price * (1 - l_discount)) AS revenue, n_name
        FROM customer, orders, line, supplier, nation, region
        WHERE c_key = o_customer AND l_order = o_key AND l_supplier = s_key AND c_nation = s_nation
          AND s_nation = n_key AND n_region = r_key AND r_name = 'region 2'
          AND o_day >= 730 AND o_day < 1095
        GROUP BY n_name ORDER BY revenue DESC)"},
      {"forecast", R"(SELECT sum(l_price * l_discount) FROM line
        WHERE l_shipped >= 730 AND l_shipped < 1095 AND l_discount BETWEEN 0.035 AND 0.06
          AND l_quantity < 24)"},
      {"trade", R"(SELECT sum(volume), seller, buyer, year FROM (
          SELECT a.n_name AS seller, b.n_name AS buyer, l_shipped - l_shipped % 365 AS year,
                 l_price * (1 - l_discount) AS volume
          FROM supplier, line, orders, customer, nation a, nation b
          WHERE s_key = l_supplier AND o_key = l_order AND c_key = o_customer AND s_nation = a.n_key
            AND c_nation = b.n_key AND l_shipped BETWEEN 1095 AND 1824
            AND (a.n_name = 'nation 6' AND b.n_name = 'nation 7'
                 OR a.n_name = 'nation 7' AND b.n_name = 'nation 6')) shipping
        GROUP BY seller, buyer, year ORDER BY seller, buyer, year)"},
      {"share",
       R"(SELECT sum(CASE WHEN seller = 'nation 2' THEN volume ELSE 0 END) / sum(volume), year
        FROM (SELECT o_day - o_day % 365 AS year, l_price * (1 - l_discount) AS volume,
                     b.n_name AS seller
          FROM part, supplier, line, orders, customer, nation a, nation b, region
          WHERE p_key = l_part AND s_key = l_supplier AND l_order = o_key AND o_customer = c_key
            AND c_nation = a.n_key AND a.n_region = r_key AND r_name = 'region 1'
            AND s_nation = b.n_key AND o_day BETWEEN 1095 AND 1824 AND p_type = 'fine drawn tin') sales
        GROUP BY year ORDER BY year)"},
      {"profit", R"(SELECT sum(l_price * (1 - l_discount) - k_cost * l_quantity), n_name,
          o_day - o_day % 365 AS year
        FROM part, supplier, line, stock, orders, nation
        WHERE s_key = l_supplier AND k_supplier = l_supplier AND k_part = l_part AND p_key = l_part
          AND o_key = l_order AND s_nation = n_key AND p_name LIKE '%green%'
        GROUP BY n_name, o_day - o_day % 365 ORDER BY n_name, year DESC)"},
      {"returns",
       R"(SELECT sum(l_price * (1 - l_discount)) AS revenue, c_key, c_name, c_balance, n_name
        FROM customer, orders, line, nation
        WHERE c_key = o_customer AND l_order = o_key AND o_day >= 640 AND o_day < 730
          AND l_flag = 'R' AND c_nation = n_key
        GROUP BY c_key, c_name, c_balance, n_name ORDER BY revenue DESC LIMIT 20)"},
      {"stock_value", R"(SELECT sum(k_cost * k_count) AS worth, k_part FROM stock, supplier, nation
        WHERE k_supplier = s_key AND s_nation = n_key AND n_name = 'nation 7'
        GROUP BY k_part
        HAVING sum(k_cost * k_count) > (SELECT sum(k_cost * k_count) / 2000
          FROM stock, supplier, nation
          WHERE k_supplier = s_key AND s_nation = n_key AND n_name = 'nation 7')
        ORDER BY worth DESC)"},
      {"modes",
       R"(SELECT sum(CASE WHEN o_priority IN ('1 urgent', '2 high') THEN 1 ELSE 0 END), l_mode,
          sum(CASE WHEN o_priority <> '1 urgent' AND o_priority <> '2 high' THEN 1 ELSE 0 END)
        FROM orders, line
        WHERE o_key = l_order AND l_mode IN ('post', 'ship') AND l_promised < l_received
          AND l_shipped < l_promised AND l_received >= 730 AND l_received < 1095
        GROUP BY l_mode ORDER BY l_mode)"},
      {"order_counts", R"(SELECT count(*) AS customers, placed FROM (
          SELECT c_key, count(o_key) AS placed
          FROM customer LEFT JOIN orders ON c_key = o_customer AND o_note NOT LIKE '%coral%slate%'
          GROUP BY c_key) counted
        GROUP BY placed ORDER BY customers DESC, placed DESC)"},
      {"promotion",
       R"(SELECT sum(CASE WHEN p_type LIKE 'offer%' THEN l_price * (1 - l_discount) ELSE 0 END)
          / sum(l_price * (1 - l_discount))
        FROM line, part WHERE l_part = p_key AND l_shipped >= 1340 AND l_shipped < 1370)"},
      {"best_supplier", R"(WITH earned AS (
          SELECT l_supplier, sum(l_price * (1 - l_discount)) AS revenue FROM line
          WHERE l_shipped >= 1460 AND l_shipped < 1550 GROUP BY l_supplier)
        SELECT revenue, s_key, s_name FROM supplier, earned
        WHERE s_key = l_supplier AND revenue = (SELECT max(revenue) FROM earned) ORDER BY s_key)"},
      {"supplier_counts", R"(SELECT count(DISTINCT k_supplier) AS suppliers, p_brand, p_type, p_size
        FROM stock, part
        WHERE p_key = k_part AND p_brand <> 'brand 4' AND p_type NOT LIKE 'small milled%'
          AND p_size IN (2, 8, 13, 21, 27, 34, 41, 48)
          AND k_supplier NOT IN (SELECT s_key FROM supplier WHERE s_note LIKE '%ochre%umber%')
        GROUP BY p_brand, p_type, p_size ORDER BY suppliers DESC, p_brand, p_type, p_size)"},
      {"small_orders", R"(SELECT sum(l_price) / 7 FROM line, part
        WHERE p_key = l_part AND p_brand = 'brand 12' AND p_box = 'box 20'
          AND l_quantity < (SELECT avg(l_quantity) / 5 FROM line WHERE l_part = p_key))"},
      {"large_orders", R"(SELECT o_total, c_name, c_key, o_key, o_day, sum(l_quantity)
        FROM customer, orders, line
        WHERE o_key IN (SELECT l_order FROM line GROUP BY l_order HAVING sum(l_quantity) > 188)
          AND c_key = o_customer AND o_key = l_order
        GROUP BY c_name, c_key, o_key, o_day, o_total ORDER BY o_total DESC, o_day LIMIT 100)"},
      {"discounted", R"(SELECT sum(l_price * (1 - l_discount)) FROM line, part
        WHERE p_key = l_part AND p_brand = 'brand 1' AND p_box IN ('box 1', 'box 2', 'box 3')
              AND l_quantity BETWEEN 1 AND 11 AND p_size <= 15 AND l_mode IN ('air', 'post')
           OR p_key = l_part AND p_brand = 'brand 9' AND p_box IN ('box 11', 'box 12', 'box 13')
              AND l_quantity BETWEEN 10 AND 20 AND p_size <= 30 AND l_mode IN ('air', 'post')
           OR p_key = l_part AND p_brand = 'brand 17' AND p_box IN ('box 21', 'box 22', 'box 23')
              AND l_quantity BETWEEN 20 AND 30 AND p_size <= 45 AND l_mode IN ('air', 'post'))"},
      {"waiting", R"(SELECT count(*) AS waits, s_name FROM supplier, line a, orders, nation
        WHERE s_key = a.l_supplier AND o_key = a.l_order AND o_status = 'done'
          AND a.l_received > a.l_promised AND s_nation = n_key AND n_name = 'nation 20'
          AND EXISTS (SELECT 1 FROM line b WHERE b.l_order = a.l_order AND b.l_supplier <> a.l_supplier)
          AND NOT EXISTS (SELECT 1 FROM line c WHERE c.l_order = a.l_order
                          AND c.l_supplier <> a.l_supplier AND c.l_received > c.l_promised)
        GROUP BY s_name ORDER BY waits DESC, s_name LIMIT 100)"},
  };
}

// Window functions over every line. The keys break all ties, so that the answer is determined.
inline std::vector<std::pair<std::string, std::string>> WindowQueries() {
  const auto total = [](const std::string& call) {
    return "SELECT CAST(sum(w * l_quantity) AS DOUBLE) FROM (SELECT l_quantity, " + call +
           " AS w FROM line) AS numbered";
  };
  const std::string history = "PARTITION BY l_supplier ORDER BY l_shipped, l_order, l_price";
  return {
      {"rank", total("rank() OVER (ORDER BY l_price DESC)")},
      {"lag", total("lag(l_price) OVER (" + history + ")")},
      {"moving_average", total("avg(l_price) OVER (" + history + " ROWS 99 PRECEDING)")},
  };
}

inline std::vector<Workload> AnalyticWorkloads(Trial (*build)(const std::string&, std::int64_t)) {
  std::vector<Workload> workloads;
  for (const auto& [name, sql] : AnalyticQueries())
    workloads.push_back({"analytic_" + name, std::bind_front(build, sql)});
  for (const auto& [name, sql] : WindowQueries())
    workloads.push_back({"window_" + name, std::bind_front(build, sql)});
  return workloads;
}

}  // namespace entable::bench

#endif  // ENTABLE_BENCH_ANALYTIC_H_
