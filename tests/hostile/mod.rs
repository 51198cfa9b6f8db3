//! One table of hostile values, through every number that every entry point takes.

mod aim;
mod bullets;
mod characters;
mod frustum;
mod kit;
mod melee;
mod perception;
mod shapes;
mod table;
mod vision;
mod worlds;
