//! Pairs, begin and end events, and triggers, as a game uses them.

mod changes;
mod events;
mod kit;
mod model;
mod pairs;
mod rects;
mod shapes;
