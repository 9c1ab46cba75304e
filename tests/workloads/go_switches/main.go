// SPDX-License-Identifier: GPL-2.0-only
// go_switches ROUNDS: in each round two handlers call C, which uses rbp for other things, and a new
// goroutine grows its stack. Only left calls in_left, and only right calls in_right.
package main

/*
#define SPIN(turns) for (long i = turns; i--;) __asm__ volatile("mov $1, %%ebp" : : : "rbp")
__attribute__((noipa)) void in_left(void) { SPIN(60000); }
__attribute__((noipa)) void in_right(void) { SPIN(60001); }
__attribute__((noipa)) void dispatch(int side) { side ? in_right() : in_left(); }
*/
import "C"

import (
	"os"
	"strconv"
)

//go:noinline
func call(side C.int) { C.dispatch(side) }

//go:noinline
func left() { call(0) }

//go:noinline
func right() { call(1) }

//go:noinline
func recurse(depth int) int {
	if depth == 0 {
		return 0
	}
	return recurse(depth-1) + 1
}

func grower(done chan int) { done <- recurse(400) }

func main() {
	rounds, _ := strconv.Atoi(os.Args[1])
	done := make(chan int)
	for ; rounds > 0; rounds-- {
		left()
		right()
		go grower(done)
		<-done
	}
}
