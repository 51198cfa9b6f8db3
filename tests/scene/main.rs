//! The scene answers as a plain loop over its colliders does, whatever has been done to it.

#[path = "../support/plain.rs"]
mod plain;
#[path = "../support/scale.rs"]
mod scale;
#[path = "../support/stage.rs"]
mod stage;

mod churn;
mod crowds;
mod drawing;
mod edits;
mod mirror;
