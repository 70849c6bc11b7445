-- Which addresses a URL from outside may lead to.  Nothing is sent.
\pset format unaligned
\pset tuples_only
\set SHOW_CONTEXT never
CREATE FUNCTION open(address text, allowed cidr[] DEFAULT '{}') RETURNS boolean
RETURN stay_internal.address_is_allowed(address, allowed);

-- From IANA's registries of special addresses, with multicast and Azure's host agent.
CREATE TABLE closed AS SELECT unnest('{
    0.0.0.0/8, 10.0.0.0/8, 100.64.0.0/10, 127.0.0.0/8, 168.63.129.16/32, 169.254.0.0/16, 172.16.0.0/12, 192.0.0.0/24,
    192.0.2.0/24, 192.88.99.0/24, 192.168.0.0/16, 198.18.0.0/15, 198.51.100.0/24, 203.0.113.0/24, 224.0.0.0/4, 240.0.0.0/4,
    ::/3, 4000::/2, 8000::/1, 2001::/23, 2001:db8::/32, 2002::/16, 3fff::/20}'::cidr[]) AS network;

-- The first and last address of each, their neighbours outside, and a spread of others.
CREATE TABLE sample AS
WITH edge AS (SELECT host(network)::inet AS first, host(broadcast(network))::inet AS last FROM closed)
SELECT first AS address FROM edge UNION SELECT last FROM edge
UNION SELECT first - 1 FROM edge WHERE first NOT IN ('0.0.0.0', '::')
UNION SELECT last + 1 FROM edge WHERE host(last) !~ '^(255|ffff)'
UNION SELECT inet '0.0.0.0' + i FROM generate_series(0, 4294967295, 65521) i
UNION SELECT (to_hex(i) || '::1')::inet FROM generate_series(0, 65535) i;

-- The check agrees with the server's own operators, also on IPv4 inside IPv6.
SELECT prefix, count(DISTINCT is_open) AS answers, count(*) FILTER (WHERE open(prefix || host(address)) <> is_open) AS wrong
FROM (SELECT address, NOT address <<= ANY (ARRAY(TABLE closed)) AS is_open FROM sample) s,
     unnest('{"", ::ffff:, 64:ff9b::}'::text[]) prefix
WHERE prefix = '' OR family(address) = 4 GROUP BY 1 ORDER BY length(prefix);

-- All closed: loopback, unspecified, link-local, unique and site-local, multicast, the
-- old way to embed IPv4, local NAT64, discard, Teredo, 6to4, a zone, and what is no address.
SELECT count(*), bool_or(open(a))
FROM unnest('{::1, ::, fe80::1, fd00:ec2::254, fec0::1, ff02::1, ::8.8.8.8, 64:ff9b:1::808:808, 100::1, 2001::1,
              2002:7f00:1::, 2606:4700::1%1, localhost, 8.8.8, 010.8.8.8, ""}'::text[]) a;

-- An allowed network opens its own addresses, in its own family.
SELECT a, open(a, '{10.1.0.0/16, fd00::/8, 127.0.0.1}')
FROM unnest('{10.1.255.255, 10.2.0.0, ::ffff:10.1.0.1, a01::, fd00::1, fc00::1, 253.0.0.1, 127.0.0.1, 127.0.0.2, ::1, 8.8.8.8}'::text[]) a;
SELECT open('10.0.0.1', '{NULL}');

SET ROLE stay_admin;
SELECT FROM stay.allow_network('10.1.0.0/16') a, stay.allow_network('10.1.0.0/16') b, stay.allow_network('fd00::/8') c;
SELECT FROM stay.allow_network('fd00::/8', false);
TABLE stay.allowed_networks;
SET ROLE stay_app;
SELECT stay.allow_network('0.0.0.0/0');
