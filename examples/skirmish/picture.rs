//! The picture: the fight from above, over a plan of the level, with a legend.

use crate::cart::HALF_WIDTH;
use crate::fight::Fight;
use crate::fighter::{INTRUDER, NAMES};
use crate::ground::BODY_RADIUS;
use crate::level::Level;
use crate::plan::{self, LOW_COVER};
use crate::record::{Mark, Record};
use crate::svg::{INK, Svg, from_above};
use crate::world::{SMOKE_RADIUS, World};
use crate::zones::forbidden_radius;
use hitsense::draw::Color;
use hitsense::{Aabb, Vec3};

/// Sizes on the page, in pixels.
const WIDTH: f32 = 760.0;
const MAP_HEIGHT: f32 = 480.0;
const TITLE_HEIGHT: f32 = 34.0;
const LEGEND_HEIGHT: f32 = 134.0;

const PAPER: Color = Color::new(255, 255, 255);
const VIOLET: Color = Color::new(140, 70, 190);
const SKY: Color = Color::new(140, 186, 230);
const TEAL: Color = Color::new(0, 170, 170);
const AMBER: Color = Color::new(226, 168, 0);

/// Each mark's colour, its line's width or its dot's radius in pixels, and its name.
const MARKS: [(Mark, Color, f32, &str); 11] = [
    (Mark::Footstep, Color::CLEAR, 1.5, "intruder's path"),
    (Mark::Sound, TEAL, 1.4, "a sound's way"),
    (Mark::Spotted, Color::CLEAR, 5.0, "spotted here"),
    (Mark::Cover, Color::VIEW, 3.5, "cover taken"),
    (Mark::WarningShot, AMBER, 1.2, "warning shot"),
    (Mark::AimedShot, Color::HIT, 0.8, "shot for effect"),
    (Mark::Cut, Color::BLADE, 0.7, "sword arc"),
    (Mark::Grenade, VIOLET, 1.6, "grenade's path"),
    (Mark::Blast, VIOLET, 5.0, "blast"),
    (Mark::Impact, INK, 2.2, "impact or parry"),
    (Mark::Wound, Color::HIT, 3.0, "hit on a body"),
];

struct Page {
    svg: Svg,
    window: Aabb,
    /// Metres in a pixel.
    pixel: f32,
}

pub fn draw(level: &Level, Fight { world, record, cart, .. }: &Fight, seed: u64) -> Svg {
    let mut page = Page::around(world);
    plan::draw(&mut page.svg, level, page.window, world.stage.prize.y);
    for (triangles, opacity) in record.view.iter().zip([0.35, 0.15]) {
        page.svg.area(triangles, SKY, opacity);
    }
    if let Some(cloud) = world.scene.pose(world.smoke) {
        page.svg.circle(cloud.translation, SMOKE_RADIUS, Color::BOUNDS, 0.25);
    }
    page.svg.circle(world.stage.prize, forbidden_radius(world), Color::BOUNDS, 0.0);
    for (end, opacity) in cart.ends.into_iter().zip([0.12, 0.3]) {
        let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
        page.svg.polygon(
            corners.map(|(x, z)| end + Vec3::new(x, 0.0, z) * HALF_WIDTH),
            VIOLET,
            opacity,
        );
    }
    page.fight(world, record);
    page.margins(&format!("{}, seed {seed}, from above with {:?} up", level.name, level.up));
    page.svg
}

impl Page {
    /// A page that shows everywhere that anyone stood, and some way around.
    fn around(world: &World) -> Self {
        let stage = &world.stage;
        let ends = world.fighters.iter().map(|fighter| fighter.feet);
        let starts = [stage.hideout, stage.entrance, stage.prize];
        let action = Aabb::from_points(ends.chain(starts).chain(stage.posts.iter().copied()));
        let size = action.extents() + 7.0;
        let pixel = (size.x / WIDTH).max(size.z / MAP_HEIGHT);

        let half = Vec3::new(WIDTH, 0.0, MAP_HEIGHT) * pixel / 2.0;
        let low = (action.center() - half).with_y(action.mins.y - 3.0);
        let high = (action.center() + half).with_y(action.maxs.y + 1.5);
        let (bottom, top) = (high.z + LEGEND_HEIGHT * pixel, low.z - TITLE_HEIGHT * pixel);
        let svg = Svg::new([low.x, -bottom], [high.x, -top], from_above);
        Self { svg, window: Aabb::new(low, high), pixel }
    }

