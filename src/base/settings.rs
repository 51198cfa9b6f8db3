//! One form for every settings type.

/// Declares a settings struct from its fields and their defaults.
///
/// The struct can gain fields, so it cannot be written as a literal; each field gets a setter of
/// the same name instead. The type supplies `fn validate(&self) -> Result<()>`, which loading
/// calls too. A field left out of a saved file takes its default, and an unknown one is an error.
macro_rules! settings {
    (
        $(#[$meta:meta])*
        pub struct $name:ident {
            $($(#[doc = $doc:literal])* $field:ident: $type:ty = $default:expr,)*
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize))]
        #[non_exhaustive]
        pub struct $name {
            $($(#[doc = $doc])* pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl $name {
            $(
                #[doc = concat!(
                    "Sets [`", stringify!($field), "`](Self#structfield.", stringify!($field),
                    "), which is `", stringify!($default), "` by default."
                )]
                #[must_use]
                pub fn $field(mut self, $field: $type) -> Self {
                    self.$field = $field;
                    self
                }
            )*
        }

        #[cfg(feature = "serde")]
        const _: () = {
            type Checked = $name;
            // Formats such as RON check the struct's name, so the unchecked twin borrows it.
            const _: () = {
                #[derive(serde::Deserialize)]
                #[serde(default, deny_unknown_fields)]
                struct $name { $($field: $type,)* }

                impl Default for $name {
                    fn default() -> Self {
                        Self { $($field: $default,)* }
                    }
                }

                impl<'de> serde::Deserialize<'de> for Checked {
                    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                        let $name { $($field,)* } = serde::Deserialize::deserialize(from)?;
                        let settings = Self { $($field,)* };
                        settings.validate().map_err(serde::de::Error::custom)?;
                        Ok(settings)
                    }
                }
            };
        };
    };
}

pub(crate) use settings;
