// SPDX-License-Identifier: GPL-2.0-only
// go_shrinks ROUNDS: a goroutine allocates so much that it has to assist the garbage collector, on the
// system stack. The assist shrinks that goroutine's own stack, and then moves a bystander's into the
// memory that it left. So the frame pointer that the assist has kept leads to the bystander, which
// never makes a slice.
package main

import (
	"os"
	"runtime"
	"strconv"
)

type node struct{ next *node }

var garbage []byte

//go:noinline
func grow(kilobytes int) byte {
	var room [1000]byte
	if kilobytes > 0 {
		room[kilobytes] = grow(kilobytes - 1)
	}
	return room[kilobytes/2]
}

//go:noinline
func standBy(depth int, turn chan bool) {
	if depth > 0 {
		standBy(depth-1, turn)
		return
	}
	var live *node // only this stack has it, so it is marked after both stacks have moved
	for i := 0; i < 100000; i++ {
		live = &node{live}
	}
	for {
		grow(20)
		turn <- true
		runtime.KeepAlive(live)
	}
}

//go:noinline
func allocate() {
	grow(10)
	for i := 0; i < 3; i++ { // one starts a cycle, and the next assists it
		garbage = make([]byte, 2<<20)
	}
}

// Each depth puts the frame pointer at another place among the bystander's frames.
//
//go:noinline
func descend(depth int) {
	if depth > 0 {
		descend(depth - 1)
	} else {
		allocate()
	}
}

func main() {
	runtime.GOMAXPROCS(1) // each processor has its own free stacks
	rounds, _ := strconv.Atoi(os.Args[1])
	turn := make(chan bool)
	go standBy(40, turn)
	for ; rounds > 0; rounds-- {
		<-turn
		<-turn
		descend(rounds % 7)
	}
}