    /// The point that is so many pixels right of and below the map's top left corner.
    fn at(&self, right: f32, down: f32) -> Vec3 {
        self.window.mins + Vec3::new(right, 0.0, down) * self.pixel
    }

    fn fight(&mut self, world: &World, record: &Record) {
        for (who, fighter) in world.fighters.iter().enumerate() {
            let color = if who == INTRUDER { Color::CLEAR } else { Color::VIEW };
            self.svg.circle(
                fighter.feet,
                BODY_RADIUS,
                color,
                if fighter.is_up() { 0.9 } else { 0.3 },
            );
        }
        for (mark, color, size, _) in MARKS {
            for (_, from, to) in record.lines.iter().filter(|line| line.0 == mark) {
                self.svg.stroke(*from, *to, color, size);
            }
            for (_, point) in record.dots.iter().filter(|dot| dot.0 == mark) {
                self.svg.circle(*point, size * self.pixel, color, 1.0);
            }
        }
        // Names go where everyone started, since they all end in a heap.
        let stage = &world.stage;
        for (name, &start) in
            NAMES.iter().zip([stage.hideout, stage.prize].iter().chain(&stage.posts))
        {
            self.svg.circle(start, BODY_RADIUS, INK, 0.0);
            let above = start - Vec3::Z * (BODY_RADIUS + 10.0 * self.pixel);
            self.svg.label(above, name.trim_start_matches("the "), INK);
        }
    }

    /// The title and the legend, on paper that covers whatever flew off the map.
    fn margins(&mut self, title: &str) {
        for (top, bottom) in [(-TITLE_HEIGHT, 0.0), (MAP_HEIGHT, MAP_HEIGHT + LEGEND_HEIGHT)] {
            let corners = [(0.0, top), (WIDTH, top), (WIDTH, bottom), (0.0, bottom)];
            self.svg.polygon(corners.map(|(right, down)| self.at(right, down)), PAPER, 1.0);
        }
        self.svg.label(self.at(WIDTH / 2.0, -TITLE_HEIGHT / 2.0), title, INK);
        let (bar, metres) = (self.at(16.0, -TITLE_HEIGHT / 2.0), Vec3::X * 2.0);
        self.svg.stroke(bar, bar + metres, INK, 2.0);
        self.svg.label(bar + metres + Vec3::X * 20.0 * self.pixel, "2 m", INK);

        let pixel = self.pixel;
        let mut places = 0..;
        let mut entry = |name: &str, sample: &dyn Fn(&mut Svg, Vec3)| {
            let place: u8 = places.next().unwrap_or_default();
            let (column, row) = (f32::from(place % 7), f32::from(place / 7));
            let at = self.at((column + 0.5) * WIDTH / 7.0, MAP_HEIGHT + 14.0 + 42.0 * row);
            sample(&mut self.svg, at);
            self.svg.label(at + Vec3::Z * 16.0 * pixel, name, INK);
        };
        let dash = Vec3::X * 14.0 * pixel;
        entry("wall", &|svg, at| svg.stroke(at - dash, at + dash, INK, 2.0));
        for (name, color, opacity) in [
            ("low cover", LOW_COVER, 1.0),
            ("view at alarm", SKY, 0.35),
            ("only if standing", SKY, 0.15),
            ("smoke", Color::BOUNDS, 0.25),
            ("keep-out line", Color::BOUNDS, 0.0),
            ("guard", Color::VIEW, 0.9),
            ("intruder", Color::CLEAR, 0.9),
            ("fallen", Color::VIEW, 0.3),
            ("cart's stops", VIOLET, 0.3),
        ] {
            entry(name, &|svg, at| svg.circle(at, 6.0 * pixel, color, opacity));
        }
        for (mark, color, size, name) in MARKS {
            entry(name, &|svg, at| match mark {
                Mark::Sound | Mark::WarningShot | Mark::AimedShot | Mark::Cut | Mark::Grenade => {
                    svg.stroke(at - dash, at + dash, color, 1.5);
                }
                _ => svg.circle(at, size * pixel, color, 1.0),
            });
        }
    }
}
