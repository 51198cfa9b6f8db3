//! A saved struct that later formats can add fields to.
//!
//! A value is written in the latest version of its form, and every version is read. Running state
//! starts with that number. Settings had none in format 1, and where fields have no names nothing can
//! be put before or after theirs, since the game's own data may follow. There a later version is
//! written as:
//!
//! 1. the fields of format 1, with one of them set to an *escape* value that format 1 refuses;
//! 2. the version;
//! 3. the true value of the escaped field;
//! 4. the later fields.

use serde::de::{Deserialize, Error, MapAccess};

/// Passes a version that this release reads.
pub(crate) fn known<E: Error>(version: u32, latest: u32) -> Result<u32, E> {
    if (1..=latest).contains(&version) {
        return Ok(version);
    }
    let older = if latest > 1 { " and older" } else { "" };
    Err(E::custom(format_args!(
        "version is {version}, but this release reads version {latest}{older}"
    )))
}

/// Reads the value of a named field that must come only once.
pub(crate) fn read_once<'de, A: MapAccess<'de>, T: Deserialize<'de>>(
    map: &mut A,
    name: &'static str,
    slot: &mut Option<T>,
) -> Result<(), A::Error> {
    if slot.is_some() {
        return Err(Error::duplicate_field(name));
    }
    map.next_value().map(|value| *slot = Some(value))
}

/// A field's value, or else its default.
pub(crate) fn or_default<T, E: Error>(
    value: Option<T>,
    name: &'static str,
    default: impl FnOnce() -> Option<T>,
) -> Result<T, E> {
    value.or_else(default).ok_or_else(|| E::missing_field(name))
}

/// Declares a twin by the fields of each format, and gives it `serialize` and `deserialize`.
///
/// A block never changes once it is released. Each later field has a default, which it takes when an
/// earlier version is read. A form with no `escape` starts with its version.
macro_rules! saved_form {
    (
        struct $twin:ident $(<$parameter:ident>)? as $name:literal
            $(, escape $key:ident = $escape:expr)?;
        format 1 { $($(#[$doc:meta])* $field:ident: $type:ty $(= $default:expr)?,)* }
        $(format $version:literal {
            $($(#[$later_doc:meta])* $later:ident: $later_type:ty = $later_default:expr,)*
        })*
    ) => {
        struct $twin$(<$parameter>)? {
            $($(#[$doc])* $field: $type,)*
            $($($(#[$later_doc])* $later: $later_type,)*)*
        }

        // Which of the variables and branches are live depends on the form.
        #[allow(unused_mut, unused_variables, unused_assignments, clippy::nonminimal_bool)]
        const _: () = {
            use core::result::Result;

            use serde::de::{MapAccess, SeqAccess};
            use serde::ser::SerializeStruct;
            use $crate::base::saved::form::{known, or_default, read_once};

            const VERSIONS: &[u32] = &[1, $($version),*];
            const LATEST: u32 = VERSIONS[VERSIONS.len() - 1];
            const STARTS_WITH_VERSION: bool = <[&str]>::is_empty(&[$(stringify!($key))?]);
            const FIELDS: &[&str] =
                &["version", $(stringify!($field),)* $($(stringify!($later),)*)* "escaped"];

            #[derive(serde::Deserialize)]
            #[serde(field_identifier)]
            #[allow(non_camel_case_types)]
            enum Field { $($field,)* $($($later,)*)* version, escaped }

            impl$(<$parameter>)? $twin$(<$parameter>)? {
                fn serialize<S: serde::Serializer>(mut self, to: S) -> Result<S::Ok, S::Error>
                where
                    $($parameter: serde::Serialize)?
                {
                    // In a form that is still at version 1, a value that equals the escape is escaped too.
                    let escapes =
                        !to.is_human_readable() && (false $(|| LATEST > 1 || self.$key == $escape)?);
                    let leads = STARTS_WITH_VERSION || (LATEST > 1 && !escapes);
                    $(
                        let escape = $escape;
                        let escaped = escapes.then(|| core::mem::replace(&mut self.$key, escape));
                    )?
                    let length = usize::from(leads)
                        + [$(stringify!($field)),*].len()
                        + 2 * usize::from(escapes)
                        $(+ [$(stringify!($later)),*].len())*;

                    let mut fields = to.serialize_struct($name, length)?;
                    if leads {
                        fields.serialize_field("version", &LATEST)?;
                    }
                    $(fields.serialize_field(stringify!($field), &self.$field)?;)*
                    $(if let Some($key) = escaped {
                        fields.serialize_field("version", &LATEST)?;
                        fields.serialize_field("escaped", &$key)?;
                    })?
                    $($(fields.serialize_field(stringify!($later), &self.$later)?;)*)*
                    fields.end()
                }

                fn deserialize<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error>
                where
                    $($parameter: serde::Deserialize<'de>)?
                {
                    from.deserialize_struct($name, FIELDS, Visitor(core::marker::PhantomData::<Self>))
                }
            }

            struct Visitor<Twin>(core::marker::PhantomData<Twin>);

            impl<'de $(, $parameter: serde::Deserialize<'de>)?> serde::de::Visitor<'de>
                for Visitor<$twin$(<$parameter>)?>
            {
                type Value = $twin$(<$parameter>)?;

                fn expecting(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                    formatter.write_str(concat!("struct ", $name))
                }

                fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Self::Value, A::Error> {
                    let read_version =
                        |seq: &mut A| known(or_default(seq.next_element()?, "version", || None)?, LATEST);
                    let mut version = if STARTS_WITH_VERSION { read_version(&mut seq)? } else { 1 };
                    $(
                        let mut $field: $type = or_default(seq.next_element()?, stringify!($field), || {
                            None $(.or(Some($default)))?
                        })?;
                    )*
                    $(if $key == $escape {
                        // With nothing after it, it is a bad value, which loading then names.
                        if let Some(next) = seq.next_element()? {
                            version = known(next, LATEST)?;
                            $key = or_default(seq.next_element()?, "escaped", || None)?;
                        }
                    })?
                    $($(
                        let $later = if version >= $version {
                            or_default(seq.next_element()?, stringify!($later), || None)?
                        } else {
                            $later_default
                        };
                    )*)*
                    Ok($twin { $($field,)* $($($later,)*)* })
                }

                fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                    let mut version = None;
                    $(let mut $field = None;)*
                    $($(let mut $later = None;)*)*
                    while let Some(field) = map.next_key()? {
                        match field {
                            $(Field::$field => read_once(&mut map, stringify!($field), &mut $field)?,)*
                            $($(Field::$later => read_once(&mut map, stringify!($later), &mut $later)?,)*)*
                            Field::version => {
                                read_once(&mut map, "version", &mut version)?;
                                known::<A::Error>(version.unwrap_or_default(), LATEST)?;
                            }
                            $(Field::escaped if version.is_some() => $key = Some(map.next_value()?),)?
                            Field::escaped => {
                                return Err(serde::de::Error::unknown_field("escaped", FIELDS));
                            }
                        }
                    }
                    or_default::<_, A::Error>(version, "version", || (!STARTS_WITH_VERSION).then_some(1))?;
                    Ok($twin {
                        $($field: or_default::<$type, A::Error>($field, stringify!($field), || {
                            None $(.or(Some($default)))?
                        })?,)*
                        $($($later: $later.unwrap_or_else(|| $later_default),)*)*
                    })
                }
            }
        };
    };
}

pub(crate) use saved_form;
