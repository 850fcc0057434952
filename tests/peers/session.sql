-- A session of SQLite's shell that reaches its parser, planner, B-trees, JSON, dates and floats.
CREATE TABLE item(id INTEGER PRIMARY KEY, name TEXT COLLATE NOCASE, price REAL, tags TEXT, data BLOB);
CREATE TABLE audit(item, was, now);
CREATE TRIGGER repriced AFTER UPDATE OF price ON item BEGIN
  INSERT INTO audit VALUES (old.id, old.price, new.price);
END;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)
INSERT INTO item SELECT i, printf('%s-%04x', char(65 + i % 26, 228 + i % 3), i * 7919 % 65536),
  i * 37 % 1000 / 8.0, json_array(i % 3, i % 5, json_object('k', i)), zeroblob(i % 300) FROM n;
CREATE INDEX by_name ON item(name, price DESC);
BEGIN; DELETE FROM item; ROLLBACK;
UPDATE item SET price = price * 1.075 WHERE id % 97 = 0;
.mode box
SELECT substr(name, 1, 1) AS first, count(*), round(avg(price), 6), max(length(data)) FROM item GROUP BY 1 LIMIT 8;
SELECT item, was, now, rank() OVER (ORDER BY now DESC), sum(now) OVER (ORDER BY item ROWS 2 PRECEDING) FROM audit LIMIT 8;
.mode json
SELECT a.id, b.name, a.tags ->> '$[2].k' FROM item a JOIN item b ON a.price = b.price AND a.id < b.id
  WHERE a.name GLOB 'Q*f' ORDER BY 1, 2 LIMIT 8;
.mode list
SELECT 1e308 * 10, 0.1 + 0.2, 9223372036854775807 + 1, -9223372036854775808 / 7, 1e-320, cast('12.5e3x' AS REAL);
SELECT printf('%.20f %e %,d %5.2s', 1.0 / 3, 6.02214076e23, 1234567890123, 'abc'), sqrt(2), exp(1), pow(2, 0.5);
SELECT datetime('2024-02-29 12:00', '+1 year', 'weekday 0'), julianday('1969-07-20 20:17:40');
SELECT hex(sha3_query('SELECT * FROM item ORDER BY name, id')), decimal_mul('123456789.123', '987654321.987');
VACUUM;
PRAGMA integrity_check;
