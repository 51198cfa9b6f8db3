//! The scene answers as a plain loop over its colliders does, whatever has been done to it.

mod churn;
mod close_calls;
mod crowds;
mod drawing;
mod edits;
mod origins;
mod prepared;
