//! Draws the manual's pictures: `cargo run --example pictures` rewrites `docs/images`.

#[path = "../common/svg.rs"]
mod svg;

mod aim;
mod bodies;
mod bullets;
mod enemy_fire;
mod exposure;
mod frustum;
mod history;
mod melee;
mod outlines;
mod overlap;
mod perception;
mod vision;

use std::path::Path;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/images");
    aim::near_misses()?.save(folder.join("near-misses.svg"))?;
    aim::samplers()?.save(folder.join("samplers.svg"))?;
    bodies::assist()?.save(folder.join("aim-assist.svg"))?;
    bodies::fitted_rig()?.save(folder.join("fitted-rig.svg"))?;
    bodies::room()?.save(folder.join("push-out.svg"))?;
    bullets::picture()?.save(folder.join("bullets.svg"))?;
    enemy_fire::on_screen()?.save(folder.join("on-screen.svg"))?;
    enemy_fire::pacing()?.save(folder.join("pacing.svg"))?;
    enemy_fire::leading()?.save(folder.join("leading.svg"))?;
    exposure::blast()?.save(folder.join("blast.svg"))?;
    exposure::cover()?.save(folder.join("cover.svg"))?;
    frustum::picture()?.save(folder.join("frustum.svg"))?;
    history::picture()?.save(folder.join("lag-compensation.svg"))?;
    melee::picture()?.save(folder.join("melee.svg"))?;
    outlines::picture()?.save(folder.join("outlines.svg"))?;
    overlap::picture()?.save(folder.join("overlap.svg"))?;
    perception::hearing()?.save(folder.join("hearing.svg"))?;
    perception::smoke()?.save(folder.join("smoke.svg"))?;
    perception::floor_cone()?.save(folder.join("floor-cone.svg"))?;
    vision::picture()?.save(folder.join("vision.svg"))?;
    Ok(())
}
