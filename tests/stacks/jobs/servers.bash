# SPDX-License-Identifier: GPL-2.0-only
# Servers under load. Each has a network of its own, so its port is free. ../job says what a job is.

title redis 'Redis'
run_redis() {
	serve 6379 redis-server --bind 127.0.0.1 --save '' --dir "$HOME"
	redis-benchmark -q -n "$(size 150000 12000)" -P 8 -r 10000 -t set,get,lpush,sadd,zadd,lrange_100
	redis-cli shutdown nosave
	wait $!
}

title nginx 'nginx, with TLS and gzip'
prepare_nginx() {
	openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out certificate.pem
	head -c 200000 "$GO_SOURCES/testdata/Isaac.Newton-Opticks.txt" >large.txt
	head -c 4000 large.txt >small.html
}
run_nginx() {
	cp ./*.* "$PROGRAMS/nginx.conf" "$HOME"
	serve 8443 nginx -p "$HOME" -c nginx.conf -e stderr
	wrk -t1 -c4 -d1 https://127.0.0.1:8443/large.txt
	wrk -t1 -c4 -d1 -H 'Accept-Encoding: gzip' https://127.0.0.1:8443/small.html
	wrk -t1 -c4 -d1 -H 'Connection: close' https://127.0.0.1:8443/small.html
	kill "$(<"$HOME/pid")"
	wait $!
}

POSTGRES=/usr/lib/postgresql/15/bin
AS_NOBODY=(setpriv --reuid nobody --regid nogroup --clear-groups)

# The server refuses to be root, and may be unable to reach the checkout.
title postgresql "PostgreSQL, under \`pgbench\`"
prepare_postgresql() {
	local data
	data=$(mktemp -d)
	chown nobody "$data"
	"${AS_NOBODY[@]}" $POSTGRES/initdb -N -A trust -U postgres --wal-segsize 1 "$data"
	"${AS_NOBODY[@]}" $POSTGRES/pg_ctl -D "$data" -o "-k $data -h ''" start
	$POSTGRES/pgbench -h "$data" -U postgres -i postgres
	"${AS_NOBODY[@]}" $POSTGRES/pg_ctl -D "$data" stop
	tar -cf data.tar -C "$data" .
	rm -r "$data"
}
run_postgresql() {
	tar -xf data.tar -C "$HOME"
	serve 5432 "${AS_NOBODY[@]}" $POSTGRES/postgres -D "$HOME" -F -h 127.0.0.1 -k ''
	until $POSTGRES/pg_isready -q -h 127.0.0.1; do sleep 0.1; done
	$POSTGRES/pgbench -h 127.0.0.1 -U postgres -n -c 4 -t "$(size 2500 150)" postgres
	kill -INT "$(head -1 "$HOME/postmaster.pid")"
	wait $!
}
