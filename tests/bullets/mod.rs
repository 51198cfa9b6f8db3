//! Bullets from the muzzle to the hole, as a game uses them.

mod armour;
mod bad_input;
mod ballistics;
mod bounces;
mod control;
mod crushing;
mod far_out;
mod fly_bys;
mod frames;
mod generous;
mod hitscan;
mod holes;
mod homing;
mod kit;
mod moving;
mod passing;
mod piercing;
mod piercing_at_random;
mod pool;
mod props;
mod resting;
mod rooms;
mod stacks;
mod sticking;
mod walls;
mod yard;
