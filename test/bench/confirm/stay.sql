-- Goes before each query: 1 to 7 nights of a week that no other attempt has.
\set turn :turn + 1
\set number :turn * :clients + :client_id
\set listing 1 + permute(:number, 10000)
\set first 1 + 7 * (:number / 10000)
\set last :first + random(1, 7)
\set guest random(1, 1000000)
