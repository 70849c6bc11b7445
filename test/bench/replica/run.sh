# shellcheck shell=bash disable=SC2034,SC2154 # scripts/bench.sh has samples, scratch and seconds
# Clients make 500 holds a second while 8 others search as fast as they can: nowhere, on the
# primary, or on a streaming replica.  Each server has half of the cores, as if it were a machine.

mapfile -t cores < <(taskset --cpu-list --pid $$ | awk '{ print $NF }' | tr , '\n' | awk -F- '{ for (i = $1; i <= $NF; i++) print i }')
((${#cores[@]} >= 2)) || die "this benchmark needs two cores"
first_half=$(IFS=, && echo "${cores[*]:0:${#cores[@]}/2}")
second_half=$(IFS=, && echo "${cores[*]:${#cores[@]}/2}")
replica_port=$((PGPORT + 1)) # which only names a socket in the scratch folder

# Starts or restarts a server: its cores, its folder, pg_ctl's action.
run_on() {
	quietly as_owner taskset --cpu-list "$1" setsid pg_ctl "$3" --wait -D "$2" -l "$2.log"
}

# Prints the p99 of the holds in milliseconds, without pgbench's own lag.  Arguments: a name
# for the files with the other figures, and the port to search on, if any.
hold_p99() {
	local searcher=
	if (($# > 1)); then
		(taskset --cpu-list --pid "$second_half" "$BASHPID" >/dev/null &&
			throughput search.sql 8 --port="$2" >>"$scratch/$1.searches") &
		searcher=$!
	fi
	rm -f "$scratch"/holds.*
	quietly taskset --cpu-list "$first_half" pgbench --no-vacuum --protocol=prepared --random-seed="$round${2:-}" \
		--time="$seconds" --client=8 --rate=500 --file=hold.sql --log --log-prefix="$scratch/holds"
	[[ -z $searcher ]] || wait "$searcher"
	awk '{ print ($3 - $7) / 1000 }' "$scratch"/holds.* | sort -g |
		awk -v medians="$scratch/$1.medians" '{ ms[NR] = $1 } END { print ms[int((NR + 1) / 2)] >>medians; print ms[int(NR * 0.99)] }'
}

calm() { hold_p99 calm; }
on_primary() { hold_p99 on_primary "$PGPORT"; }
on_replica() {
	local position
	run_on "$second_half" standby start
	position=$(sql -c 'SELECT pg_current_wal_flush_lsn()')
	until [[ $(sql --port="$replica_port" -c "SELECT pg_last_wal_replay_lsn() >= '$position'") == t ]]; do sleep 0.1; done
	hold_p99 on_replica "$replica_port"
	quietly as_owner pg_ctl stop -D standby
}

# Arguments: the case, and its label.
report_case() {
	samples[medians]=$(<"$scratch/$1.medians")
	report "replica, $2: hold, p50" "$(median medians)" '%.2f ms'
	report "replica, $2: hold, p99" "$(median "$1")" '%.2f ms'
	[[ $1 != calm ]] || return 0
	samples[searches]=$(<"$scratch/$1.searches")
	report "replica, $2: searches" "$(median searches)" '%.0f/s'
}

sql -f ../hold/setup.sql -c 'DO $$ BEGIN WHILE stay.tick() > 0 LOOP COMMIT; END LOOP; END $$' >/dev/null
quietly as_owner pg_basebackup --pgdata=standby --checkpoint=fast --write-recovery-conf --create-slot --slot=standby
# A replica would have a disk of its own, so this one must not make the primary's commits wait.
printf '%s\n' "port = $replica_port" 'hot_standby_feedback = on' 'fsync = off' >>"$scratch/standby/postgresql.conf"
run_on "$first_half" data restart
sql -c 'SELECT stay.start_workers(1)' >/dev/null

compare calm on_primary on_replica
report_case calm 'no searches'
report_case on_primary 'searches on the primary'
report_case on_replica 'searches on a replica'
report 'replica: p99 of hold without one, over that with one' "$(median on_primary) / $(median on_replica)" '%.1fx'
[[ -z $(sql -c 'SELECT * FROM stay.check_invariants()') ]] || die "an invariant is broken"

sql -c "SELECT pg_drop_replication_slot('standby')" >/dev/null
rm -r "$scratch/standby"
run_on "$first_half,$second_half" data restart
