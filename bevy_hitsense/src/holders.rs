//! The colliders that a pool's rounds are stuck in, lie on or are partway through.
//!
//! A pool knows a collider by its key, which is another once the collider has been loaded or made anew. So each is
//! also noted by its [`Address`], and the pool is shown it under the key that it knows.

use bevy::prelude::*;
use hitsense::bullet::{BulletId, BulletPool, BulletState};
use hitsense::{ColliderId, Key, RayWorld};

use crate::collider_ref::ColliderRef;
use crate::colliders::{Address, Kind};
use crate::query::HitQuery;

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub(crate) struct Holders(Vec<(BulletId, Key, Address)>);

impl Holders {
    /// Gives each the key that the pool knows. One that is gone is forgotten, if the pool is about to notice that.
    pub fn begin_step(&mut self, world: &mut HitQuery, time_passes: bool) {
        world.aliases.clear();
        let mut spare_ids = (0..=u64::MAX).rev().map(ColliderId::from_bits);
        self.0.retain(|&(_, known, address)| {
            let is_engines = address.kind == Kind::Engine;
            let wall = || Some(world.walls.collider(address.entity).filter(|_| is_engines)?.id);
            let found = world.walls.own.at(address).or_else(wall);
            // The key of one that is gone may be another's here, onto which a round would jump.
            let id = found.unwrap_or_else(|| ColliderRef {
                own: spare_ids.next(),
                ..ColliderRef::new(address.entity, None, 0)
            });
            let key = world.aliases.key_of(world.key(id));
            world.aliases.add(key, known);
            found.is_some() || !time_passes
        });
    }

    /// Notes that a round has met a collider, and goes on.
    pub fn note(&mut self, world: &HitQuery, round: BulletId, collider: ColliderRef) {
        let address = world.walls.own.address(collider);
        self.0.extend(address.map(|address| (round, world.key(collider), address)));
    }

    /// Forgets those of the rounds that are gone or in the air.
    pub fn end_step<T>(&mut self, pool: &BulletPool<T>) {
        self.0.retain(|&(round, ..)| {
            pool.get(round).is_some_and(|it| it.state != BulletState::Flying)
        });
        self.0.sort_by_key(|&(round, key, _)| (round, key));
        self.0.dedup_by_key(|&mut (round, key, _)| (round, key));
    }

    pub fn has(&self, round: BulletId) -> bool {
        self.0.binary_search_by_key(&round, |&(round, ..)| round).is_ok()
    }

    pub fn map_entities(&mut self, mapper: &mut impl EntityMapper) {
        for (.., address) in &mut self.0 {
            address.entity = mapper.get_mapped(address.entity);
        }
    }
}
