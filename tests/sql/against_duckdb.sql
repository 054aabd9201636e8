-- Rows that grouping makes up
SELECT link_status(a.href) s, count(*) FROM «D d @/ ->*», «A a d» GROUP BY ROLLUP (s)
SELECT a.href, (SELECT count(*) FROM «A b a.href») FROM «A a @/» GROUP BY ROLLUP (a.href)
SELECT count(*), link_status(@/z) FROM k WHERE n > 100
SELECT CASE WHEN count(*) = 0 THEN doc(@/z).title END FROM «D d @/ ->» WHERE d.depth > 100
SELECT n, (SELECT count(*) || link_status(k.u) FROM range(0)) FROM k

-- A window reads the rows that a CASE around it turns away
SELECT CASE WHEN n = 1 THEN lag(link_status(u)) OVER (ORDER BY n DESC) END FROM k
SELECT n = 1 AND count(doc(u).title) OVER () = 4 FROM k

-- Subqueries
SELECT (SELECT doc(k.u).title) FROM k
SELECT n FROM k WHERE EXISTS (FROM range(2) WHERE link_status(k.u) = 'ok')
SELECT n, t.* FROM k, LATERAL (SELECT link_status(k.u) s) t
SELECT d.url, (SELECT count(*) FROM «A a d») FROM «D d @/ ->*»
SELECT d.url FROM «D d @/ ->*» WHERE d.url NOT IN (SELECT e.url FROM «D e d ->», «A a e» WHERE a.label = 'Lb')
SELECT n, t.*, e.title FROM k, LATERAL (SELECT d.url FROM «D d k.u ->*» ORDER BY 1 DESC LIMIT 2) t, «D e t.url ->»
SELECT count(*) FROM (FROM «D d @/ ->*», «A a d» LIMIT 9 OFFSET 1)
SELECT count(*) FROM (SELECT DISTINCT d.type FROM «D d @/ ->*» LIMIT 2)
FROM (SELECT count(*) FROM «D d @/ ->*» LIMIT 1)
(SELECT d.url FROM «D d @/ ->*» ORDER BY 1 LIMIT 3) ORDER BY url DESC LIMIT 2
(SELECT 1 FROM «D d @/ ->*» LIMIT 3) LIMIT 5

-- CTEs
WITH c AS (SELECT @/a u) FROM (WITH c AS (FROM c UNION SELECT @/b) SELECT d.url FROM c, «D d u ->»)
WITH c AS (SELECT d.url FROM «D d @/ ->») FROM query_table('c')
WITH RECURSIVE r(u) AS (SELECT @/ UNION SELECT a.href FROM r, «A a r.u») SELECT u, link_status(u) FROM r
WITH RECURSIVE r(u, n) AS (SELECT @/, 0 UNION SELECT e.url, n + 1 FROM r, «D e u ->» WHERE n < 6 AND u = (SELECT max(u) FROM r)) FROM r

-- Joins
SELECT href, e.title FROM «A a @/» RIGHT JOIN «A b @/a» USING (href), «D e href =» WHERE a.label IS NULL
SELECT n, d.url FROM k LEFT JOIN «D d k.u ->» ON d.title = 'Tb' OR n = 6
SELECT n, a.href FROM k LEFT JOIN («D d @/ ->*» JOIN «A a d» ON true) ON k.u = d.url
FROM «A a @/» NATURAL JOIN «A b @/»

-- The variable as a value, and stars
SELECT D, to_json(d), d['title'] FROM «D d @/ ->»
SELECT (SELECT d), (SELECT to_json(d) FROM «A a d» LIMIT 1) FROM «D d @/ ->»
WITH t AS (SELECT 7 d) SELECT (SELECT d FROM t) FROM «D d @/ ->»
SELECT COLUMNS(['url', 'title']), COLUMNS('^(de)pth') AS "\1" FROM «D d @/ ->»

-- Plain SQL that the token pass must leave alone
SELECT DISTINCT ON (n) contains(u, 'a'), [x FOR x IN ['a'] IF contains(x, 'a')] FROM k
SELECT n FROM (SELECT 1) contains LEFT JOIN k ON true
SELECT 'ab'.contains('a'), e'a\'b', $t$ ? $x $t$, 1_000, 0x10 /* a /* b */ c */
SELECT current_timestamp::DATE > DATE '2020-01-01'

-- Under a LIMIT the batches are small; each of these would be wrong if cut in the wrong place
WITH c AS (FROM «D d @/ ->*») SELECT c.url, b.title FROM c, c b LIMIT 99
WITH c AS (FROM «D d @/ ->*») SELECT n, c.url FROM k LEFT JOIN c ON u = url OR depth > n LIMIT 99
WITH c AS (FROM «D d @/ ->*») SELECT n FROM k WHERE u || '' NOT IN (SELECT url FROM c) LIMIT 99
WITH c AS (FROM «D d @/ ->*») SELECT DISTINCT a.href, link_status(a.href) FROM c LEFT JOIN «A a c.url» ON true LIMIT 99
WITH c AS (FROM «D d @/ ->*»), b AS (SELECT max(depth) FROM c) FROM b LIMIT 99
SELECT count(*) FROM (FROM «D d @/ ->*») LIMIT 99
SELECT x.url, y.title FROM (FROM «D d @/ ->*») x, (FROM «D d @/ ->*») y LIMIT 99
FROM (SELECT DISTINCT type FROM «D d @/ ->*») LIMIT 99
