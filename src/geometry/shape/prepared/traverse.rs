//! The one SIMD traversal of a prepared shape's parts, for rays, sweeps and overlaps alike.

use fearless_simd::{Simd, dispatch, f32x8, mask32x8, prelude::*};
use glam::DVec3;
use parry3d::shape::{HeightField, Shape, Voxels};
use smallvec::SmallVec;

use super::mesh::{MeshBvh, TrianglePacket};
use super::tiles::Tile;
use super::types::{Prepared, PreparedChild, PreparedForm};
use super::voxels::{Brick, octant, octants, voxel_at};
use crate::base::simd;
use crate::bvh::node::{Child, Node, WIDTH, set_bits};
use crate::bvh::simd_ray::SimdRay;
use crate::bvh::traverse::{BvhQuery, lanes_in_order, nearest_first};
use crate::geometry::aabb::DAabb;
use crate::geometry::shape::convex::{Convex, Core};
use crate::geometry::shape::height_field::cell_triangles;
use crate::geometry::shape::region::{Skip, SweptVolume};
use crate::geometry::shape::simd_volume::SimdVolume;
use crate::geometry::transform::DTransform;

/// A part that the volumes may meet, with its number and where it is.
pub(crate) enum Candidate<'a> {
    Convex(u32, Option<&'a DTransform>, Convex<'a>),
    /// A compound's child that has not been prepared.
    Child(u32, &'a DTransform, &'a dyn Shape),
}

/// One traversal. Its fractions are those of the volume that holds all the others.
struct PartSearch<'a> {
    whole: SweptVolume,
    simd_ray: SimdRay,
    visit: &'a mut dyn FnMut(Candidate) -> f64,
}

/// A query that leaves out some of the boxes that it meets.
#[derive(Clone, Copy)]
struct Skipping<'a>(SimdRay, Skip<'a>);

impl BvhQuery for Skipping<'_> {
    #[cfg_attr(optimized, inline(always))]
    fn test<S: Simd>(&self, simd: S, node: &Node) -> (mask32x8<S>, f32x8<S>) {
        let (met, enter) = BvhQuery::test(&self.0, simd, node);
        let mut wanted = 0;
        for lane in set_bits(met.to_bitmask()) {
            let aabb = node.aabb(lane % WIDTH);
            let bounds = DAabb { min: aabb.min.as_dvec3(), max: aabb.max.as_dvec3() };
            wanted |= u8::from(!self.1(&bounds)) << lane;
        }
        only(simd, wanted, (met, enter))
    }

    #[inline(always)]
    fn limit(&mut self) -> &mut f32 {
        &mut self.0.limit
    }
}

impl Prepared {
    /// Gives the parts of `shape` that `volumes` may meet, sooner ones first. `visit` returns the
    /// greatest time that is still of interest.
    pub fn traverse(
        &self,
        shape: &dyn Shape,
        volumes: &[SweptVolume],
        skip: Option<Skip>,
        visit: &mut dyn FnMut(Candidate) -> f64,
    ) {
        let whole = SweptVolume::enclosing(volumes);
        let mut search = PartSearch { whole, simd_ray: whole.simd_ray(), visit };
        let simd_ray = search.simd_ray;
        match &self.form {
            PreparedForm::Mesh(mesh) if volumes.len() == 1 && whole.delta == DVec3::ZERO => {
                dispatch!(simd::level(), simd => search.mesh_at_rest(simd, mesh))
            }
            PreparedForm::Mesh(mesh) => match skip.map(|skip| Skipping(simd_ray, skip)) {
                None => {
                    dispatch!(simd::level(), simd => search.mesh(simd, mesh, volumes, simd_ray))
                }
                Some(query) => {
                    dispatch!(simd::level(), simd => search.mesh(simd, mesh, volumes, query))
                }
            },
            PreparedForm::Tiles(nodes) => {
                let Some(field) = shape.as_heightfield() else { return };
                match skip.map(|skip| Skipping(simd_ray, skip)) {
                    None => {
                        dispatch!(simd::level(), simd => search.tiles(simd, nodes, field, simd_ray))
                    }
                    Some(query) => {
                        dispatch!(simd::level(), simd => search.tiles(simd, nodes, field, query))
                    }
                }
            }
            PreparedForm::Voxels(nodes, bricks) => {
                if let Some(voxels) = shape.as_voxels() {
                    dispatch!(simd::level(), simd => search.bricks(simd, nodes, bricks, voxels));
                }
            }
            PreparedForm::Compound(nodes, children, _) => {
                let mut leaf = |index: usize| search.child(shape, index, &children[index]);
                dispatch!(simd::level(), simd => nearest_first(simd, nodes, Child::ROOT, simd_ray, &mut leaf));
            }
            // It has no parts.
            PreparedForm::Hull(..) => {}
        }
    }
}

