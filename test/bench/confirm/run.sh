# shellcheck shell=bash disable=SC2154 # scripts/bench.sh sets scratch and seconds
# 16 clients each hold nights and confirm them, in two transactions.  No attempt is
# refused, and the baseline is the bare insert of the same stays.

# The ledger cannot be emptied, so each run has a new copy of the database.
attempts() {
	dropdb confirm
	createdb --template=confirm_start confirm
	sql -c "ALTER DATABASE confirm SET stay.clock = '2027-01-10 12:00+00'" -c CHECKPOINT
	cat stay.sql "$1" >"$scratch/$1"
	throughput "$scratch/$1" 16 --define=turn=0 --transactions=$((seconds * 250))
}

bare() { attempts bare.sql; }
booking() { attempts booking.sql; }

sql -f ../hold/setup.sql >/dev/null
createdb --template=confirm confirm_start
compare bare booking

[[ $(sql -c "SELECT count(*) FROM stay.bookings WHERE state = 'confirmed'") == $((16 * 250 * seconds)) ]] ||
	die "an attempt was refused"
[[ -z $(sql -c 'SELECT * FROM stay.check_invariants()') ]] || die "an invariant is broken"
report 'confirm: bare insert' "$(median bare)" '%.0f/s'
report 'confirm: hold and confirm' "$(median booking)" '%.0f/s' 'target 1500/s, or the ratio'
report 'confirm: ratio' "$(median booking) / $(median bare)" '%.2fx' 'target 0.16x'
