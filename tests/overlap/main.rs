//! Pairs, begin and end events, and triggers, as a game uses them.

#[path = "../support/disguise.rs"]
mod disguise;
#[path = "../support/near.rs"]
mod near;
#[path = "../support/scale.rs"]
mod scale;

mod events;
mod kit;
mod model;
mod pairs;
mod rects;
mod shapes;
