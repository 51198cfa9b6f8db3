//! Saving and loading with serde.

mod bullet_states;
mod by_hand;
mod characters;
mod damage;
mod fixtures;
mod formats;
mod forms;
mod histories;
mod hulls;
mod perception;
mod raid;
mod resuming;
mod scenes;
mod versions;
