//! A piece of boundary as a height over the x axis: its integrals, and where it crosses another.

use super::pieces::{Piece, Ring};
use crate::math::{Lanes, Linear, Vec2};

/// Newton's method halves its distance from a tangency with each step, and is quicker elsewhere.
const MAX_STEPS: usize = 64;

/// The height `origin.y + slope * u + bow * √(1 - (u / width)²)`, where `u = x - origin.x`.
#[derive(Clone, Copy)]
pub(super) struct Graph {
    /// The corners of its box.
    pub(super) min: Vec2<f64>,
    pub(super) max: Vec2<f64>,
    origin: Vec2<f64>,
    pub(super) slope: f64,
    /// Zero for a segment.
    bow: f64,
    width: f64,
    /// 1 if the solid is above it, and -1 if it is below.
    pub(super) winding: i32,
    pub(super) ring: Ring,
}

/// The integrals of a graph over a slab.
#[derive(Clone, Copy, Default)]
pub(super) struct Integrals {
    /// Of the height.
    pub(super) area: f64,
    /// Of the height times the offset from the slab's middle.
    pub(super) moment: f64,
    /// About how long the graph is there.
    pub(super) length: f64,
}

impl Graph {
    /// `None` if the piece is upright.
    #[inline]
    pub(super) fn of(&Piece { start, end, ellipse, ring }: &Piece) -> Option<Self> {
        let (along, min, max) = (end - start, start.vmin(end), start.vmax(end));
        if along.x * along.x < f64::LEAST_SQUARE {
            return None;
        }
        let (winding, origin) = if along.x > 0.0 { (1, start) } else { (-1, end) };
        let straight = Self {
            min,
            max,
            origin,
            slope: along.y / along.x,
            bow: 0.0,
            width: 1.0,
            winding,
            ring,
        };
        Some(ellipse.map_or(straight, |it| {
            let Linear { x: run, y: rise } = it.linear.transposed();
            let width = run.length().vmax(0.5 * along.x.abs());
            let bow = (run.cross(rise) / width).vcopysign(-along.x);
            Self {
                origin: it.origin,
                slope: run.dot(rise) / (width * width),
                bow,
                width,
                ..straight
            }
        }))
    }

    /// The point of the unit circle's upper half that stands for `x`.
    #[inline]
    fn on_circle(&self, x: f64) -> Vec2<f64> {
        let cos = ((x - self.origin.x) / self.width).vclamp(-1.0, 1.0);
        Vec2::new(cos, ((1.0 - cos) * (1.0 + cos)).vsqrt())
    }

    /// The height without the bow.
    #[inline]
    fn line_at(&self, x: f64) -> f64 {
        self.origin.y + self.slope * (x - self.origin.x)
    }

    #[inline]
    fn at(&self, x: f64) -> Sample {
        let straight = Sample { height: self.line_at(x), slope: self.slope };
        if self.bow == 0.0 {
            return straight;
        }
        let Vec2 { x: cos, y: sin } = self.on_circle(x);
        // The least sine is that of the first `x` that can be told from the ellipse's end.
        let steepness = cos / (self.width * sin.vmax(f64::EPSILON.vsqrt()));
        Sample {
            height: straight.height + self.bow * sin,
            slope: self.slope - self.bow * steepness,
        }
    }

    /// The trapezium under the chord, and the segment of the ellipse over it.
    #[inline]
    pub(super) fn integrals(&self, left: f64, right: f64) -> Integrals {
        let (run, mut ends) = (right - left, [self.line_at(left), self.line_at(right)]);
        let (mut area, mut moment) = (0.0, 0.0);
        if self.bow != 0.0 {
            let (from, to) = (self.on_circle(left), self.on_circle(right));
            ends = [ends[0] + self.bow * from.y, ends[1] + self.bow * to.y];
            let (chord, middle) = (to - from, (from + to) * 0.5);
            let (segment, stretch) =
                (segment_area(0.5 * chord.length(), middle.length()), self.bow * self.width);
            area = stretch * segment;
            moment = -stretch
                * self.width
                * (chord.length_squared() * chord.y / 12.0 + middle.x * segment);
        }
        let rise = ends[1] - ends[0];
        Integrals {
            area: area + 0.5 * run * (ends[0] + ends[1]),
            moment: moment + run * run * rise / 12.0,
            length: run + rise.abs(),
        }
    }

