//! Lengths, colours and lettering.

use crate::report::plain;
use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::sync::Once;
use std::vec::IntoIter;

/// plotters places things on whole units, so a pixel is several of them.
pub(super) const PX: i32 = 4;
pub(super) const EDGE: i32 = 12 * PX;
pub(super) const INK: RGBColor = RGBColor(0x1f, 0x29, 0x33);
pub(super) const MUTED: RGBColor = RGBColor(0x61, 0x6e, 0x7c);
pub(super) const GREY: RGBColor = RGBColor(0x9a, 0xa5, 0xb1);
pub(super) const FAINT: RGBColor = RGBColor(0xe4, 0xe7, 0xeb);
pub(super) const SHADE: RGBAColor = RGBAColor(GREY.0, GREY.1, GREY.2, 0.16);
/// Of the strips that tell shaded ranges apart, one for each name in turn.
pub(super) const STRIPS: [RGBColor; 5] = [
    MUTED,
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0x88, 0x22, 0x55),
];
/// The height of such a strip.
pub(super) const STRIP: i32 = 3 * PX;

pub(super) type Area<DB> = DrawingArea<DB, Shift>;
pub(super) type Drawn<DB, T = ()> = DrawResult<T, DB>;

pub(super) fn dashes<At: Copy>(
    run: &[At],
    style: ShapeStyle,
) -> DashedPathElement<IntoIter<At>, i32> {
    DashedPathElement::new(run.to_vec(), 6 * PX, 4 * PX, style)
}

/// Letters of a size in pixels, in the embedded font. A browser's own is seldom wider.
pub(super) fn font(size: i32, face: FontStyle) -> FontDesc<'static> {
    static EMBEDDED: Once = Once::new();
    EMBEDDED.call_once(|| {
        let add = |face, bytes| plotters::style::register_font("sans-serif", face, bytes).is_ok();
        assert!(add(FontStyle::Normal, dejavu::sans::regular()));
        assert!(add(FontStyle::Bold, dejavu::sans::bold()));
    });
    // plotters sizes a font by its line, which is 1.24 ems.
    FontDesc::new(FontFamily::SansSerif, 1.24 * f64::from(size * PX), face)
}

/// The lettering of ticks, legends and marks.
pub(super) fn small(anchor: HPos) -> TextStyle<'static> {
    let style = font(11, FontStyle::Normal).color(&MUTED);
    style.pos(Pos::new(anchor, VPos::Center))
}

pub(super) fn width(text: &str, style: &TextStyle<'_>) -> i32 {
    style.font.box_size(text).map_or(0, |size| size.0 as i32)
}

/// The text in lines that fit, broken between words where it can be. Only an absurdly long one is cut.
pub(super) fn wrap(text: &str, style: &TextStyle<'_>, room: i32) -> Vec<String> {
    const MOST_LINES: usize = 6;
    let (text, mut lines) = (plain(text), Vec::new());
    let mut rest = text.trim();
    loop {
        let line = fit(rest, style, room);
        let Some(kept) = line
            .strip_suffix('…')
            .filter(|kept| line != rest && !kept.is_empty() && lines.len() + 1 < MOST_LINES)
        else {
            lines.push(line);
            return lines;
        };
        let (line, after) = rest.split_at(kept.rfind(' ').unwrap_or(kept.len()));
        lines.push(line.to_owned());
        rest = after.trim_start();
    }
}

/// The text, made printable and cut to fit.
pub(super) fn fit(text: &str, style: &TextStyle<'_>, room: i32) -> String {
    // No letter of a name is narrower than a pixel, so the rest need not be measured.
    let text: String = plain(text)
        .chars()
        .take(1 + (room / PX).max(0) as usize)
        .collect();
    if width(&text, style) <= room {
        return text;
    }
    let cut = |end: usize| format!("{}…", &text[..end]);
    let ends: Vec<_> = text.char_indices().map(|(end, _)| end).collect();
    let fitting = ends.partition_point(|&end| width(&cut(end), style) <= room);
    ends[..fitting]
        .last()
        .map_or_else(String::new, |&end| cut(end))
}
