#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Real Node.js, Java and .NET as pid 1 of Docker's containers. `make test-jit` runs this.
# shellcheck disable=SC2016 # the guest and jq expand their own variables
# Time limit: 120 minutes

load collecting
load ../jit/jit

OPTIONS='--network none --log-driver none'
VOLUMES=$(printf ' -v /share/root/%s:/%s:ro' app{,} bin{,} dotnet{,} jvm{,} usr{,})
JAVA='/jvm/bin/java -Xmx64m -XX:+UseSerialGC -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,Hot::hot -cp /app'
DOTNET='/dotnet/dotnet /app/Hot.dll'
FOREVER=1000000000

# This machine's runtimes. Only their libraries are in the image, since importing is slow.
make_image() {
	local root=$SHARE/root jvm
	jvm=$(dirname "$(dirname "$(realpath "$(command -v java)")")")
	mkdir -p "$root"/{app,bin,dotnet,jvm/{bin,lib},lib64,lib/x86_64-linux-gnu,usr/share}
	install -d -m 1777 "$root/tmp"
	cp "$CHECKOUT"/build/tests/jit/[Hh]ot.* "$root/app"
	cp -L "$(command -v node)" "$root/bin"
	[ ! -d /usr/share/nodejs ] || cp -r /usr/share/nodejs "$root/usr/share"
	cp -r "$RUNTIMES"/lib/dotnet/{dotnet,host,shared} "$root/dotnet"
	cp "$jvm/bin/java" "$root/jvm/bin"
	cp -rL "$jvm"/lib/{server,modules,jvm.cfg,lib{java,jli,jimage,jsvml,net,nio,zip}.so} "$root/jvm/lib"
	cp -L /lib64/ld-linux-x86-64.so.2 "$root/lib64"
	ldd "$root"/{bin/node,dotnet/dotnet,dotnet/shared/*/*/libcoreclr.so,jvm/lib/{server/libjvm,libzip}.so} |
		awk '$2 == "=>" && $3 ~ "^/(usr/)?lib" { print $3 }' | sort -u |
		xargs cp -L -t "$root/lib/x86_64-linux-gnu"
	tar -C "$root" --owner=0 --group=0 -cf "$SHARE/runtimes.tar" lib lib64 tmp
}

# The time allowed for making an unwind table must not depend on how fast the emulator runs.
# .NET uses iret in user mode, which this version of QEMU takes for a violation of SMAP.
setup_file() {
	boot_with_module --memory 3072 --icount --append clearcpuid=smap
	hide_kernel_symbols
	make_image
	"$CHECKOUT/tests/image/pack" "$RUNSA" test "$SHARE/image.tar"
	guest --timeout 1800 'start-docker; docker load -qi /share/image.tar
		docker import /share/runtimes.tar runtimes'
}

teardown_file() {
	guest_halt
}

teardown() {
	sweep_guest
	guest 'docker ps -aq | xargs -r docker rm -f >/dev/null'
}

# serve DOCKER-OPTIONS COMMAND: leaves it running in the container "app".
serve() {
	in_guest --timeout 900 "docker run $OPTIONS $VOLUMES --rm --name app $1 runtimes $2 &>/tmp/said &
		await '[ -s /tmp/said ]'; cat /tmp/said; grep -qx running /tmp/said"
}

# sample_until RESULT REGEX OPTIONS: collects the container until enough samples are in such a function.
sample_until() {
	local attempt
	in_guest --timeout 900 "begin $1 -container app -F 500 ${3-}"
	for ((attempt = 0; attempt < 100; attempt++)); do
		guest --timeout 900 "sleep 0.5; rm -rf /share/peek; mkdir -p /share/peek/files
			cp -r /tmp/$1/{version,segments} /share/peek"
		holds "$SHARE/peek" "samples(.function | test(\"$2\")) > 100" >/dev/null && return
	done
	false
}

# remove_and_finish RESULT: the container is gone before the collection ends.
remove_and_finish() {
	in_guest --timeout 900 "docker rm -f app; finish $1"
}

@test "Node.js is named, with whole stacks, and not by the host's map" {
	serve '--tmpfs /tmp' "/bin/node --perf-basic-prof /app/hot.js $FOREVER"
	guest "echo '0 ffffffff stranger' >/tmp/perf-1.map"
	sample_until node '[*](hot|outer) '
	remove_and_finish node
	named_well "$SHARE/node" '(hot|outer) .*hot.js'
	reaches "$SHARE/node" '[*](hot|outer) ' '_start;.*node::Start'
}

@test ".NET with no flags goes from a sidecar into a PerfView file" {
	serve '--user 65534 --cap-drop ALL' "$DOTNET $FOREVER"
	in_guest --timeout 1800 "sidecar() { docker run --rm $OPTIONS -a stderr -v /tmp:/results \"\$@\"; }
		sidecar --pid container:app --cap-add SYS_ADMIN --cap-add SYS_PTRACE \
			runsa -no-summary -jit-attach -pid 1 -F 500 -duration 1.5 -r sidecar
		docker rm -f app; sidecar runsa -export perfview -r sidecar -o app.trace.zip
		cp /tmp/app.trace.zip /share; keep sidecar"
	named_well "$SHARE/sidecar" Hot::hot
	"$JIT_TESTS/perfview.py" "$SHARE/app.trace.zip" | awk '!/^swapper;/ { all += $NF }
		/^dotnet;.*;Hot!Hot::Main.*;Hot!Hot::hot/ { hot += $NF } END { exit !(hot > all / 2) }'
}

@test "a JVM with no flags and no privileges is named with -jit-attach" {
	serve '--user 65534 --cap-drop ALL --read-only --tmpfs /tmp' "$JAVA Hot $FOREVER"
	sample_until attached Hot.hot -jit-attach
	guest '[ "$(</tmp/said)" = running ]'
	remove_and_finish attached
	named_well "$SHARE/attached" Hot.hot
}

@test ".NET is named, with whole stacks" {
	serve '-e DOTNET_PerfMapEnabled=1' "$DOTNET $FOREVER"
	sample_until dotnet Hot::hot
	remove_and_finish dotnet
	named_well "$SHARE/dotnet" Hot::hot
	reaches "$SHARE/dotnet" Hot::hot '__libc_start_main;.*Hot::Main'
}

@test "Java is named by the map that it writes as its container ends" {
	serve '--tmpfs /tmp' "$JAVA -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit \
		-XX:+PreserveFramePointer Hot $FOREVER"
	sample_until java '^func@0x7'
	in_guest --timeout 900 'docker stop -t 300 app; await "! docker inspect app &>/dev/null"; finish java'
	named_well "$SHARE/java" Hot.hot
	reaches "$SHARE/java" Hot.hot 'JavaMain'
}