    /// Visits every `x` between `left` and `right` at which the graphs cross, and perhaps others.
    ///
    /// The gap between them is convex or concave between its inflections, which have a closed form. On
    /// each such stretch, Newton's method finds a root from either end and never passes one.
    #[inline]
    pub(super) fn crossings(
        &self,
        other: &Self,
        [left, right]: [f64; 2],
        visit: &mut impl FnMut(f64),
    ) {
        let least_step = 2.0 * f64::EPSILON * left.abs().vmax(right.abs()).vmax(right - left);
        let [first, second] = self.inflections(other).map(|x| x.vclamp(left, right));
        let stops = [left, first.vmin(second), first.vmax(second), right];
        for stretch in stops.windows(2).filter(|stretch| stretch[0] < stretch[1]) {
            let middle = 0.5 * (stretch[0] + stretch[1]);
            let (top, bottom) =
                if self.bends_up_more(other, middle) { (self, other) } else { (other, self) };
            for (mut x, sense) in [(stretch[0], 1.0), (stretch[1], -1.0)] {
                // Rounding could hide a crossing just at the stretch's end.
                if x != left && x != right {
                    visit(x);
                }
                for step in 0..=MAX_STEPS {
                    let (above, below) = (top.at(x), bottom.at(x));
                    let (gap, closing) =
                        (above.height - below.height, sense * (below.slope - above.slope));
                    if step > 0 && gap <= 0.0 || step == MAX_STEPS {
                        visit(x);
                    }
                    x += sense * (gap / closing).vmax(least_step);
                    if gap <= 0.0 || closing <= 0.0 || x < stretch[0] || x > stretch[1] {
                        break;
                    }
                }
            }
        }
    }

    /// Whether this graph's second derivative is the greater at `x`. It is `-bow / (width² sin³)`.
    #[inline]
    fn bends_up_more(&self, other: &Self, x: f64) -> bool {
        if self.bow * other.bow <= 0.0 {
            return self.bow < other.bow;
        }
        let flatness = |it: &Self| {
            let sin = it.on_circle(x).y;
            it.width * it.width * sin * sin * sin
        };
        self.bow * flatness(other) < other.bow * flatness(self)
    }

    /// The places where the second derivatives are equal, and NaN for those that do not exist.
    #[inline]
    fn inflections(&self, other: &Self) -> [f64; 2] {
        if self.bow * other.bow <= 0.0 {
            return [f64::NAN; 2];
        }
        // The equation is quadratic in the narrower graph's cosine: sin² = ratio × the other's sin².
        let (narrow, wide) = if self.width < other.width { (self, other) } else { (other, self) };
        let (scale, shift) =
            (narrow.width / wide.width, (narrow.origin.x - wide.origin.x) / wide.width);
        let root = libm::cbrt(narrow.bow / (wide.bow * scale * scale));
        let ratio = root * root;
        let (a, b) = (ratio * scale * scale - 1.0, ratio * scale * shift);
        let c = 1.0 - ratio * (1.0 - shift) * (1.0 + shift);
        let q = -(b + (b * b - a * c).vsqrt().vcopysign(b));
        [q / a, c / q].map(|cos| narrow.origin.x + narrow.width * cos)
    }
}

#[derive(Clone, Copy)]
struct Sample {
    height: f64,
    slope: f64,
}

/// The area that a chord cuts off the unit circle, from the sine and the cosine of half its angle.
#[inline]
fn segment_area(sin: f64, cos: f64) -> f64 {
    let angle = 2.0 * libm::atan2(sin, cos);
    if angle > 0.25 {
        return 0.5 * angle - sin * cos;
    }
    // The difference would cancel, so it is summed as a series.
    let square = angle * angle;
    let tail =
        [110.0, 72.0, 42.0, 20.0].iter().fold(1.0, |tail, divisor| 1.0 - tail * square / divisor);
    angle * square * tail / 12.0
}
