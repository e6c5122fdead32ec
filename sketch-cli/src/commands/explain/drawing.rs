//! The frames as one SVG, in which each is shown in turn. It needs no script, font or other file.

use super::{Fate, Frame};
use svg::Document;
use svg::Node;
use svg::node::element::{Animate, Group, Rectangle, Text};

const WIDTH: usize = 840;
const MARGIN: usize = 20;
const SECONDS_A_FRAME: usize = 2;
/// The last frame stays for this many frames' time.
const PAUSE: usize = 4;

/// Boxes of one size, in rows.
struct Grid {
    top: usize,
    width: usize,
    height: usize,
    pitch: usize,
}

impl Grid {
    fn corner(&self, index: usize) -> (usize, usize) {
        let across = (WIDTH - 2 * MARGIN) / (self.width + 4);
        (MARGIN + index % across * (self.width + 4), self.top + index / across * self.pitch)
    }

    fn bottom(&self, boxes: usize) -> usize {
        self.corner(boxes - 1).1 + self.pitch
    }

    fn outline(&self, index: usize, fill: &str, stroke: &str) -> Rectangle {
        let (x, y) = self.corner(index);
        Rectangle::new()
            .set("x", x)
            .set("y", y)
            .set("width", self.width)
            .set("height", self.height)
            .set("rx", 4)
            .set("fill", fill)
            .set("stroke", stroke)
    }

    fn name(&self, index: usize, name: &str, down: usize) -> Text {
        let (x, y) = self.corner(index);
        text(x + self.width / 2, y + down, name)
            .set("text-anchor", "middle")
            .set("font-family", "monospace")
    }

    /// An item in a box, with how its coin fell under it.
    fn item(&self, index: usize, name: &str, fate: Fate) -> Group {
        let (fill, coin) = match fate {
            Fate::Untouched => ("#dbe9f6", ""),
            Fate::Won => ("#9fe0c3", "heads"),
            Fate::Lost => ("#f7c6a8", "tails"),
        };
        let name = self
            .name(index, name, self.height / 2 + 5)
            .set("text-decoration", if fate == Fate::Lost { "line-through" } else { "none" });
        Group::new()
            .add(self.outline(index, fill, "#555"))
            .add(name)
            .add(self.name(index, coin, self.height + 15).set("font-size", 13))
    }
}

fn text(x: usize, y: usize, content: &str) -> Text {
    Text::new(content).set("x", x).set("y", y)
}

/// `names` and `stream` have an entry for each place in the stream.
pub fn animation(names: &[String], stream: &[usize], slots: usize, frames: &[Frame]) -> String {
    let width = 18 + 10 * names.iter().map(|name| name.chars().count()).max().unwrap_or(1);
    let arrivals = Grid { top: 72, width, height: 28, pitch: 34 };
    let buffer = Grid {
        top: arrivals.bottom(names.len()) + 34,
        width: width.max(52),
        height: 44,
        pitch: 68,
    };
    // The item in hand stands one box apart from the slots.
    let (outside, captions) = (slots + 1, buffer.bottom(slots + 2) + 22);
    let height = captions + 92;

    let mut page = Document::new()
        .set("viewBox", (0, 0, WIDTH, height))
        .set("width", WIDTH)
        .set("height", height);
    page = page.set("font-family", "sans-serif").set("font-size", 16);
    page.append(Rectangle::new().set("width", WIDTH).set("height", height).set("fill", "white"));
    page.append(text(MARGIN, 32, "Counting distinct items with CVM").set("font-size", 22));
    page.append(text(MARGIN, arrivals.top - 10, "The stream").set("fill", "#555"));
    page.append(text(MARGIN, buffer.top - 10, &format!("The {slots} slots")).set("fill", "#555"));
    (0..slots).for_each(|slot| page.append(buffer.outline(slot, "white", "#aaa")));

    let beats = frames.len() + PAUSE;
    for (index, frame) in frames.iter().enumerate() {
        let is_last = index + 1 == frames.len();
        let (from, until) = (
            index as f64 / beats as f64,
            if is_last { 1.0 } else { (index + 1) as f64 / beats as f64 },
        );
        let turn = Animate::new()
            .set("attributeName", "visibility")
            .set("calcMode", "discrete")
            .set("values", "hidden;visible;hidden");
        let turn = turn
            .set("keyTimes", format!("0;{from:.6};{until:.6}"))
            .set("dur", format!("{}s", beats * SECONDS_A_FRAME));
        // A viewer that cannot animate shows the last frame.
        let mut picture = Group::new()
            .set("visibility", if is_last { "visible" } else { "hidden" })
            .add(turn.set("repeatCount", "indefinite"));
        picture.append(arrivals.outline(frame.place, "#ffe28a", "#555"));
        for (slot, &(item, fate)) in frame.slots.iter().enumerate() {
            picture.append(buffer.item(slot, &names[item], fate));
        }
        frame
            .outside
            .into_iter()
            .for_each(|fate| picture.append(buffer.item(outside, &names[frame.place], fate)));

        let distinct = stream[..=frame.place]
            .iter()
            .enumerate()
            .filter(|(place, first)| place == *first)
            .count();
        let (held, inverse_p) = (frame.held as u64, frame.inverse_p);
        let p = if inverse_p == 1 { "1".into() } else { format!("1/{inverse_p}") };
        let sum = format!(
            "p = {p}, so the estimate is {held} ÷ p = {}. The true count so far is {distinct}.",
            held * inverse_p
        );
        picture.append(text(
            MARGIN,
            captions,
            &format!("{} arrives. {}", names[frame.place], frame.captions[0]),
        ));
        picture.append(text(MARGIN, captions + 24, &frame.captions[1]));
        page.append(picture.add(
            text(MARGIN, captions + 64, &sum).set("font-size", 18).set("font-weight", "bold"),
        ));
    }
    names.iter().enumerate().for_each(|(place, name)| page.append(arrivals.name(place, name, 20)));
    page.to_string()
}