impl PartSearch<'_> {
    /// Visits a part, and gives the new limit.
    #[inline(always)]
    fn offer(&mut self, candidate: Candidate) -> f32 {
        self.simd_ray.limit = self.whole.fraction((self.visit)(candidate));
        self.simd_ray.limit
    }

    fn child(
        &mut self,
        compound: &dyn Shape,
        index: usize,
        (placement, child): &(DTransform, PreparedChild),
    ) -> f32 {
        let Some(convex) = child.convex() else {
            let child = compound.as_compound().and_then(|compound| compound.shapes().get(index));
            let Some((_, child)) = child else { return self.simd_ray.limit };
            return self.offer(Candidate::Child(index as u32, placement, &**child));
        };
        self.offer(Candidate::Convex(index as u32, Some(placement), convex))
    }

    #[cfg_attr(optimized, inline(always))]
    fn mesh<S: Simd>(
        &mut self,
        simd: S,
        mesh: &MeshBvh,
        volumes: &[SweptVolume],
        query: impl BvhQuery,
    ) {
        let single = SimdVolume::new(&self.whole, mesh.largest_triangle);
        let mut chain = SmallVec::<[SimdVolume; 8]>::new();
        if volumes.len() > 1 {
            chain.extend(
                volumes.iter().map(|volume| SimdVolume::new(volume, mesh.largest_triangle)),
            );
        }
        nearest_first(
            simd,
            &mesh.nodes,
            Child::ROOT,
            query,
            #[inline(always)]
            |index| {
                let (packet, limit) = (&mesh.packets[index], self.simd_ray.limit);
                let (mut met, enter) = single.triangles(simd, &packet.corners, limit);
                if !chain.is_empty() && met.to_bitmask() != 0 {
                    let mut by_any = mask32x8::splat(simd, false);
                    for volume in &chain {
                        by_any |= volume.triangles(simd, &packet.corners, 1.0).0;
                    }
                    met &= by_any;
                }
                lanes_in_order(
                    simd,
                    (met, enter),
                    limit,
                    #[inline(always)]
                    |lane| self.triangle(packet, lane),
                )
            },
        );
    }

    /// Nearest first, so that an overlap is found early.
    #[cfg_attr(optimized, inline(always))]
    fn mesh_at_rest<S: Simd>(&mut self, simd: S, mesh: &MeshBvh) {
        let (volume, ball) =
            (SimdVolume::new(&self.whole, mesh.largest_triangle), self.whole.simd_ball());
        nearest_first(
            simd,
            &mesh.nodes,
            Child::ROOT,
            ball,
            #[inline(always)]
            |index| {
                let packet = &mesh.packets[index];
                for lane in set_bits(volume.triangles_at_rest(simd, &packet.corners).to_bitmask()) {
                    if self.triangle(packet, lane % WIDTH) < 0.0 {
                        return -1.0;
                    }
                }
                ball.limit
            },
        );
    }

    #[inline(always)]
    fn triangle(&mut self, packet: &TrianglePacket, lane: usize) -> f32 {
        let convex = Convex { core: Core::Triangle(packet.triangle(lane)), radius: 0.0 };
        self.offer(Candidate::Convex(packet.parts[lane], None, convex))
    }

    #[cfg_attr(optimized, inline(always))]
    fn tiles<S: Simd>(
        &mut self,
        simd: S,
        nodes: &[Node],
        field: &HeightField,
        query: impl BvhQuery,
    ) {
        nearest_first(
            simd,
            nodes,
            Child::ROOT,
            query,
            #[inline(always)]
            |index| {
                let tile = Tile::new(field, index);
                let met = self.simd_ray.test_planes(simd, &tile.planes());
                lanes_in_order(simd, met, self.simd_ray.limit, |lane| {
                    self.cell(field, tile.cell(lane))
                })
            },
        );
    }

    fn cell(&mut self, field: &HeightField, (row, column): (usize, usize)) -> f32 {
        for (index, triangle) in cell_triangles(field, row, column) {
            if let Some(convex) = Convex::triangle(&triangle).filter(|_| self.simd_ray.limit >= 0.0)
            {
                self.offer(Candidate::Convex(index, None, convex));
            }
        }
        self.simd_ray.limit
    }

    #[cfg_attr(optimized, inline(always))]
    fn bricks<S: Simd>(&mut self, simd: S, nodes: &[Node], bricks: &[Brick], voxels: &Voxels) {
        let size = voxels.voxel_size();
        nearest_first(
            simd,
            nodes,
            Child::ROOT,
            self.simd_ray,
            #[inline(always)]
            |index| {
                let brick = &bricks[index];
                let filled = (0..8)
                    .fold(0, |bits, group| bits | u8::from(brick.filled[group] != 0) << group);
                let groups = only(
                    simd,
                    filled,
                    self.simd_ray.test_planes(simd, &octants(brick.low, 2, size)),
                );
                lanes_in_order(
                    simd,
                    groups,
                    self.simd_ray.limit,
                    #[inline(always)]
                    |group| {
                        let low = brick.low + octant(group) * 2;
                        let met = self.simd_ray.test_planes(simd, &octants(low, 1, size));
                        lanes_in_order(
                            simd,
                            only(simd, brick.filled[group], met),
                            self.simd_ray.limit,
                            |lane| {
                                let cell = low + octant(lane);
                                let (placement, convex) = voxel_at(cell, size.as_dvec3());
                                self.offer(Candidate::Convex(
                                    brick.part(cell),
                                    Some(&placement),
                                    convex,
                                ))
                            },
                        )
                    },
                )
            },
        );
    }
}

/// A test's result for just the lanes whose bits are set.
#[cfg_attr(optimized, inline(always))]
fn only<S: Simd>(
    simd: S,
    lanes: u8,
    (met, enter): (mask32x8<S>, f32x8<S>),
) -> (mask32x8<S>, f32x8<S>) {
    (met & mask32x8::from_bitmask(simd, lanes.into()), enter)
}
