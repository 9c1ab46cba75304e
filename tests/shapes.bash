# SPDX-License-Identifier: GPL-2.0-only
# The known call stacks of workloads/shapes.c.
# shellcheck disable=SC2016,SC2034 # jq expands its own variables; the tests use the list

WHOLE_SHAPES=(sorting copying reading timing signalled threaded realigned fiber generated)

# shapes_are_whole RESULT: it is of a run of WHOLE_SHAPES. The kernel's frames need have no names.
# A shape may have only 100 samples, and a few of any run fall where the kernel's unwinder fails.
shapes_are_whole() {
	stacks_hold "$1" 'def always($shape; $path): among($shape) | length > 0 and share($path) >= 97;
		def main: "^shapes;_start;(__libc_start_[^;]*;|func@[^;]*;)+main;";
		always(";compare;"; main + "sorting;[^;]*qsort[^;]*;(.*;)?compare;")
		and always(";copying;[^;]*;$"; main + "copying;")
		and always(";reading;[^;]*read[^;]*;.+"; main + "reading;")
		and always(";timing;[^;]*clock_gettime;.+"; main + "timing;")
		and always(";handler;work;"; main + "signalled;[^;]*(raise|gsignal);.*;handler;work;")
		and always(";thread_start;"; "^shapes;[^;[]+;[^;]+;thread_start;work;")
		and always(";realigned;work;"; main + "realigned;work;")
		and always(";generated;.*;work;"; main + "generated;[^;]+;work;")
		and always(";in_fiber;"; "^shapes;[^;[]+;in_fiber;work;")
		and share(";work;") > 20 and whole >= 98'
}

# A stack is right or visibly broken, and at least PERCENT are right.
TRUE_STACKS='def true_stacks($leaf; $path; $percent): among($leaf) | length > 0
	and share($path) >= $percent and share($path + "|^[^;]*;\\[broken") == 100;'

# hard_shapes_are_true RESULT PERCENT: it is of a run of HARD_SHAPES.
HARD_SHAPES=(alternating frameless on_other_stack)
hard_shapes_are_true() {
	stacks_hold "$1" "$TRUE_STACKS $2 as \$percent"' |
		true_stacks(";in_left;"; ";main;alternating;left;under_large_frame;in_left;"; $percent)
		and true_stacks(";in_right;"; ";main;alternating;right;under_large_frame;in_right;"; $percent)
		and true_stacks(";handler;work;"; ";main;on_other_stack;.*;handler;work;"; $percent)
		and true_stacks("(?<!handler);work;"; ";main;frameless;[^;]+;work;"; $percent)'
}

# go_switches_are_true RESULT PERCENT: it is of a run of go_switches.
go_switches_are_true() {
	stacks_hold "$1" "$TRUE_STACKS $2 as \$percent"' |
		def through_c($side): ";main[.]main;main[.]\($side);main[.]call;[^;]*_Cfunc_dispatch[^;]*;runtime[.]cgocall;runtime[.]asmcgocall[^;]*;(.*;)?in_\($side);";
		true_stacks(";in_left;"; through_c("left"); $percent)
		and true_stacks(";in_right;"; through_c("right"); $percent)
		and true_stacks(";runtime[.]newstack;runtime[.]copystack;"; "^[^;]*;runtime[.]goexit.*;runtime[.]morestack"; $percent)'
}

# go_shrinks_are_true RESULT PERCENT: it is of a run of go_shrinks. Not even a broken stack has the bystander.
go_shrinks_are_true() {
	stacks_hold "$1" "$TRUE_STACKS $2 as \$percent"' |
		true_stacks(";runtime[.]gcAssistAlloc1;(?!.*;runtime[.]sigtramp)"; "^[^;]*;runtime[.]goexit[^;]*;(runtime[.]main;main[.]main;|.*;runtime[.]newobject;)"; $percent)
		and share(";main[.]standBy;runtime[.]gcAssistAlloc;") == 0'
}

# go_callbacks_are_true RESULT PERCENT: it is of a run of go_callbacks.
go_callbacks_are_true() {
	stacks_hold "$1" "$TRUE_STACKS $2 as \$percent"' |
		def from($side): ";main[.]\($side);main[.]call;[^;]*_Cfunc_visit[^;]*;runtime[.]cgocall;runtime[.]asmcgocall[^;]*;(.*;)?visit;";
		true_stacks(";after_left;"; from("left"); $percent)
		and true_stacks(";after_right;"; from("right"); $percent)
		and true_stacks(";main[.]backLeft;"; from("left"); $percent)
		and true_stacks(";main[.]backRight;"; from("right"); $percent)'
}
