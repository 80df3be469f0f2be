//! Raw bytes as saved shapes. What loads must save and load again unchanged, and answer queries.

use arbitrary::{Error::IncorrectFormat, Result, Unstructured};
use narrowphase::prelude::*;
use narrowphase::testing::Pair;

use crate::{checks, raw_bits};
use judges::calls::Scalar;

type Saved<T> = [(Shape<T>, Pose<T>); 2];

pub fn run<T: Scalar + serde::Serialize + serde::de::DeserializeOwned>(
    input: &mut Unstructured,
) -> Result<()> {
    let typos: [(u16, u8); 2] = input.arbitrary()?;
    let bytes = input.bytes(input.len())?;
    let saved: Saved<T> = postcard::from_bytes(bytes).map_err(|_| IncorrectFormat)?;
    let mut json = check(saved);

    // Random bytes are never JSON, so valid text is spoilt instead.
    for (place, byte) in typos {
        let place = usize::from(place) % json.len();
        json[place] = byte;
        if let Ok(saved) = serde_json::from_slice::<Saved<T>>(&json) {
            check(saved);
        }
    }
    Ok(())
}

/// Returns the shapes as JSON.
fn check<T: Scalar + serde::Serialize + serde::de::DeserializeOwned>(saved: Saved<T>) -> Vec<u8> {
    checks::show(&saved);
    let binary = postcard::to_allocvec(&saved).expect("what loads can be saved");
    assert_eq!(postcard::from_bytes::<Saved<T>>(&binary).as_ref(), Ok(&saved));
    let json = serde_json::to_vec(&saved).expect("what loads can be saved");
    assert_eq!(serde_json::from_slice::<Saved<T>>(&json).expect("what is saved loads"), saved);

    let [(shape_a, pose_a), (shape_b, pose_b)] = saved;
    raw_bits::check_pair(&Pair::new(shape_a, pose_a, shape_b, pose_b));
    json
}
