//! Saving and loading with serde.

#[path = "../support/fight/mod.rs"]
mod fight;
#[path = "../support/near.rs"]
mod near;

mod by_hand;
mod damage;
mod fixtures;
mod formats;
mod forms;
mod resuming;
mod scenes;
