//! A whole escape sequence, taken apart.

/// Longer than any X11 colour specification. A colour is kept until the program resets it.
const LONGEST_COLOUR: usize = 64;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Sequence<'a> {
    Csi(Csi<'a>),
    Osc(Osc<'a>),
    Dcs(&'a str),
    Apc(&'a str),
    /// What follows the escape, in any other sequence.
    Other(&'a [u8]),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Csi<'a> {
    /// One of `<=>?`, or empty.
    pub prefix: &'a str,
    pub parameters: &'a str,
    /// The intermediate and final bytes.
    pub action: &'a str,
}

/// One number of a CSI, with any sub-parameters.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameter<'a>(&'a [u8]);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Osc<'a> {
    pub code: &'a str,
    pub body: &'a str,
    pub terminator: &'a str,
}

impl<'a> Sequence<'a> {
    pub fn parse(bytes: &'a [u8]) -> Self {
        Self::parse_known(bytes).unwrap_or(Self::Other(&bytes[1..]))
    }

    /// If this is an SGR.
    pub fn as_style(self) -> Option<Csi<'a>> {
        match self {
            Self::Csi(csi @ Csi { prefix: "", action: "m", .. }) => Some(csi),
            _ => None,
        }
    }

    fn parse_known(bytes: &'a [u8]) -> Option<Self> {
        let (introducer, rest) = str::from_utf8(bytes).ok()?.split_at_checked(2)?;
        if introducer == "\x1b[" {
            let (prefix, rest) = rest.split_at(usize::from(rest.starts_with(['<', '=', '>', '?'])));
            let (parameters, action) =
                rest.split_at(rest.bytes().position(|byte| !matches!(byte, b'0'..=b';'))?);
            return Some(Self::Csi(Csi { prefix, parameters, action }));
        }
        let content = rest.strip_suffix("\x1b\\").or(rest.strip_suffix('\x07'))?;
        match introducer {
            "\x1b]" => {
                let (code, body) = content.split_once(';').unwrap_or((content, ""));
                Some(Self::Osc(Osc { code, body, terminator: &rest[content.len()..] }))
            }
            "\x1bP" => Some(Self::Dcs(content)),
            "\x1b_" => Some(Self::Apc(content)),
            _ => None,
        }
    }
}

impl<'a> Csi<'a> {
    pub fn each(self) -> impl Iterator<Item = Parameter<'a>> {
        self.parameters.as_bytes().split(|byte| *byte == b';').map(Parameter)
    }

    pub fn numbers(self) -> impl Iterator<Item = u16> {
        self.each().map(Parameter::number)
    }

    pub fn number(self, index: usize) -> u16 {
        self.each().nth(index).map_or(0, Parameter::number)
    }

    pub fn part(self, index: usize, part: usize) -> u16 {
        self.each().nth(index).and_then(|parameter| parameter.parts().nth(part)).unwrap_or(0)
    }
}

impl Parameter<'_> {
    /// Zero if it is left out, and the largest there is if it is too large.
    pub fn number(self) -> u16 {
        let digits = self.0.iter().take_while(|byte| byte.is_ascii_digit());
        digits.fold(0u16, |number, digit| number.saturating_mul(10).saturating_add((digit - b'0').into()))
    }

    /// The number, and then its sub-parameters.
    pub fn parts(self) -> impl Iterator<Item = u16> {
        self.0.split(|byte| *byte == b':').map(|part| Parameter(part).number())
    }
}

impl<'a> Osc<'a> {
    /// The colours that this sets or asks for, each by the parameters that name it: `11`, or `4;7`.
    pub fn colours(&self) -> Vec<(String, &'a str)> {
        let parts: Vec<&str> = self.body.split(';').collect();
        let mut colours: Vec<(String, &str)> = match self.code.parse::<u8>() {
            Ok(4) => parts
                .chunks_exact(2)
                .filter_map(|pair| Some((format!("4;{}", pair[0].parse::<u8>().ok()?), pair[1])))
                .collect(),
            Ok(first @ 10..=19) => (first..=19).map(|code| code.to_string()).zip(parts).collect(),
            _ => Vec::new(),
        };
        // A colour is typed back to whoever asks for it.
        let is_harmless = |it: char| it.is_ascii_alphanumeric() || "#:/.?".contains(it);
        colours.retain(|(_, colour)| colour.len() <= LONGEST_COLOUR && colour.chars().all(is_harmless));
        colours
    }
}
