//! One table of hostile values, through every number that every entry point takes.

mod aim;
mod bullets;
mod characters;
mod frustum;
mod kit;
mod melee;
mod origins;
mod perception;
mod shapes;
mod sizes;
mod table;
mod vision;
mod worlds;
