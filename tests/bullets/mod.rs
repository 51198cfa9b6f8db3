//! Bullets from the muzzle to the hole, as a game uses them.

mod bad_input;
mod ballistics;
mod bounces;
mod far_out;
mod fly_bys;
mod hitscan;
mod holes;
mod kit;
mod moving;
mod passing;
mod piercing;
mod piercing_at_random;
mod pool;
mod rooms;
mod walls;
