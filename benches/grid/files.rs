//! A user's level, from a file.

use std::error::Error;
use std::path::Path;

use hitsense::{Pose, SharedShape, Vec3};

use crate::common::levels::Shapes;
use crate::worlds::World;

type Loaded<T> = Result<T, Box<dyn Error>>;

pub fn load(path: &str) -> Loaded<World> {
    // cargo runs a benchmark in its package's folder, and leaves the user's own in `PWD`.
    let path = Path::new(&std::env::var_os("PWD").unwrap_or_default()).join(path);
    let bytes = std::fs::read(&path).map_err(|error| format!("cannot read {path:?}: {error}"))?;
    let text = encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n").replace('\r', "\n");
    let is_hulls = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("hulls"));
    let shapes = if is_hulls { hulls(&text) } else { mesh(&text) };
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut world = World::on_floors(&name, shapes.map_err(|error| format!("{path:?}: {error}"))?);
    for (_, shape) in &world.shapes {
        let corners = shape.as_convex_polyhedron().map(|hull| hull.points());
        world
            .landmarks
            .extend(corners.or(shape.as_trimesh().map(|mesh| mesh.vertices())).unwrap_or_default());
    }
    Ok(world)
}

fn hulls(text: &str) -> Loaded<Shapes> {
    let hull = |line: &str| -> Loaded<_> {
        let number = |word: &str| {
            let parsed = word.parse().ok().filter(|number: &f32| number.is_finite());
            parsed.ok_or(format!("{word:?} is not a number"))
        };
        let numbers = line.split_whitespace().map(number).collect::<Result<Vec<_>, _>>()?;
        let (corners, rest) = numbers.as_chunks::<3>();
        if !rest.is_empty() {
            return Err(format!("{} numbers are not three for each corner", numbers.len()).into());
        }
        let corners = Vec::from_iter(corners.iter().copied().map(Vec3::from));
        Ok((corners.len() > 3).then(|| SharedShape::convex_hull(&corners)).flatten())
    };
    let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    let hulls =
        lines.map(|(line, number)| hull(line).map_err(|error| format!("line {number}: {error}")));
    let hulls = hulls.collect::<Result<Vec<_>, _>>()?;
    // Level editors leave slivers, of which parry makes no hull.
    let flat = hulls.iter().filter(|hull| hull.is_none()).count();
    println!("# {} hulls, of which {flat} have no volume and are left out", hulls.len());
    Ok(hulls.into_iter().flatten().map(|hull| (Pose::IDENTITY, hull)).collect())
}

fn mesh(text: &str) -> Loaded<Shapes> {
    let options = tobj::LoadOptions {
        triangulate: true,
        ignore_lines: true,
        ignore_points: true,
        ..Default::default()
    };
    let (models, _) = tobj::load_obj_buf(&mut text.as_bytes(), &options, |_| Ok(<_>::default()))?;
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for tobj::Model { mesh, .. } in models {
        let first = vertices.len() as u32;
        triangles
            .extend(mesh.indices.as_chunks::<3>().0.iter().map(|face| face.map(|at| first + at)));
        vertices.extend(mesh.positions.chunks_exact(3).map(Vec3::from_slice));
    }
    if !vertices.iter().all(|vertex| vertex.is_finite()) {
        return Err("a vertex is not finite".into());
    }
    Ok(vec![(Pose::IDENTITY, SharedShape::trimesh(vertices, triangles)?)])
}
