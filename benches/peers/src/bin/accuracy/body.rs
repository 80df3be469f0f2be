//! A placed convex shape as plain numbers, from which each library builds its own.

use narrowphase::prelude::*;
use narrowphase::testing::Pair;

pub struct Body {
    /// Counter-clockwise, and distinct.
    pub vertices: Vec<[f32; 2]>,
    pub radius: f32,
    /// Present if the shape is a rectangle.
    pub half_extents: Option<[f32; 2]>,
    pub pose: Pose<f32>,
}

impl Body {
    pub fn both(pair: &Pair<f32>) -> [Self; 2] {
        [Self::new(&pair.shape_a, pair.pose_a), Self::new(&pair.shape_b, pair.pose_b)]
    }

    fn new(shape: &Shape<f32>, pose: Pose<f32>) -> Self {
        let (mut corners, half_extents) = match shape {
            Shape::Point(_) | Shape::Circle(_) => (vec![Point2::origin()], None),
            Shape::Segment(it) => (vec![it.a(), it.b()], None),
            Shape::Capsule(it) => (vec![it.a(), it.b()], None),
            Shape::Rectangle(it) => (it.vertices().to_vec(), Some(it.half_extents().into())),
            Shape::ConvexPolygon(it) => (it.vertices().to_vec(), None),
            _ => unreachable!("cases hold only the shapes that all three libraries have"),
        };
        corners.dedup();
        if corners.len() > 1 && corners.first() == corners.last() {
            corners.pop();
        }
        let radius = shape.as_support_map().map_or(0.0, SupportMap::radius);
        Self { vertices: corners.into_iter().map(Into::into).collect(), radius, half_extents, pose }
    }

    /// The diameter.
    pub fn size(&self) -> f32 {
        let points = || self.vertices.iter().map(|&vertex| Vector2::from(vertex));
        let chords = points().flat_map(|a| points().map(move |b| (a - b).norm()));
        chords.fold(0.0, f32::max) + 2.0 * self.radius
    }

    /// The same shape and pose in `f64`, where a judge's own rounding does not matter.
    pub fn widened(&self) -> Result<(Shape<f64>, Pose<f64>), Error> {
        let vertices: Vec<_> = self.vertices.iter().map(|vertex| vertex.map(f64::from)).collect();
        let radius = f64::from(self.radius);
        let shape = match vertices[..] {
            [a] => Capsule::new(a, a, radius)?.into(),
            [a, b] => Capsule::new(a, b, radius)?.into(),
            _ => ConvexPolygon::hull(vertices)?.rounded(radius)?.into(),
        };
        let (origin, cos, sin) = (self.pose.translation(), self.pose.cos(), self.pose.sin());
        Ok((shape, Pose::from_cos_sin(origin.cast::<f64>(), cos.into(), sin.into())?))
    }
}
