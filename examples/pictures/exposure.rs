//! Whom a blast reaches, and where there is cover from two threats.

use crate::perception::block;
use crate::svg::{INK, Svg, from_above, from_the_side};
use hitsense::draw::Color;
use hitsense::vision::{self, Blast, BodyPoint, Occluder, Target, Threat};
use hitsense::{Pose, Result, SharedShape, Vec3};

pub fn blast() -> Result<Svg> {
    let (mut svg, mut world) = (Svg::new([-6.5, -0.5], [6.5, 2.9], from_the_side), Vec::new());
    let people = [-5.0, -2.0, 4.0];
    for x in people {
        world.push((Pose::translation(x, 0.9, 0.0), SharedShape::capsule_y(0.65, 0.25)));
        svg.stroke(Vec3::new(x, 0.25, 0.0), Vec3::new(x, 1.55, 0.0), Color::CLEAR, 29.0);
    }
    for (x, height) in [(-3.8, 2.2), (3.0, 0.7)] {
        world.push((
            Pose::translation(x, height / 2.0, 0.0),
            SharedShape::cuboid(0.1, height / 2.0, 2.0),
        ));
        svg.rectangle(Vec3::new(x, height / 2.0, 0.0), [0.1, height / 2.0], Color::BOUNDS, 0.6);
    }
    svg.stroke(Vec3::X * -6.5, Vec3::X * 6.5, INK, 1.5);

    let (occluder, mut caught) =
        (|id| if id < people.len() { Occluder::Body(id) } else { Occluder::Opaque }, Vec::new());
    Blast::new(6.0)?.catch(&world[..], Vec3::ZERO, occluder, &mut caught)?;
    for one in caught {
        let text = format!("{:.1} m, {:.0}% exposed", one.distance, one.exposure.share * 100.0);
        svg.label(Vec3::new(people[one.who], 2.5, 0.0), &text, INK);
        one.exposure
            .best_point
            .into_iter()
            .for_each(|point| svg.stroke(Vec3::ZERO, point, Color::HIT, 0.8));
    }
    svg.dot(Vec3::ZERO, Color::HIT);
    Ok(svg)
}

pub fn cover() -> Result<Svg> {
    let mut svg = Svg::new([-1.0, -4.0], [17.0, 4.0], from_above);
    let world =
        [([9.25, -1.25], Vec3::new(0.15, 0.55, 1.3)), ([12.25, 2.25], Vec3::new(0.6, 1.5, 0.6))];
    let world = world.map(|(place, half)| block(&mut svg, place, half));
    let threats =
        [(1, -3.0), (2, 2.5)].map(|(who, z)| Threat::new(who, Vec3::new(0.0, 1.6, z), 1.0));
    let row = |x: u8| (-7..=7i8).map(move |z| Vec3::new(x.into(), 0.0, z.into()) * 0.5);
    let (places, mut ranked) = (Vec::from_iter((16..=32).flat_map(row)), Vec::new());
    let body = [0.3, 0.6, 0.9].map(|y| BodyPoint::new(Vec3::Y * y, 1.0));

    vision::rank_cover(
        &world,
        &Target::new(0, &body),
        &places,
        &threats,
        |_| Occluder::Opaque,
        &mut ranked,
    )?;
    for cover in ranked {
        svg.circle(
            places[cover.index],
            0.02 + 0.16 * (1.0 - cover.exposure),
            Color::CLEAR,
            1.0 - cover.worst,
        );
    }
    for threat in threats {
        svg.dot(threat.position, Color::HIT);
        svg.label(threat.position + Vec3::X, "threat", Color::HIT);
    }
    Ok(svg)
}
