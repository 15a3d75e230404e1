//! How a cell looks (SGR) and where it links to (OSC 8), read from sequences and written back as them.

use alacritty_terminal::term::cell::{Cell, Flags, Hyperlink};
use alacritty_terminal::vte::ansi::NamedColor::{self, *};
use alacritty_terminal::vte::ansi::{Color, Rgb};

use super::cells::LAYOUT;
use crate::escape::{Csi, Parameter, put};

/// Each cell may have a link of its own. The sign-in addresses that programs print are far shorter.
const LONGEST_LINK: usize = 4096;

const ATTRIBUTES: [(Flags, &str); 11] = [
    (Flags::BOLD, ";1"),
    (Flags::DIM, ";2"),
    (Flags::ITALIC, ";3"),
    (Flags::UNDERLINE, ";4"),
    (Flags::DOUBLE_UNDERLINE, ";4:2"),
    (Flags::UNDERCURL, ";4:3"),
    (Flags::DOTTED_UNDERLINE, ";4:4"),
    (Flags::DASHED_UNDERLINE, ";4:5"),
    (Flags::INVERSE, ";7"),
    (Flags::HIDDEN, ";8"),
    (Flags::STRIKEOUT, ";9"),
];

const DARK: [NamedColor; 8] = [Black, Red, Green, Yellow, Blue, Magenta, Cyan, White];

pub fn restyle(pen: &mut Cell, style: Csi) {
    let named = |code: u16| DARK[usize::from(code % 10)];
    let mut parameters = style.each();
    while let Some(parameter) = parameters.next() {
        match parameter.number() {
            0 => {
                pen.fg = Color::Named(Foreground);
                pen.bg = Color::Named(Background);
                pen.flags = Flags::empty();
                pen.set_underline_color(None);
            }
            1 => pen.flags |= Flags::BOLD,
            2 => pen.flags |= Flags::DIM,
            3 => pen.flags |= Flags::ITALIC,
            4 => underline(pen, parameter.parts().nth(1).unwrap_or(1)),
            7 => pen.flags |= Flags::INVERSE,
            8 => pen.flags |= Flags::HIDDEN,
            9 => pen.flags |= Flags::STRIKEOUT,
            21 => underline(pen, 2),
            22 => pen.flags -= Flags::DIM_BOLD,
            23 => pen.flags -= Flags::ITALIC,
            24 => underline(pen, 0),
            27 => pen.flags -= Flags::INVERSE,
            28 => pen.flags -= Flags::HIDDEN,
            29 => pen.flags -= Flags::STRIKEOUT,
            code @ 30..=37 => pen.fg = Color::Named(named(code)),
            38 => pen.fg = colour(parameter, &mut parameters).unwrap_or(pen.fg),
            39 => pen.fg = Color::Named(Foreground),
            code @ 40..=47 => pen.bg = Color::Named(named(code)),
            48 => pen.bg = colour(parameter, &mut parameters).unwrap_or(pen.bg),
            49 => pen.bg = Color::Named(Background),
            58 => pen.set_underline_color(colour(parameter, &mut parameters).or(pen.underline_color())),
            59 => pen.set_underline_color(None),
            code @ 90..=97 => pen.fg = Color::Named(named(code).to_bright()),
            code @ 100..=107 => pen.bg = Color::Named(named(code).to_bright()),
            _ => {}
        }
    }
}

fn underline(pen: &mut Cell, shape: u16) {
    pen.flags -= Flags::ALL_UNDERLINES;
    pen.flags |= match shape {
        0 => Flags::empty(),
        2 => Flags::DOUBLE_UNDERLINE,
        3 => Flags::UNDERCURL,
        4 => Flags::DOTTED_UNDERLINE,
        5 => Flags::DASHED_UNDERLINE,
        _ => Flags::UNDERLINE,
    };
}

/// Its numbers are the parameter's own parts (`38:2::r:g:b`), or else the next parameters (`38;2;r;g;b`).
fn colour<'a>(parameter: Parameter, rest: impl Iterator<Item = Parameter<'a>>) -> Option<Color> {
    const WITH_COLOUR_SPACE: usize = 6;
    match parameter.parts().count() {
        1 => colour_from(rest.map(Parameter::number)),
        WITH_COLOUR_SPACE.. => {
            colour_from(parameter.parts().skip(1).take(1).chain(parameter.parts().skip(3)))
        }
        _ => colour_from(parameter.parts().skip(1)),
    }
}

fn colour_from(mut numbers: impl Iterator<Item = u16>) -> Option<Color> {
    let mut next = || u8::try_from(numbers.next()?).ok();
    match next()? {
        2 => Some(Color::Spec(Rgb { r: next()?, g: next()?, b: next()? })),
        5 => Some(Color::Indexed(next()?)),
        _ => None,
    }
}

/// Takes the body of an OSC 8. A link that is too long, or holds a control, is none.
pub fn relink(pen: &mut Cell, body: &str) {
    let Some((options, address)) = body.split_once(';') else { return };
    let is_link = !address.is_empty() && body.len() <= LONGEST_LINK && !body.contains(char::is_control);
    let id = options.split(':').find_map(|option| option.strip_prefix("id="));
    pen.set_hyperlink(is_link.then(|| Hyperlink::new(id, address.to_owned())));
}

/// Runs for each cell that scrolls off the screen.
#[inline(always)]
pub fn look_alike(left: &Cell, right: &Cell) -> bool {
    (left.flags - LAYOUT, left.fg, left.bg) == (right.flags - LAYOUT, right.fg, right.bg)
        && (left.extra.is_none() && right.extra.is_none() || extras_alike(left, right))
}

fn extras_alike(left: &Cell, right: &Cell) -> bool {
    left.underline_color() == right.underline_color() && left.hyperlink() == right.hyperlink()
}

/// Writes the sequences that give a terminal whose pen is `from` the look of `to`.
pub fn change(from: &Cell, to: &Cell, out: &mut String) {
    out.push_str("\x1b[");
    write_rendition(to, out);
    out.push('m');
    match to.hyperlink() {
        link if link == from.hyperlink() => {}
        Some(link) => put!(out, "\x1b]8;id={};{}\x1b\\", link.id(), link.uri()),
        None => out.push_str("\x1b]8;;\x1b\\"),
    }
}

/// Writes the SGR parameters that give a cell's look.
pub fn write_rendition(cell: &Cell, out: &mut String) {
    out.push('0');
    out.extend(ATTRIBUTES.iter().filter(|(flag, _)| cell.flags.contains(*flag)).map(|(_, code)| *code));
    for (base, colour) in [(30, Some(cell.fg)), (40, Some(cell.bg)), (50, cell.underline_color())] {
        let numbers: &[u8] = match colour {
            Some(Color::Named(name)) if name <= White => &[base + name as u8],
            Some(Color::Named(name)) if name <= BrightWhite => &[base + 52 + name as u8],
            Some(Color::Indexed(index)) => &[base + 8, 5, index],
            Some(Color::Spec(rgb)) => &[base + 8, 2, rgb.r, rgb.g, rgb.b],
            Some(Color::Named(_)) | None => &[],
        };
        numbers.iter().for_each(|number| put!(out, ";{number}"));
    }
}
