//! Where the ring's cards and labels go, in the units of a stage that is then scaled to fit.

pub const MAX_CARDS: usize = 7;
/// Kept free around cards and labels.
const MARGIN: f32 = 5.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size {
    pub width: f32,
    pub height: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    pub centre: Point,
    pub size: Size,
}

impl Point {
    /// This share of the way to `other`.
    pub fn towards(self, other: Self, share: f32) -> Self {
        Self { x: self.x + (other.x - self.x) * share, y: self.y + (other.y - self.y) * share }
    }

    pub fn distance(self, other: Self) -> f32 {
        (other.x - self.x).hypot(other.y - self.y)
    }

    /// Moved to the right of someone facing `other`.
    pub fn beside(self, other: Self, by: f32) -> Self {
        let scale = by / self.distance(other).max(1.0);
        Self { x: self.x - (other.y - self.y) * scale, y: self.y + (other.x - self.x) * scale }
    }
}

impl Rect {
    pub fn overlaps(self, other: Self) -> bool {
        let apart = |a: f32, b: f32, lengths: f32| (a - b).abs() >= lengths / 2.0 + MARGIN;
        !apart(self.centre.x, other.centre.x, self.size.width + other.size.width)
            && !apart(self.centre.y, other.centre.y, self.size.height + other.size.height)
    }

    /// Where a line from the centre to `target` leaves it.
    pub fn exit(self, target: Point) -> Point {
        let share = |length: f32, delta: f32| (length / 2.0 + MARGIN) / delta.abs().max(0.01);
        let across = share(self.size.width, target.x - self.centre.x);
        let down = share(self.size.height, target.y - self.centre.y);
        self.centre.towards(target, across.min(down).min(1.0))
    }
}

/// The centres of `count` cards, clockwise from the top.
pub fn seats(count: usize, stage: Size, card: Size) -> impl Iterator<Item = Point> {
    let shares: &[(f32, f32)] = match count {
        0 | 1 => &[(0.5, 0.5)],
        2 => &[(0.0, 0.5), (1.0, 0.5)],
        3 => &[(0.5, 0.0), (0.95, 0.95), (0.05, 0.95)],
        4 => &[(0.5, 0.0), (1.0, 0.5), (0.5, 1.0), (0.0, 0.5)],
        5 => &[(0.5, 0.0), (1.0, 0.36), (0.82, 1.0), (0.18, 1.0), (0.0, 0.36)],
        6 => &[(0.22, 0.0), (0.78, 0.0), (1.0, 0.5), (0.78, 1.0), (0.22, 1.0), (0.0, 0.5)],
        _ => &[
            (0.5, 0.0),
            (1.0, 0.04),
            (1.0, 0.52),
            (0.78, 1.0),
            (0.22, 1.0),
            (0.0, 0.52),
            (0.0, 0.04),
        ],
    };
    let place = |share: f32, stage: f32, card: f32| {
        card / 2.0 + 2.0 * MARGIN + share * (stage - card - 4.0 * MARGIN)
    };
    shares.iter().map(move |&(x, y)| Point {
        x: place(x, stage.width, card.width),
        y: place(y, stage.height, card.height),
    })
}

/// The free spot nearest to `wanted`, no further than `reach` from it.
pub fn free_spot(
    wanted: Point,
    size: Size,
    reach: f32,
    stage: Size,
    taken: &[Rect],
) -> Option<Rect> {
    const GRID: f32 = 8.0;
    let steps = (reach / GRID) as i32;
    let offsets = (-steps..=steps).flat_map(|x| (-steps..=steps).map(move |y| (x, y)));
    let spot = |(x, y): (i32, i32)| Rect {
        centre: Point { x: wanted.x + x as f32 * GRID, y: wanted.y + y as f32 * GRID },
        size,
    };
    let within =
        |at: f32, length: f32, stage: f32| (length / 2.0..=stage - length / 2.0).contains(&at);
    let is_free = |rect: Rect| {
        within(rect.centre.x, size.width, stage.width)
            && within(rect.centre.y, size.height, stage.height)
            && taken.iter().all(|other| !rect.overlaps(*other))
    };
    offsets.filter(|&offset| is_free(spot(offset))).min_by_key(|(x, y)| x * x + y * y).map(spot)
}
