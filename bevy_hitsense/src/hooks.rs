//! How a game decides hits.

use hitsense::bullet::{Impact, Response};
use hitsense::melee::Reaction;

use crate::collider_ref::ColliderRef;
use crate::melee::MeleeMessage;
use crate::projectiles::Round;

/// Decides each hit as it happens, by the game's own components: for armour, invulnerability and teams.
///
/// Implement it for a `SystemParam`, and give that to [`HitsensePlugin::with_hooks`](crate::HitsensePlugin::with_hooks).
/// The parameter may change the game's own components. It cannot take a [`MeleeWeapon`](crate::MeleeWeapon) or
/// [`Projectiles`](crate::Projectiles), which are being stepped, or change a `Transform`.
///
/// ```
/// use bevy::ecs::system::SystemParam;
/// use bevy::prelude::*;
/// use bevy_hitsense::hitsense::bullet::{Impact, Response};
/// use bevy_hitsense::hitsense::melee::Reaction;
/// use bevy_hitsense::prelude::*;
///
/// #[derive(Component)]
/// struct Dodging;
///
/// #[derive(SystemParam)]
/// struct Rules<'w, 's> {
///     dodging: Query<'w, 's, (), With<Dodging>>,
/// }
///
/// impl HitHooks for Rules<'_, '_> {
///     fn blow(&mut self, blow: &MeleeMessage, usual: Reaction) -> Reaction {
///         if blow.struck.is_some_and(|who| self.dodging.contains(who)) { Reaction::Ignore } else { usual }
///     }
///
///     fn impact(&mut self, impact: &Impact<ColliderRef, Round>, usual: Response) -> Response {
///         if impact.hit.id.owner.is_some_and(|who| self.dodging.contains(who)) { Response::Pass } else { usual }
///     }
/// }
///
/// App::new().add_plugins(HitsensePlugin::default().with_hooks::<Rules>());
/// ```
pub trait HitHooks {
    /// What a swing does at a contact. `blow` is the message that it gives if it stops there.
    fn blow(&mut self, blow: &MeleeMessage, usual: Reaction) -> Reaction {
        let _ = blow;
        usual
    }

    /// What a projectile or a hitscan shot does at an impact. Its message has the answer, so give no damage for a
    /// `Pass`. A grenade's impact is still [in the playback](crate#where-things-are) here, so place effects by the
    /// message.
    fn impact(&mut self, impact: &Impact<ColliderRef, Round>, usual: Response) -> Response {
        let _ = impact;
        usual
    }
}

/// No hooks.
impl HitHooks for () {}
