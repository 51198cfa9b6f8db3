//! The rule for growth, on one settings struct as three releases would declare it.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Declares a release's `Lamp`, with the options that came after format 1.
macro_rules! release {
    ($release:ident $(, $version:tt => $option:ident)*) => {
        mod $release {
            use crate::base::error::Result;
            use crate::base::{check, saved::saved_settings};

            #[derive(Clone, Debug, PartialEq)]
            pub struct Lamp {
                pub range: f32,
                pub lit: bool,
                $(pub $option: Option<u8>,)*
            }

            impl Lamp {
                fn validate(&self) -> Result<()> {
                    check::positive("range", self.range)
                }
            }

            saved_settings! {
                struct SavedLamp for Lamp as "Lamp", escape range = -1.0;
                format 1 { range: f32 = 5.0, lit: bool = true, }
                $(format $version { $option: Option<u8> = None, })*
            }
        }
    };
}

release!(first);
release!(second, 2 => flicker);
release!(third, 2 => flicker, 3 => fuel);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Encoding {
    Json,
    Ron,
    Postcard,
}

const ENCODINGS: [Encoding; 3] = [Encoding::Json, Encoding::Ron, Encoding::Postcard];

/// The game's own data, which follows the lamp in the same file and looks like a version.
const AFTER: [u8; 4] = [2, 1, 1, 9];

impl Encoding {
    fn save(self, lamp: &impl Serialize) -> Vec<u8> {
        match self {
            Self::Json => serde_json::to_vec(&(lamp, AFTER)).unwrap(),
            Self::Ron => ron::to_string(&(lamp, AFTER)).unwrap().into(),
            Self::Postcard => postcard::to_allocvec(&(lamp, AFTER)).unwrap(),
        }
    }

    fn load<T: DeserializeOwned>(self, file: &[u8]) -> Result<T, String> {
        let (lamp, after): (T, [u8; 4]) = match self {
            Self::Json => serde_json::from_slice(file).map_err(|error| error.to_string()),
            Self::Ron => ron::de::from_bytes(file).map_err(|error| error.to_string()),
            Self::Postcard => postcard::from_bytes(file).map_err(|error| error.to_string()),
        }?;
        assert_eq!(after, AFTER);
        Ok(lamp)
    }
}

#[test]
fn format_1_is_what_a_plain_struct_writes() {
    #[derive(Serialize)]
    struct Lamp {
        range: f32,
        lit: bool,
    }
    for encoding in ENCODINGS {
        let plain = encoding.save(&Lamp { range: 3.0, lit: false });
        let grown = third::Lamp { range: 3.0, lit: false, flicker: None, fuel: None };
        assert_eq!(encoding.save(&first::Lamp { range: 3.0, lit: false }), plain);
        assert_eq!(encoding.load(&plain), Ok(grown));
    }
}

#[test]
fn the_latest_version_is_written_though_no_later_option_is_used() {
    let lamp = third::Lamp { range: 3.0, lit: false, flicker: None, fuel: None };
    let text = r#"{"version":3,"range":3.0,"lit":false,"flicker":null,"fuel":null}"#;
    assert_eq!(serde_json::to_string(&lamp).unwrap(), text);
    let escaped = (-1.0_f32, false, 3_u32, 3.0_f32, None::<u8>, None::<u8>);
    assert_eq!(Encoding::Postcard.save(&lamp), Encoding::Postcard.save(&escaped));
}

#[test]
fn every_later_release_opens_a_file_whole() {
    let (range, lit, flicker) = (3.0, false, Some(7));
    for encoding in ENCODINGS {
        let file = encoding.save(&first::Lamp { range, lit });
        assert_eq!(encoding.load(&file), Ok(second::Lamp { range, lit, flicker: None }));

        let file = encoding.save(&second::Lamp { range, lit, flicker });
        assert_eq!(encoding.load(&file), Ok(second::Lamp { range, lit, flicker }));
        assert_eq!(encoding.load(&file), Ok(third::Lamp { range, lit, flicker, fuel: None }));

        let newest = third::Lamp { range, lit, flicker: None, fuel: Some(4) };
        assert_eq!(encoding.load(&encoding.save(&newest)), Ok(newest));
    }
}

#[test]
fn an_earlier_release_refuses_a_later_version() {
    for encoding in ENCODINGS {
        let file =
            encoding.save(&third::Lamp { range: 3.0, lit: true, flicker: None, fuel: Some(4) });
        let errors = [
            (encoding.load::<first::Lamp>(&file).unwrap_err(), "reads version 1"),
            (encoding.load::<second::Lamp>(&file).unwrap_err(), "reads version 2 and older"),
        ];
        // postcard drops the text of every error.
        for (error, ending) in errors.into_iter().filter(|_| encoding != Encoding::Postcard) {
            assert!(error.contains("version is 3, but") && error.contains(ending), "{error}");
        }
    }
}

#[test]
fn a_bad_value_that_equals_the_escape_does_not_swallow_what_follows() {
    for encoding in ENCODINGS {
        let file = encoding.save(&first::Lamp { range: -1.0, lit: true });
        assert!(encoding.load::<second::Lamp>(&file).is_err(), "{encoding:?}");
    }
}

#[test]
fn a_later_option_can_be_typed_by_hand_and_fields_can_be_sorted() {
    let expected = second::Lamp { range: 5.0, lit: true, flicker: Some(7) };
    for text in [r#"{"flicker": 7}"#, r#"{"flicker": 7, "lit": true, "version": 2}"#] {
        assert_eq!(serde_json::from_str::<second::Lamp>(text).unwrap(), expected);
    }
}
