# SPDX-License-Identifier: GPL-2.0-only
# Compilers and language runtimes. ../job says what a job is.

GO_SOURCES=/usr/share/go-1.19/src

# build_go GO ARGUMENTS...
build_go() {
	GO111MODULE=off GOPATH=/usr/share/gocode GOCACHE=$PWD/../go-cache GOTOOLCHAIN=local CGO_ENABLED=1 CC=gcc \
		"$1" build "${@:2}"
}

# The referee takes its names from PROGRAM.symbols, where no profiler looks.
strip_program() {
	cp "$1" "$1.symbols"
	strip "$1"
}

title cgo-old 'Go 1.19, with SQLite through cgo'
prepare_cgo_old() { build_go /usr/bin/go -tags libsqlite3 -o orders "$PROGRAMS/orders.go"; }
run_cgo_old() { profile ./orders "$(size 60 3)"; }

title cgo-new 'the newest Go, with SQLite through cgo'
prepare_cgo_new() { build_go "$CONDA/bin/go" -tags libsqlite3 -o orders "$PROGRAMS/orders.go"; }
run_cgo_new() { run_cgo_old; }

run_gofmt() { profile ./gofmt -l "$GO_SOURCES/$(size cmd/compile go/types)/" || [ $? = 2 ]; }

title gofmt-old 'gofmt of Go 1.19, stripped'
prepare_gofmt_old() {
	build_go /usr/bin/go -o gofmt cmd/gofmt
	strip_program gofmt
}
run_gofmt_old() { run_gofmt; }

title gofmt-new 'gofmt of the newest Go'
prepare_gofmt_new() { build_go "$CONDA/bin/go" -o gofmt cmd/gofmt; }
run_gofmt_new() { run_gofmt; }

title rustc 'rustc, the newest'
run_rustc() {
	profile "$CONDA/bin/rustc" -C opt-level="$(size 3 1)" --emit obj -o "$HOME/words.o" "$PROGRAMS/words.rs"
}

title rust 'a Rust program with threads'
prepare_rust() { /usr/bin/rustc -O "$PROGRAMS/words.rs"; }
run_rust() { profile ./words "$(size 3000 200)"; }

preprocess() {
	"$1" -E -DSMALL -o emulated.ii "$PROGRAMS/words.cc"
	"$1" -E -o native.ii "$PROGRAMS/words.cc"
}

title clang 'clang'
prepare_clang() { preprocess clang++; }
run_clang() { profile clang++ -w -O2 -S -o /dev/null "$(size native emulated).ii"; }

title cc1plus "GCC's \`cc1plus\`"
prepare_cc1plus() {
	preprocess g++
	ln -s "$(g++ -print-prog-name=cc1plus)" .
}
run_cc1plus() { profile ./cc1plus -quiet -fpreprocessed -O2 -o /dev/null "$(size native emulated).ii"; }

title python 'CPython 3.11'
run_python() { profile python3 "$PROGRAMS/words.py" "$(size 1500 100)"; }

title python-perf "CPython 3.13 with \`-X perf\`"
run_python_perf() { profile "$CONDA/bin/python3" -X perf "$PROGRAMS/words.py" "$(size 1500 100)"; }

profile_node() { profile "$@" "$PROGRAMS/words.cjs" "$(size 600 20)"; }

title node 'Node.js, the newest'
run_node() { profile_node "$CONDA/bin/node"; }

# Later builds have their code in a library, which the option does not move.
title node-largepages "Node.js 12 with \`--use-largepages=on\`"
run_node_largepages() { profile_node "$CONDA/node12/bin/node" --use-largepages=on; }

title chromium 'Chromium, headless'
run_chromium() {
	profile /usr/lib/chromium/chromium --headless --no-sandbox --disable-gpu --disable-quic --no-first-run \
		--disable-background-networking --disable-component-update --disable-sync \
		--user-data-dir="$HOME/chromium" --dump-dom "file://$PROGRAMS/page.html#$(size 40 2)" >"$HOME/page"
	grep -q '<title>done' "$HOME/page"
}
