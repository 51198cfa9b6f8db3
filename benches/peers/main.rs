//! hitsense beside what a user would pick instead, interleaved in one process on one thread.
//!
//! Prints `row, ours in ns, peer, peer in ns, ratio`, tab-separated, for each row and peer; a row's
//! first line is its baseline. Each row first checks that both sides give the same answers.
//! Arguments pick rows by the start of their names.

#[path = "../common/mod.rs"]
mod common;
mod frame;
mod others;
mod rays;
mod rivals;
mod swings;

fn main() {
    let wanted = common::timing::Wanted::from_arguments();
    rays::run(&wanted);
    swings::run(&wanted);
    others::run(&wanted);
    frame::run(&wanted);
}
