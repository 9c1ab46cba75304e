// SPDX-License-Identifier: GPL-2.0-only
// go_callbacks ROUNDS: two handlers call C, which calls Go back. The callback moves the goroutine's
// stack, and has the other handler run in the memory that it left. So the frame pointer that C has
// kept leads to the wrong handler. Only left reaches backLeft and after_left, and so for right.
package main

// #cgo CFLAGS: -O2 -fno-omit-frame-pointer
// void visit(int side, int nests);
import "C"

import (
	"os"
	"runtime"
	"strconv"
)

var sum int

//go:noinline
func recurse(depth int) int {
	if depth == 0 {
		return 0
	}
	return recurse(depth-1) + 1
}

//go:noinline
func backLeft() {
	for i := 0; i < 60000; i++ {
		sum += i
	}
}

//go:noinline
func backRight() {
	for i := 0; i < 60001; i++ {
		sum += i
	}
}

//export calledBack
func calledBack(side, nests C.int) {
	recurse(400)
	if nests != 0 {
		handle(1-side, 0)
	}
	if side == 0 {
		backLeft()
	} else {
		backRight()
	}
}

//go:noinline
func call(side, nests C.int) { C.visit(side, nests) }

//go:noinline
func left(nests C.int, done chan bool) { call(0, nests); done <- true }

//go:noinline
func right(nests C.int, done chan bool) { call(1, nests); done <- true }

func handle(side, nests C.int) {
	done := make(chan bool)
	if side == 0 {
		go left(nests, done)
	} else {
		go right(nests, done)
	}
	<-done
}

func main() {
	runtime.GOMAXPROCS(1) // each processor has its own free stacks
	rounds, _ := strconv.Atoi(os.Args[1])
	for ; rounds > 0; rounds-- {
		handle(0, 1)
		handle(1, 1)
	}
}
