-- Inserts, indexes, joins, groups, sorts, updates and deletes.
CREATE TABLE customer(id INTEGER PRIMARY KEY, name TEXT, region INTEGER);
CREATE TABLE sale(id INTEGER PRIMARY KEY, customer INTEGER, amount REAL, note TEXT);
CREATE INDEX sale_customer ON sale(customer);
BEGIN;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 4000)
INSERT INTO customer SELECT i, 'customer ' || (i * 7919 % 10007), i % 23 FROM n;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 40000)
INSERT INTO sale SELECT i, i * 31 % 4000 + 1, i % 997 / 4.0, printf('sale %d of %d', i, i % 77) FROM n;
COMMIT;
CREATE INDEX customer_name ON customer(name);
SELECT region, count(*), sum(amount) FROM sale JOIN customer ON customer.id = customer
  GROUP BY region ORDER BY 3 DESC LIMIT 3;
SELECT count(*), max(length(note)) FROM sale WHERE note LIKE '%7 of 1%';
SELECT note FROM sale ORDER BY amount DESC, note LIMIT 3 OFFSET 500;
SELECT count(DISTINCT substr(note, 1, 8)) FROM sale;
SELECT count(*) FROM customer
  WHERE (SELECT avg(amount) FROM sale WHERE sale.customer = customer.id) > 120;
UPDATE sale SET amount = amount * 1.5, note = upper(note) WHERE id % 3 = 0;
DELETE FROM sale WHERE customer IN (SELECT id FROM customer WHERE region < 5);
SELECT count(*), total(amount) FROM sale;
