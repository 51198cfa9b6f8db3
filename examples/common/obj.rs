//! Loads a level from an OBJ file, as exporters and editors really write them.

use crate::level::Level;
use crate::options::Up;
use crate::{Fallible, polygon};
use hitsense::Vec3;
use hitsense::glam::DVec3;
use hitsense::limits::MAX_COORDINATE;
use std::fmt::Write;
use std::path::Path;

pub fn load(path: &Path, up: Up, scale: f64) -> Fallible<Level> {
    let bytes = std::fs::read(path).map_err(|error| format!("cannot read {path:?}: {error}"))?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    Ok(parse(&name, &bytes, up, scale).map_err(|error| format!("{path:?}: {error}"))?)
}

pub fn parse(name: &str, bytes: &[u8], up: Up, scale: f64) -> Fallible<Level> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let statements = statements(&text.replace("\r\n", "\n").replace('\r', "\n"))?;
    let origin = median(&statements);

    // tobj reads `f32`, which is half a metre coarse at five million, so it gets the vertices
    // already recentred. It gets no materials, normals or texture coordinates to trip over.
    let (mut text, mut number) = (String::new(), 0);
    for statement in &statements {
        match statement {
            Statement::Face(corners) => writeln!(text, "f {corners}")?,
            Statement::Vertex(vertex) => {
                number += 1;
                let place @ DVec3 { x, y, z } = (vertex - origin) * scale;
                if place.abs().max_element() > MAX_COORDINATE.into() {
                    return Err(
                        format!("vertex {number} is too far from the rest; see --scale").into()
                    );
                }
                let (y, z) = if up == Up::Z { (z, -y) } else { (y, z) };
                writeln!(text, "v {x} {y} {z}")?;
            }
        }
    }
    let options = tobj::LoadOptions::default();
    let (models, _) = tobj::load_obj_buf(&mut text.as_bytes(), &options, |_| Ok(<_>::default()))?;

    let mut triangles = Vec::new();
    for tobj::Model { mesh, .. } in &models {
        let mut corners =
            mesh.indices.iter().map(|&at| Vec3::from_slice(&mesh.positions[at as usize * 3..]));
        // tobj lists no corner counts for a mesh that is all triangles.
        let mut counts = mesh.face_arities.iter();
        while corners.len() > 0 {
            let count = counts.next().map_or(3, |&count| count as usize);
            polygon::triangulate(corners.by_ref().take(count).collect(), &mut triangles);
        }
    }
    if triangles.is_empty() {
        return Err("no faces found; a level is an OBJ text file with `v` and `f` lines".into());
    }
    Ok(Level { name: name.into(), meshes: vec![triangles], up, origin })
}

enum Statement {
    Vertex(DVec3),
    /// The vertex numbers of its corners.
    Face(String),
}

/// The vertices and faces, checked here so that errors can name the line.
fn statements(text: &str) -> Result<Vec<Statement>, String> {
    let is_vertex = |line: &&str| line.split_whitespace().next() == Some("v");
    let all_vertices = text.lines().filter(is_vertex).count() as i64;
    let (mut statements, mut vertices, mut joined) = (Vec::new(), 0, String::new());
    for (number, line) in (1..).zip(text.lines().chain([""])) {
        joined += line.split('#').next().unwrap_or_default().trim_end();
        // A backslash continues a long line. At the end of a name it is only a Windows path.
        if joined.ends_with('\\') && matches!(joined.split_whitespace().next(), Some("v" | "f")) {
            joined.replace_range(joined.len() - 1.., " ");
            continue;
        }
        let statement = match joined.split_whitespace().collect::<Vec<_>>()[..] {
            ["v", ref words @ ..] => {
                vertices += 1;
                Some(vertex(words))
            }
            ["f", ref words @ ..] => Some(face(words, -vertices..=all_vertices)),
            _ => None,
        };
        let statement = statement.transpose().map_err(|error| format!("line {number}: {error}"))?;
        statements.extend(statement);
        joined.clear();
    }
    Ok(statements)
}

fn vertex(words: &[&str]) -> Result<Statement, String> {
    let number = |word: &str| {
        let number = word.parse().ok().filter(|number: &f64| number.is_finite());
        number.ok_or(format!("a coordinate is {word:?}, but must be a number such as -1.5"))
    };
    // A weight or a colour may follow.
    let [x, y, z, ..] = words else { return Err("a vertex needs three coordinates".into()) };
    Ok(Statement::Vertex(DVec3::new(number(x)?, number(y)?, number(z)?)))
}

/// Vertices are numbered from 1, or back from -1 for the latest.
fn face(words: &[&str], known: std::ops::RangeInclusive<i64>) -> Result<Statement, String> {
    let corners: Vec<_> = words.iter().filter_map(|word| word.split('/').next()).collect();
    let exists = |corner: &str| corner.parse().is_ok_and(|at| at != 0 && known.contains(&at));
    match corners.iter().find(|corner| !exists(corner)) {
        Some(corner) => Err(format!("a face uses vertex {corner:?}, which does not exist")),
        None if corners.len() < 3 => Err("a face needs three corners".into()),
        None => Ok(Statement::Face(corners.join(" "))),
    }
}

/// The middle of the level. Unlike the middle of its bounds, a stray vertex cannot drag it away.
fn median(statements: &[Statement]) -> DVec3 {
    DVec3::from_array([0, 1, 2].map(|axis| {
        let coordinate = |statement: &Statement| match statement {
            Statement::Vertex(vertex) => Some(vertex[axis]),
            Statement::Face(_) => None,
        };
        let mut values: Vec<_> = statements.iter().filter_map(coordinate).collect();
        values.sort_by(f64::total_cmp);
        values.get(values.len() / 2).copied().unwrap_or_default()
    }))
}
