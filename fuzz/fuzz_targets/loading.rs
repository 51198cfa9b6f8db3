//! A damaged save is an error, or else a state that plays on and can be saved again.
#![no_main]

// These need the `serde` feature, which `support` cannot have: every test run would get it.
#[path = "../../tests/saving/formats.rs"]
mod formats;
#[path = "../../tests/saving/forms.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod forms;

use formats::{Format, ODD_NUMBERS};
use forms::FIXTURES;
use hitsense_fuzz::Input;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = &mut Input(bytes);
    let (fixture, format) = (&FIXTURES[input.below(FIXTURES.len())], input.pick(&Format::ALL));
    let mut file = fixture.file(format).to_vec();
    // Random bytes seldom parse, so the input is a list of edits to a good file.
    while !input.is_empty() && !file.is_empty() {
        edit(input, format, &mut file);
    }
    (fixture.play)(format, &file);
});

fn edit(input: &mut Input, format: Format, file: &mut Vec<u8>) {
    let start = input.below(file.len());
    let span = start..file.len().min(start + 1 + input.below(200));
    let numbers = if format == Format::Postcard { Vec::new() } else { formats::numbers(file) };
    let number = numbers.into_iter().find(|number| number.end > start);
    let (range, patch) = match (input.below(8), number) {
        (0, _) => (span, Vec::new()),
        (1, _) => (start..start, file[span].to_vec()),
        (2, _) | (_, None) => (start..start + 1, vec![input.byte()]),
        (3 | 4, Some(number)) => (number, input.pick(&ODD_NUMBERS).into()),
        (5, Some(number)) => (number, input.byte().to_string().into()),
        (_, Some(number)) => {
            let exponent = input.byte().cast_signed() / 3;
            (number, format!("{}e{exponent}", input.number()).into())
        }
    };
    file.splice(range, patch);
}
