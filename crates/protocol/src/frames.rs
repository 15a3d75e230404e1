//! What a terminal's pane in the page and the hub say to each other.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tieline_terminal::emulator::{OuterTerminal, Pixels, Scheme};
use tieline_terminal::protocol::Request;
use tieline_terminal::screen::Size;
use ts_rs::TS;

use crate::Bytes;

/// What a pane says besides keys.
#[derive(Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FromPane {
    /// First of all, and whenever it changes.
    Pane(Pane),
    /// Gives the terminal this pane's size and colours, whoever else shows it.
    Claim,
    /// How much of this connection's output the page has drawn. Also the answer to a heartbeat.
    Drawn {
        #[ts(type = "number")]
        bytes: u64,
    },
}

#[derive(Deserialize, TS)]
pub struct Pane {
    columns: u16,
    rows: u16,
    cell_width: u16,
    cell_height: u16,
    palette: Palette,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Palette {
    is_dark: bool,
    /// Red, green and blue, by the OSC parameters that name the colour: `11`, or `4;7`.
    colours: BTreeMap<String, [u8; 3]>,
}

/// What a pane is told besides output.
#[derive(Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ToPane {
    /// What follows is drawn for this size. Unless it `is_yours`, another viewer has set it.
    Size {
        columns: u16,
        rows: u16,
        is_yours: bool,
    },
    /// What follows starts from an empty terminal in its default modes.
    Reset,
    Heartbeat,
    Exited,
}

/// A WebSocket's frame, as a stream carries it. Bytes are in base64.
#[derive(Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Frame {
    /// The first, with the id under which the page posts its own.
    Opened(String),
    Text(String),
    Binary(Bytes),
    Ping(Bytes),
    Pong(Bytes),
}

impl From<Pane> for Request {
    fn from(pane: Pane) -> Self {
        let cell = Some(Pixels { width: pane.cell_width, height: pane.cell_height });
        let outer = OuterTerminal { cell, ..pane.palette.into() };
        Self::Visit { size: Size { columns: pane.columns, rows: pane.rows }, outer }
    }
}

impl From<Palette> for OuterTerminal {
    /// The page encodes kitty keys, and the keeper itself sends reports of a new colour scheme.
    fn from(palette: Palette) -> Self {
        const PIXEL_MOUSE: u16 = 1016;
        const SCHEME_REPORTS: u16 = 2031;
        let mut outer = Self {
            scheme: Some(if palette.is_dark { Scheme::Dark } else { Scheme::Light }),
            kitty_keys: true,
            modes: [PIXEL_MOUSE, SCHEME_REPORTS].into(),
            ..Self::default()
        };
        for (name, colour) in &mut outer.colours {
            if let Some([r, g, b]) = palette.colours.get(name) {
                *colour = format!("rgb:{r:02x}{r:02x}/{g:02x}{g:02x}/{b:02x}{b:02x}");
            }
        }
        outer
    }
}
