//! Draws the manual's pictures: `cargo run --example pictures` rewrites `docs/images`.

#[path = "../common/svg.rs"]
mod svg;

mod frustum;
mod melee;
mod outlines;
mod vision;

use std::path::Path;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/images");
    frustum::picture()?.save(folder.join("frustum.svg"))?;
    melee::picture()?.save(folder.join("melee.svg"))?;
    outlines::picture()?.save(folder.join("outlines.svg"))?;
    vision::picture()?.save(folder.join("vision.svg"))?;
    Ok(())
}
