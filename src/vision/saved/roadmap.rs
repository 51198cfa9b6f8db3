//! The saved form of a crowd's roadmap.

use alloc::vec::Vec;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::base::check;
use crate::base::error::Result;
use crate::vision::air::{Graph, Point};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Point", deny_unknown_fields)]
pub(super) struct SavedPoint {
    place: Vec3,
    since_use: u16,
    since_survey: u16,
    /// The indices of the earlier points that it is linked to.
    links: Vec<u16>,
}

pub(super) fn save(graph: &Graph) -> Vec<SavedPoint> {
    let points = graph.iter().map(|(Point { place, since_use, since_survey }, links)| SavedPoint {
        place,
        since_use,
        since_survey,
        links: links.collect(),
    });
    points.collect()
}

pub(super) fn load(points: Vec<SavedPoint>) -> Result<Graph> {
    let (count, mut graph) = (points.len(), Graph::default());
    let fits = count <= Graph::CAPACITY;
    check::that(fits, "the number of a roadmap's points", count as f64, "at most 2048")?;
    for SavedPoint { place, since_use, since_survey, links } in points {
        check::point("a roadmap's point", place)?;
        let index = graph.add(Point { place, since_use, since_survey });
        for other in links {
            check::that(other < index, "a roadmap's link", other, "to an earlier point")?;
            graph.link(index, other, true);
        }
    }
    Ok(graph)
}
