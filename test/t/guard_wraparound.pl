# A guard that was last written 2^32 transactions ago is not this transaction's own.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use StayTest qw(start_node);
use Test::More;

my $node = start_node('guard_wraparound');

sub sql { return $node->safe_psql('postgres', shift) }

$node->append_conf('postgresql.conf', 'autovacuum = off');
$node->restart;
sql(q{SELECT stay.create_listing(1, 1, 0, 0, 'UTC', 'EUR', 100)});
my $xid = sql('SELECT xmin FROM stay_internal.listing_guard');
sql('VACUUM FREEZE');

$node->stop;
command_ok([ 'pg_resetwal', '--epoch=1', "--next-transaction-id=$xid", $node->data_dir ], 'ids wrap around');
$node->start;

is( sql(q{BEGIN;
          SELECT pg_current_xact_id()::xid;
          SELECT outcome FROM stay.block(1, '[2027-03-12,2027-03-15)');
          COMMIT}),
	"$xid\nok", 'a transaction with the same id changes the listing');
is(sql('SELECT version FROM stay_internal.listing_guard'), '1', 'and has taken its guard');

done_testing();
