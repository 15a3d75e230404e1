//! Reads what macOS answers to `KERN_PROCARGS2`: the number of arguments, the program's path, and then the
//! arguments and the environment as one run of strings. Only that number tells where the first end.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

/// The kernel pads the program's path to the size of a pointer.
const ALIGNMENT: usize = 8;

#[derive(Debug, PartialEq)]
pub struct Arguments {
    pub command: Vec<OsString>,
    pub environment: Vec<(OsString, OsString)>,
}

pub fn parse(bytes: &[u8]) -> Option<Arguments> {
    let (count, rest) = bytes.split_first_chunk()?;
    let count = usize::try_from(i32::from_ne_bytes(*count)).ok()?;
    let path_length = rest.iter().position(|&byte| byte == 0)?;
    let mut strings = rest.get((path_length + 1).next_multiple_of(ALIGNMENT)..)?.split(|&byte| byte == 0);
    let owned = |bytes: &[u8]| OsStr::from_bytes(bytes).to_owned();
    let command = strings.by_ref().take(count).map(owned).collect();
    // A process that renames itself fills the rest of its arguments' room with zeros.
    let variables = strings.skip_while(|entry| entry.is_empty()).take_while(|entry| !entry.is_empty());
    let split = |entry: &[u8]| {
        let at = entry.iter().position(|&byte| byte == b'=')?;
        Some((owned(&entry[..at]), owned(&entry[at + 1..])))
    };
    Some(Arguments { command, environment: variables.filter_map(split).collect() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(count: i32, strings: &str) -> Arguments {
        let path = "/usr/bin/node\0\0\0";
        let rest = "API_KEY=secret\0HOME=/Users/me\0\0\0\0ptr_munge=\0main_stack=\0";
        parse(&[&count.to_ne_bytes(), path.as_bytes(), strings.as_bytes(), rest.as_bytes()].concat()).unwrap()
    }

    #[test]
    fn no_variable_is_ever_taken_for_an_argument() {
        let cases: [(&str, &[&str]); 4] = [
            ("node\0cli.js\0--model=big\0", &["node", "cli.js", "--model=big"]),
            ("node\0\0--tools\0", &["node", "", "--tools"]),
            ("\0cli.js\0\0", &["", "cli.js", ""]),
            ("pi\0\0\0\0\0\0\0\0\0\0\0\0\0\0", &["pi", "", ""]),
        ];
        for (strings, command) in cases {
            let environment = vec![("API_KEY".into(), "secret".into()), ("HOME".into(), "/Users/me".into())];
            let command = command.iter().map(OsString::from).collect();
            assert_eq!(parsed(3, strings), Arguments { command, environment });
        }
    }

    #[test]
    fn an_answer_that_is_cut_short_yields_nothing() {
        assert_eq!([parse(&[1, 0]), parse(b"\x01\0\0\0/bin/sh"), parse(&[0xff; 16])], [None, None, None]);
    }
}
