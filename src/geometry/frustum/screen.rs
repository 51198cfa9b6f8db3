//! The screen of any frustum, from its planes alone, so that it serves orthographic ones too.

use glam::{DVec2, DVec3};

use super::planes::{Frustum, NEAR, meeting};

impl Frustum {
    /// How far across and up the screen a point is, from 0 to 1, if it is inside.
    pub(crate) fn on_screen(&self, point: DVec3) -> Option<DVec2> {
        let depths = self.equations().map(|plane| plane.dot(point.extend(1.0)));
        let [left, right, bottom, top, ..] = depths;
        let place = DVec2::new(left / (left + right), bottom / (bottom + top));
        (depths.iter().all(|&depth| depth >= 0.0) && place.is_finite()).then_some(place)
    }

    /// Where the line of sight through a place on the screen leaves the near plane, and its unit direction.
    pub(crate) fn line_of_sight(&self, place: DVec2) -> Option<(DVec3, DVec3)> {
        let planes = self.equations();
        let column = planes[0] * (1.0 - place.x) - planes[1] * place.x;
        let row = planes[2] * (1.0 - place.y) - planes[3] * place.y;
        let (start, way) =
            (meeting(column, row, planes[NEAR]), column.truncate().cross(row.truncate()));
        let way = (way * way.dot(planes[NEAR].truncate()).signum()).try_normalize()?;
        start.is_finite().then_some((start, way))
    }
}
