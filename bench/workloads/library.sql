-- The kinds of statement that orders.sql has, on another schema and other data.
CREATE TABLE author(id INTEGER PRIMARY KEY, name TEXT, born INTEGER);
CREATE TABLE book(id INTEGER PRIMARY KEY, title TEXT, author INTEGER, pages INTEGER, price REAL);
CREATE TABLE loan(book INTEGER, reader INTEGER, days INTEGER);
CREATE INDEX book_author ON book(author);
WITH RECURSIVE k(x) AS (VALUES(1) UNION ALL SELECT x + 1 FROM k WHERE x < 9000)
INSERT INTO author SELECT x, printf('%s %05d', 'writer', x * 613 % 9001), 1800 + x % 200 FROM k;
WITH RECURSIVE k(x) AS (VALUES(1) UNION ALL SELECT x + 1 FROM k WHERE x < 70000)
INSERT INTO book
  SELECT x, 'volume ' || (x * 101 % 65537) || ' part ' || (x % 9), x * 17 % 9000 + 1, 40 + x % 900,
         x % 61 * 0.75 FROM k;
INSERT INTO loan SELECT id * 13 % 70000 + 1, id % 2500, id % 45 FROM book WHERE pages > 200;
CREATE INDEX loan_reader ON loan(reader, days);
SELECT born / 10, count(*), avg(pages) FROM author, book WHERE book.author = author.id
  GROUP BY 1 ORDER BY 2, 1 LIMIT 4;
SELECT name, sum(days) AS kept FROM loan JOIN book ON book.id = loan.book
  JOIN author ON author.id = book.author WHERE reader < 1200 GROUP BY name ORDER BY kept DESC, name
  LIMIT 3;
SELECT count(*), min(price) FROM book WHERE title LIKE 'volume 1%part 3';
SELECT count(DISTINCT length(title) * pages) FROM book;
UPDATE book SET price = price + 2, title = substr(title, 3) WHERE pages < 300;
DELETE FROM loan WHERE days > 35;
DELETE FROM book WHERE author IN (SELECT id FROM author WHERE born < 1820);
SELECT count(*), sum(pages) FROM book WHERE id NOT IN (SELECT book FROM loan);
