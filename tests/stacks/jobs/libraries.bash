# SPDX-License-Identifier: GPL-2.0-only
# Programs whose time goes into hand-written assembly, another libc, or fibers. ../job says what a job is.

# test_picture SIZE FRAMES FFMPEG OPTIONS...: moving shapes, with grain.
test_picture() {
	ffmpeg -v error -f lavfi -i "testsrc2=size=$1,noise=alls=12:allf=t" -frames:v "$2" "${@:3}"
}

title openssl "\`openssl speed\`: AES-GCM, ChaCha20, SHA, RSA, ECDSA and X25519"
run_openssl() {
	# shellcheck disable=SC2016 # the inner shell expands it
	profile sh -ec 'for what in "-evp aes-256-gcm" "-evp chacha20-poly1305" sha1 sha256 sha512 rsa2048 \
		ecdsap256 ecdhx25519; do timeout 0.4 openssl speed -bytes 16384 $what || [ $? = 124 ]; done'
}

title gmp 'GMP, in GMP-ECM'
run_gmp() { profile ecm -q -sigma 1:7 "$(size 200000 10000)" <<<'2^1277-1'; }

title x264 'x264'
prepare_x264() { test_picture 640x360 100 -pix_fmt yuv420p clip.y4m; }
run_x264() { profile x264 --quiet --preset slow --threads 2 --frames "$(size 100 5)" -o /dev/null clip.y4m; }

title ffmpeg 'ffmpeg, from H.264 and AAC to scaled MPEG-4 and Opus'
prepare_ffmpeg() {
	ffmpeg -v error -f lavfi -i anoisesrc=duration=4 sound.wav
	test_picture 640x360 100 -pix_fmt yuv420p -preset veryfast silent.mp4
	ffmpeg -v error -i silent.mp4 -i sound.wav -c:v copy clip.mp4
}
run_ffmpeg() {
	profile ffmpeg -v error -nostdin -stream_loop 9 -i clip.mp4 -t "$(size 24 1)" -vf scale=854:480 \
		-c:v mpeg4 -c:a libopus -f matroska -y /dev/null
}

title libjpeg-turbo "libjpeg-turbo, in \`tjbench\`"
prepare_libjpeg_turbo() { test_picture 1280x720 1 picture.ppm; }
run_libjpeg_turbo() { profile tjbench picture.ppm 90 -rgb -quiet -nowrite -benchtime 0.25 -warmup 0; }

title zstd 'zstd, compressing and decompressing'
prepare_zstd() { tar -chf sources.tar -C "$GO_SOURCES" net go; }
run_zstd() { profile zstd -q -b"$(size 7 3)" -e"$(size 7 3)" -i1 sources.tar; }

run_musl() { profile ./words "$(size 300 12)"; }

title musl 'C on musl'
prepare_musl() { musl-gcc -O2 -o words "$PROGRAMS/words.c"; }

title musl-static 'C on musl, linked statically'
prepare_musl_static() { musl-gcc -O2 -static -o words "$PROGRAMS/words.c"; }
run_musl_static() { run_musl; }

title qemu-img "\`qemu-img\`, whose coroutines are \`makecontext\`'s"
prepare_qemu_img() { qemu-img create -q -f qcow2 disk.qcow2 1G; }
run_qemu_img() {
	cp disk.qcow2 "$HOME"
	profile qemu-img bench -q -w -c "$(size 150000 15000)" -d 16 -s 512 -t unsafe "$HOME/disk.qcow2"
}

title boost-context 'fibers of Boost.Context'
prepare_boost_context() { g++ -O2 -o fibers "$PROGRAMS/fibers.cc" -l:libboost_context.a; }
run_boost_context() { profile ./fibers "$(size 20000 1000)"; }
