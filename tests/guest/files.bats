#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# A sample is named by the very file that was mapped, and holding that file harms nobody.
# shellcheck disable=SC2016 # the guest and jq expand their own variables

load collecting

setup_file() {
	boot_with_module --icount
	guest 'modprobe -a loop fuse overlay; mkdir /programs /volume
		for name in old new; do objcopy --redefine-sym hot_a=${name}_a /usr/local/bin/burn /programs/$name; done'
}

teardown_file() {
	guest_halt
}

teardown() {
	sweep_guest
}

@test "a program replaced or deleted before attaching keeps its old names" {
	local sampler
	for sampler in pmu driverless; do
		in_guest "cp /programs/old /tmp/replaced; cp /programs/old /tmp/deleted
			/tmp/replaced forever & first=\$!; /tmp/deleted forever & second=\$!; sleep 0.1
			cp /programs/new /tmp/next; mv /tmp/next /tmp/replaced; rm /tmp/deleted
			collect $sampler -sampler $sampler -pid \$first \$second -duration 0.3
			kill \$first \$second; wait"
		holds "$SHARE/$sampler" '(rows(.function == "old_a") | map(.process) | sort) == ["deleted", "replaced"]
			and samples(.function == "new_a") == 0' -group-by process,function
	done
}

@test "a brief program is named though it, its mount and its layers are gone at once" {
	in_guest 'mkdir /tmp/{lower,upper,work,merged}; cp /programs/old /tmp/lower/brief
		mount -t overlay -o lowerdir=/tmp/lower,upperdir=/tmp/upper,workdir=/tmp/work none /tmp/merged
		begin brief -F 10000 -e cycles:u; signal brief STOP
		/tmp/merged/brief 20; umount -l /tmp/merged; rm -r /tmp/{lower,upper,work}
		signal brief CONT; finish brief'
	holds "$SHARE/brief" 'samples(.function == "old_a" and .module == "brief") > 100'
}

@test "without the driver, what was missed is counted and explained" {
	in_guest 'cp /programs/old /tmp/brief
		begin missed -sampler driverless -F 10000 -e cycles:u; signal missed STOP
		/tmp/brief 20; rm /tmp/brief; signal missed CONT; finish missed'
	holds "$SHARE/missed" '.unnamed_modules[] | select(.module == "brief")
		| .unnamed_samples > 150 and (.reason | test("gone before"))'
}

@test "a library mapped long ago, and first sampled as its process ends, is named" {
	cc -O2 -shared -fPIC -Dmain=work -o "$SHARE/liblate.so" "$CHECKOUT/tests/workloads/burn.c"
	cc -O2 -o "$SHARE/late" -x c - -x none -L"$SHARE" -llate -Wl,-rpath,/tmp/lib,-z,now <<<'
		int work(int, char **), getchar(void);
		int main(int count, char **words) { getchar(); return work(count, words); }'
	in_guest 'mkdir /tmp/lib; cp /share/{late,liblate.so} /tmp/lib; mkfifo /tmp/go
		/tmp/lib/late 20 <>/tmp/go & sleep 0.1
		begin library -F 10000 -e cycles:u; rm -r /tmp/lib; sleep 5
		signal library STOP; echo >/tmp/go; wait %1; signal library CONT; finish library'
	holds "$SHARE/library" 'samples(.function == "hot_a" and .module == "liblate.so") > 100'
}

@test "a file rewritten in place, with its size and date kept, lends no name to the old program" {
	in_guest 'cp -p /programs/old /tmp/program; touch -r /programs/old /programs/new
		begin rewritten -F 10000 -e cycles:u; signal rewritten STOP
		/tmp/program 20; cp -p /programs/new /tmp/program
		signal rewritten CONT; finish rewritten'
	holds "$SHARE/rewritten" 'samples(.function == "new_a") == 0
		and any(.unnamed_modules[]; .module == "program" and (.reason | test("rewritten")))'
}

