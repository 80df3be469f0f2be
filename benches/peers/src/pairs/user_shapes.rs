//! Shapes as a user would write them, with the same support function for us and for parry.

use narrowphase::prelude::*;
use parry2d::math::Vector;

use super::figure::Figure;

/// A polygon that shows nothing but its support function.
pub struct Scanned(Vec<Vector>);

impl Scanned {
    #[inline]
    fn farthest(&self, direction: Vector) -> Vector {
        let heights = self.0.iter().map(|&vertex| (vertex.dot(direction), vertex));
        heights.reduce(|best, next| if next.0 > best.0 { next } else { best }).expect("not empty").1
    }
}

impl From<&Figure> for Scanned {
    fn from(figure: &Figure) -> Self {
        Self(figure.vertices.clone())
    }
}

/// An ellipse that shows nothing but its support function.
#[derive(Clone, Copy)]
pub struct Oval {
    pub radii: Vector,
}

impl Oval {
    #[inline]
    fn farthest(&self, direction: Vector) -> Vector {
        self.radii * (self.radii * direction).normalize_or(Vector::X)
    }
}

impl From<&Figure> for Oval {
    fn from(figure: &Figure) -> Self {
        Self { radii: figure.vertices.iter().fold(Vector::ZERO, |most, &it| most.max(it)) }
    }
}

impl From<&Figure> for Ellipse<f32> {
    fn from(figure: &Figure) -> Self {
        Self::new(Oval::from(figure).radii.to_array()).expect("the radii are in range")
    }
}

/// Gives both libraries the same support function.
macro_rules! support_maps {
    ($($shape:ty),+) => {$(
        impl SupportMap for $shape {
            type Scalar = f32;

            #[inline]
            fn support(&self, direction: Vector2<f32>) -> Point2<f32> {
                self.farthest(Vector::new(direction.x, direction.y)).to_array().into()
            }
        }

        impl parry2d::shape::SupportMap for $shape {
            #[inline]
            fn local_support_point(&self, direction: Vector) -> Vector {
                self.farthest(direction)
            }
        }
    )+};
}

support_maps!(Scanned, Oval);
