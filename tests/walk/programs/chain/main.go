// SPDX-License-Identifier: GPL-2.0-only
// Crosses each of Go's switches of stack: to the system stack, the vDSO, C, back from C, and to a
// larger stack, also under C. For single-stepping.
package main

// void from_go(void);
import "C"

import (
	"runtime"
	"runtime/debug"
	"syscall"
	"time"
)

var kept []byte

func init() { runtime.LockOSThread() }

//go:noinline
func allocate() {
	kept = make([]byte, 40000+time.Now().Nanosecond()%2)
}

//go:noinline
func grow(depth int) byte {
	var room [4000]byte

	if depth > 0 {
		room[depth] = grow(depth - 1)
	}
	return room[depth/2]
}

//export fromC
//go:noinline
func fromC() { allocate(); grow(12) }

func main() {
	debug.SetGCPercent(-1)
	grow(0)
	time.Sleep(50 * time.Millisecond) // for the other threads to go idle
	runtime.Breakpoint()
	runtime.UnlockOSThread() // or a preemption would need another thread
	allocate()
	grow(6)
	C.from_go()
	syscall.Exit(0)
}
