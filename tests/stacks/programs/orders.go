// SPDX-License-Identifier: GPL-2.0-only
// Goroutines that fill and query SQLite databases. Go calls C, and C calls back into Go.
package main

import (
	"database/sql"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/mattn/go-sqlite3"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func round(db *sql.DB) {
	must(db.Exec("create table orders (customer text, amount int); create index i on orders (customer)"))
	for i := 0; i < 1000; i++ {
		must(db.Exec("insert into orders values (?, ?)", fmt.Sprint("customer ", i*31%97), i))
	}
	rows := must(db.Query(`select shout(a.customer), sum(b.amount) from orders a
		join orders b using (customer) group by a.rowid order by 2`))
	for rows.Next() {
		var customer, sum string
		must(0, rows.Scan(&customer, &sum))
	}
	must(db.Exec("drop table orders"))
}

func main() {
	sql.Register("orders", &sqlite3.SQLiteDriver{ConnectHook: func(c *sqlite3.SQLiteConn) error {
		return c.RegisterFunc("shout", strings.ToUpper, true)
	}})
	var workers sync.WaitGroup
	for worker := 0; worker < 4; worker++ {
		workers.Add(1)
		go func() {
			defer workers.Done()
			db := must(sql.Open("orders", ":memory:"))
			for left := must(strconv.Atoi(os.Args[1])); left > 0; left-- {
				round(db)
			}
		}()
	}
	workers.Wait()
}
