//! Gives a live type the serde traits of its saved twin.

/// Implements both serde traits for a type through its twin, which has `fn save(&Type) -> Self` and
/// `fn load(self) -> Result<Type>`. A type parameter must have the bounds that are given.
macro_rules! saved_as {
    ($type:ident $(<$parameter:ident: $($bound:path),*>)? => $twin:ident) => {
        impl$(<$parameter: serde::Serialize $(+ $bound)*>)? serde::Serialize for $type$(<$parameter>)? {
            fn serialize<S: serde::Serializer>(&self, to: S) -> core::result::Result<S::Ok, S::Error> {
                $twin::save(self).serialize(to)
            }
        }

        impl<'de $(, $parameter: serde::Deserialize<'de> $(+ $bound)*)?> serde::Deserialize<'de>
            for $type$(<$parameter>)?
        {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> core::result::Result<Self, D::Error> {
                $twin::deserialize(from)?.load().map_err(serde::de::Error::custom)
            }
        }
    };
}

/// Declares the twin of a public enum. The order of the variants here, and not in the live enum,
/// numbers them in a binary file, so a new one goes last.
macro_rules! saved_enum {
    (enum $twin:ident for $type:ident as $name:literal { $($variants:tt)* }) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(remote = $name, rename = $name, deny_unknown_fields)]
        enum $twin { $($variants)* }

        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, to: S) -> core::result::Result<S::Ok, S::Error> {
                $twin::serialize(self, to)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> core::result::Result<Self, D::Error> {
                $twin::deserialize(from)
            }
        }
    };
}

/// Declares the twin of a settings struct, as a [`saved_form`](super::saved_form) with the same
/// fields. A setting that the twin lacks does not compile.
macro_rules! saved_settings {
    (
        struct $twin:ident for $type:ident as $name:literal, escape $key:ident = $escape:expr;
        $(format $version:tt { $($field:ident: $field_type:ty = $default:expr,)* })*
    ) => {
        $crate::base::saved::saved_form! {
            struct $twin as $name, escape $key = $escape;
            $(format $version { $($field: $field_type = $default,)* })*
        }

        impl $twin {
            fn save(settings: &$type) -> Self {
                let $type { $($($field,)*)* } = Clone::clone(settings);
                Self { $($($field,)*)* }
            }

            fn load(self) -> $crate::base::error::Result<$type> {
                let settings = $type { $($($field: self.$field,)*)* };
                settings.validate().map(|()| settings)
            }
        }

        $crate::base::saved::saved_as!($type => $twin);
    };
}

pub(crate) use {saved_as, saved_enum, saved_settings};
