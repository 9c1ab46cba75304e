// SPDX-License-Identifier: GPL-2.0-only
// Threads that allocate, hash, sort and print.
use std::collections::{BTreeMap, HashMap};

#[inline(never)]
fn round(seed: u64) {
    let mut counts = HashMap::new();
    for i in 0..4000 {
        *counts.entry(format!("{}", i * seed % 977)).or_insert(0) += 1;
    }
    println!("{:?}", counts.into_iter().collect::<BTreeMap<_, _>>());
}

fn main() {
    let rounds: u64 = std::env::args().nth(1).unwrap().parse().unwrap();
    let worker = std::thread::spawn(move || (1..rounds).for_each(round));
    (1..rounds).for_each(round);
    worker.join().unwrap();
}
