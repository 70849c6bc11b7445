-- Goes before each query: every client wants the same stays, in the same order.
\set turn :turn + 1
\set listing 1 + :turn / 100
\set first 1 + :turn % 100 * 3
\set last :first + 3
\set guest random(1, 1000000)
\set key random(1, 1000000000000000000)
