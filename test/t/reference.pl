#!/usr/bin/perl
# docs/reference.md is what the catalog says, and the catalog explains all that is public.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use StayTest qw(start_node);
use Test::More;

my $node = start_node('reference');

is( $node->safe_psql(
		'postgres', q{
		SELECT o.type, o.identity
		FROM pg_depend d, pg_identify_object(d.classid, d.objid, 0) o
		WHERE d.refobjid = (SELECT oid FROM pg_extension WHERE extname = 'stay') AND d.deptype = 'e'
		  AND o.schema = 'stay' AND obj_description(d.objid, d.classid::regclass::name) IS NULL
		  -- An array or a view's row type is explained by what it is made from.
		  AND NOT EXISTS (SELECT FROM pg_depend i
		                  WHERE (i.classid, i.objid, i.deptype) = (d.classid, d.objid, 'i'))}),
	q{},
	'every public object has a comment');

ok( $node->safe_psql('postgres', slurp_file('scripts/reference.sql')) . "\n" eq
	  slurp_file('docs/reference.md'),
	'docs/reference.md is up to date; "make reference" writes it');

done_testing();