@test "a debug file inside the image gives the names, and a stale one on the host does not" {
	cc -O2 -g -static -o "$SHARE/full" "$CHECKOUT/tests/workloads/burn.c"
	in_guest 'id=$(readelf -n /share/full | sed -n "s/.*Build ID: //p")
		by_id=usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug
		mkdir -p /tmp/{with,without}/app /tmp/with/${by_id%/*} /${by_id%/*}
		objcopy --only-keep-debug /share/full /tmp/with/$by_id; cp /programs/new /$by_id
		for image in with without; do
			strip -o /tmp/$image/app/server /share/full
			unshare -m chroot /tmp/$image /app/server forever &>/dev/null & sleep 0.1
			collect $image-symbols -e cycles:u -pid $! -duration 0.3; kill $!
		done
		rm /$by_id'
	holds "$SHARE/with-symbols" 'samples(.function == "hot_a") > 100'
	holds "$SHARE/without-symbols" 'every(.rows[]; .function | startswith("func@")) and warned("rejected")'
}

@test "split DWARF inside the image tells folded functions apart by their callers" {
	cat >"$SHARE/twins.c" <<-'EOF'
		#define TWIN(name) __attribute__((noinline)) void name(long n) { while (n--) asm(""); }
		TWIN(idle_twin) TWIN(busy)
		int main(int count, char **words) { for (idle_twin(count);;) busy(count << 20); }
	EOF
	(cd "$SHARE" && clang -O2 -g -gsplit-dwarf -ffunction-sections -c twins.c)
	cc -static -fuse-ld=lld -Wl,--icf=all -o "$SHARE/twins" "$SHARE/twins.o"
	in_guest 'mkdir -p /tmp/twins/app; cp /share/twins{,.dwo} /tmp/twins/app
		unshare -m chroot /tmp/twins /app/twins &>/dev/null & sleep 0.1
		collect twins-apart -g -e cycles:u -pid $! -duration 0.3
		collect twins-together -no-stacks -e cycles:u -pid $! -duration 0.3; kill $!'
	holds "$SHARE/twins-apart" '.rows[0] | .function == "busy" and .percent > 95'
	holds "$SHARE/twins-together" '.rows[0].function == "[folded] busy | idle_twin"'
}

@test "a pid that is used again belongs to each program in its turn" {
	in_guest 'begin reuse -F 5000 -e cycles:u
		for name in old new; do echo 9999 >/proc/sys/kernel/ns_last_pid; /programs/$name 20; done
		finish reuse'
	holds "$SHARE/reuse" 'rows(.samples > 40) | map([.pid, .process, .function]) | sort
		== [[10000, "new", "new_a"], [10000, "old", "old_a"]]' -group-by pid,process,function -filter pid=10000
}

@test "a volume unmounts and detaches a second after its last user, even with runsa stopped" {
	in_guest 'truncate -s 16M /tmp/disk; mkfs.ext4 -q /tmp/disk; mkdir /tmp/bound
		device=$(losetup -f --show /tmp/disk); mount $device /volume; cp /programs/old /volume/program
		mount --bind /volume /tmp/bound
		begin holder -e cycles:u; signal holder STOP
		/tmp/bound/program forever & bound=$!; sleep 0.3
		/volume/program forever & direct=$!; sleep 0.3
		kill $bound; wait $bound || true; sleep 1; umount /tmp/bound
		kill $direct; wait $direct || true
		! umount /volume 2>/dev/null || exit 1
		sleep 1; umount /volume; losetup -d $device; attached=$(losetup -a); [ -z "$attached" ]
		signal holder CONT; finish holder'
}

@test "a deleted program on a frozen filesystem holds up no other volume, and not the end" {
	in_guest 'mkdir /tmp/frozen
		for place in /tmp/frozen /volume; do
			truncate -s 16M /tmp/disk; mkfs.ext4 -q /tmp/disk; mount -o loop /tmp/disk $place; rm /tmp/disk
			cp /programs/old $place/program
		done
		sync; begin holder -e cycles:u; signal holder STOP
		/tmp/frozen/program 1; rm /tmp/frozen/program; fsfreeze -f /tmp/frozen
		trap "fsfreeze -u /tmp/frozen; sleep 1; umount /tmp/frozen" EXIT
		/volume/program 1; sleep 1
		grep -l ext4_evict_inode /proc/[0-9]*/stack
		umount /volume
		signal holder KILL; sleep 2; [ "$(</sys/module/sampdrv/refcnt)" = 0 ]'
}

@test "a file on a stalled FUSE mount costs its own names, and the collection stops on time" {
	in_guest 'one_file_fs /programs/old /volume &>/dev/null & server=$!
		await "[ -e /volume/stuck ]"; cat /volume/stuck >/dev/null
		/volume/stuck forever &>/dev/null & stuck=$!; burn forever &>/dev/null & sleep 0.2
		trap "kill -9 $server $stuck; umount -l /volume" EXIT
		kill -STOP $server
		collect stalled -e cycles:u -duration 0.5
		[ "$(</proc/sys/kernel/nmi_watchdog)" = 1 ]; rmmod sampdrv; insmod sampdrv.ko'
	holds "$SHARE/stalled" '.complete and (.elapsed_time | near(0.5; 0.05)) and samples(.function == "hot_a") > 100
		and any(.unnamed_modules[]; .module == "stuck" and (.reason | test("did not answer")))'
}

@test "a second signal ends the wait for a stalled file, and the result is whole" {
	in_guest 'one_file_fs /programs/old /volume &>/dev/null & server=$!
		await "[ -e /volume/stuck ]"; cat /volume/stuck >/dev/null
		/volume/stuck forever &>/dev/null & stuck=$!; sleep 0.1
		trap "kill -9 $server $stuck; umount -l /volume" EXIT
		kill -STOP $server; begin impatient -e cycles:u -pid $stuck; sleep 0.2
		signal impatient INT; kill -STOP $stuck; sleep 2; finish impatient'
	holds "$SHARE/impatient" '.complete and any(.unnamed_modules[]; .reason | test("stopped waiting"))'
}

@test "a sparse file cannot fill the result's disk" {
	in_guest 'mkdir /tmp/small; mount -t tmpfs -o size=32m none /tmp/small
		cp /programs/old /tmp/padded; truncate -s 100M /tmp/padded
		runsa -no-summary -e cycles:u -r /tmp/small/sparse -- /tmp/padded 50
		cp -r /tmp/small/sparse /share/; umount /tmp/small'
	holds "$SHARE/sparse" '.complete and any(.unnamed_modules[]; .reason | test("free space"))'
}

@test "a damaged file gets a note, and the rest is named" {
	in_guest 'cp /programs/old /tmp/damaged
		printf "\xff\xff\xff\x7f" | dd of=/tmp/damaged bs=1 seek=40 conv=notrunc status=none
		collect noted -F 5000 -- sh -c "/tmp/damaged 30; burn 30"'
	holds "$SHARE/noted" '.complete and samples(.function == "hot_a" and .module == "burn") > 50
		and any(.unnamed_modules[]; .module == "damaged" and .unnamed_samples > 100 and .reason != "")'
}

@test "the vDSO, and a kernel module loaded during the run, are named" {
	cc -O2 -o "$SHARE/clock" -x c - <<<'
		#include <time.h>
		int main(void) { for (int i = 0; i < 3000000; i++) time(0); }'
	in_guest 'begin kernel -F 5000; sleep 1; modprobe brd rd_nr=1 rd_size=4096
		for round in $(seq 30); do dd if=/dev/zero of=/dev/ram0 bs=512k count=8 oflag=direct status=none; done
		/share/clock; finish kernel; rmmod brd'
	holds "$SHARE/kernel" 'samples(.module == "brd.ko" and (.function | test("brd"))) > 0
		and samples(.module == "[vdso]" and (.function | test("time$"))) > 20'
}

@test "so is a BPF program, which lends its name to no seccomp filter beside it" {
	in_guest 'begin bpf -F 5000; sleep 2; bpf_burn 500000 &
		await "grep -q stopped /proc/$!/status"; finish bpf; kill -9 $!'
	holds "$SHARE/bpf" 'samples(.module == "[bpf]" and (.function | endswith("_spinner"))) > 20
		and samples(.process == "filtered" and .module == "[kernel]") > 20
		and samples(.process == "filtered" and .module == "[bpf]") == 0' -group-by process,module,function
}

@test "with kernel addresses hidden, the kernel is one bucket with a note" {
	in_guest 'echo 2 >/proc/sys/kernel/kptr_restrict; trap "echo 0 >/proc/sys/kernel/kptr_restrict" EXIT
		collect hidden -e cycles:k -- dd if=/dev/urandom of=/dev/null bs=4k count=2000'
	# An interrupt can skid out of the kernel.
	holds "$SHARE/hidden" '[.rows[] | select(.module == "[kernel]") | .percent > 95] == [true]
		and (tostring | test("kptr_restrict"))'
}

# There the allocator may warn: it can wake a task, or reseed the random numbers with the FPU.
@test "the probe for mappings allocates nothing as an NMI, even where it is a breakpoint" {
	in_guest 'mountpoint -q /sys/kernel/tracing || mount -t tracefs none /sys/kernel/tracing
		tracer=/sys/kernel/tracing/instances/allocations; mkdir $tracer; trap "rmdir $tracer" EXIT
		cp /programs/old /tmp/watched; begin traced -sampler pmu -e cycles:u -g
		echo 1 >$tracer/events/kmem/kmalloc/enable; /tmp/watched 1; echo 0 >$tracer/tracing_on
		finish traced; grep "^ *watched-.*call_site=.*\[sampdrv\]" $tracer/trace >/share/allocations'
	# The third flag is the context. Only on 5.10 is there a breakpoint, which shows as an interrupt.
	run -1 grep -E '\] ..[zZ]' "$SHARE/allocations"
	[ "$VM_KERNEL" != 5.10 ] || grep -q '\] d.h' "$SHARE/allocations"
}
