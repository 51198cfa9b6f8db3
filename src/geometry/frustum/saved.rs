//! The saved form of a camera's field of view.

use super::camera::Fov;
use crate::base::angle::Angle;
use crate::base::saved::saved_enum;

saved_enum! {
    enum SavedFov for Fov as "Fov" {
        Vertical(Angle),
        Horizontal(Angle),
    }
}
