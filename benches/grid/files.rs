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
    Ok(World::on_floors(&name, shapes.map_err(|error| format!("{path:?}: {error}"))?))
}

fn hulls(text: &str) -> Loaded<Shapes> {
    let hull = |line: &str| -> Loaded<_> {
        let number = |word: &str| {
            let parsed = word.parse().ok().filter(|number: &f32| number.is_finite());
            parsed.ok_or(format!("{word:?} is not a number"))
        };
        let numbers = line.split_whitespace().map(number).collect::<Result<Vec<_>, _>>()?;
        let (corners, rest) = numbers.as_chunks::<3>();
        if corners.len() < 4 || !rest.is_empty() {
            return Err("a hull needs four or more corners, of three numbers each".into());
        }
        let corners = Vec::from_iter(corners.iter().copied().map(Vec3::from));
        Ok((Pose::IDENTITY, SharedShape::convex_hull(&corners).ok_or("the hull is flat")?))
    };
    let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    lines
        .map(|(line, number)| Ok(hull(line).map_err(|error| format!("line {number}: {error}"))?))
        .collect()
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
