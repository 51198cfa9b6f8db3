//! Two formats that name their fields, and one that does not.

use serde::{Serialize, de::DeserializeOwned};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Ron,
    Json,
    Postcard,
}

impl Format {
    pub const ALL: [Self; 3] = [Self::Ron, Self::Json, Self::Postcard];

    pub fn save(self, value: &impl Serialize) -> Vec<u8> {
        let with_names = ron::ser::PrettyConfig::new().struct_names(true);
        match self {
            Self::Ron => ron::ser::to_string_pretty(value, with_names).unwrap().into(),
            Self::Json => serde_json::to_vec(value).unwrap(),
            Self::Postcard => postcard::to_allocvec(value).unwrap(),
        }
    }

    pub fn load<T: DeserializeOwned>(self, bytes: &[u8]) -> Result<T, String> {
        match self {
            Self::Ron => ron::de::from_bytes(bytes).map_err(|error| error.to_string()),
            Self::Json => serde_json::from_slice(bytes).map_err(|error| error.to_string()),
            Self::Postcard => postcard::from_bytes(bytes).map_err(|error| error.to_string()),
        }
    }
}

/// What a number in a text may be changed to.
pub const ODD_NUMBERS: [&str; 18] = [
    "NaN",
    "inf",
    "-inf",
    "0",
    "-0.0",
    "1",
    "2",
    "-1",
    "1e-42",
    "5e-324",
    "1e30",
    "-1e300",
    "1e300",
    "65536",
    "10000000",
    "16777216",
    "4294967295",
    "18446744073709551615",
];

/// Where the numbers are in a text.
pub fn numbers(text: &[u8]) -> Vec<Range<usize>> {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.-".contains(byte);
    let mut end = 0;
    let words = text.chunk_by(|one, next| in_word(one) && in_word(next)).map(|word| {
        end += word.len();
        end - word.len()..end
    });
    words.filter(|word| matches!(text[word.start], b'0'..=b'9' | b'-')).collect()
}
