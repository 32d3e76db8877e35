//! Finding and filtering texels (functional specification 7.18), for coordinates known by bounds.

use super::float::{self, ONE, ULP};
use super::value::{Span, Value, Vector, ZERO};
use crate::exec::{Address, Filter, Format, Texture};
use crate::interface::ComponentType;

/// Devices keep at least 8 bits of the position within a texel, and between two mips.
pub const FIXED_POINT_STEP: f64 = 1.0 / 256.0;
/// A coordinate whose bounds take in more texels than this says too little.
const MAX_TEXELS_SPANNED: f64 = 4.0;

/// For each cube face, the axis and sign of its normal, its u and its v.
const FACES: [[(usize, f64); 3]; 6] = [
    [(0, 1.0), (2, -1.0), (1, -1.0)],
    [(0, -1.0), (2, 1.0), (1, -1.0)],
    [(1, 1.0), (0, 1.0), (2, 1.0)],
    [(1, -1.0), (0, 1.0), (2, -1.0)],
    [(2, 1.0), (0, 1.0), (1, -1.0)],
    [(2, -1.0), (0, -1.0), (1, -1.0)],
];

/// A texel of zeros, with the defaults of the channels that the format lacks.
pub fn missing_channels(format: Format) -> Vector {
    let one = if format.component == ComponentType::Float { ONE } else { Value::Exact(1) };
    [ZERO, ZERO, ZERO, if format.channels < 4 { one } else { ZERO }]
}

/// Whether it is one number that every device holds without rounding.
pub fn is_fixed_point(span: Span) -> bool {
    span.low == span.high && (span.low / FIXED_POINT_STEP).fract() == 0.0
}

/// Where an integer address leads in the words: `None` if unknown, `Some(None)` if outside.
pub fn texel_address(
    texture: &Texture,
    address: [Option<u32>; 4],
    offset: [i32; 3],
    mip: Option<u32>,
    sample: Option<u32>,
) -> Option<Option<usize>> {
    let axes = usize::from(texture.dimension.axes());
    let mut position = [0; 3];
    for axis in 0..axes {
        position[axis] = address[axis]?.wrapping_add_signed(offset[axis]);
    }
    let layer = if texture.dimension.is_array() { address[axes]? } else { 0 };
    let sample = sample.filter(|&sample| sample < texture.samples)?;
    Some(texture.index(mip?, layer, position, sample).filter(|_| !texture.unmapped))
}

/// A vector's components along the normal, u and v of a cube face.
pub fn onto_face(face: u32, vector: &Vector) -> [Value; 3] {
    FACES[face as usize]
        .map(|(axis, sign)| if sign < 0.0 { float::negate(vector[axis]) } else { vector[axis] })
}

/// The face that a direction certainly points at.
fn face_of(direction: &Vector) -> Option<u32> {
    let spans = [direction[0].span()?, direction[1].span()?, direction[2].span()?];
    let wins = |axis: usize| {
        (0..3)
            .all(|other| other == axis || spans[axis].least_magnitude() > spans[other].magnitude())
    };
    (0..3).find(|&axis| wins(axis)).map(|axis| 2 * axis as u32 + u32::from(spans[axis].low < 0.0))
}

/// A place in a texture that is sampled or gathered from.
pub struct Footprint<'a> {
    pub texture: &'a Texture,
    address: Address,
    /// The normalized coordinate on each axis; two for a cube face.
    coordinates: Vec<Span>,
    offset: [i32; 3],
    layer: u32,
}

/// The texels on one axis and their weights.
type Taps = [(i64, f64); 2];

impl<'a> Footprint<'a> {
    pub fn new(
        texture: &'a Texture,
        address: Address,
        coordinates: &Vector,
        offset: [i32; 3],
    ) -> Option<Self> {
        let axes = usize::from(texture.dimension.axes());
        let faces = if texture.dimension.is_cube() { 6 } else { 1 };
        let mut layer = 0;
        if texture.dimension.is_array() {
            let last = (texture.layers / faces).saturating_sub(1);
            let nearest = |bound: f64| (bound.round_ties_even() as u32).min(last);
            let span =
                coordinates[axes].span().filter(|span| nearest(span.low) == nearest(span.high))?;
            // Devices make an integer of it before they clamp.
            layer = (span.high < f64::from(i32::MAX)).then(|| faces * nearest(span.low))?;
        }
        if !texture.dimension.is_cube() {
            let coordinates =
                coordinates[..axes].iter().map(|value| value.span()).collect::<Option<_>>()?;
            return Some(Self { texture, address, coordinates, offset, layer });
        }
        let face = face_of(coordinates)?;
        let [normal, u, v] = onto_face(face, coordinates);
        let half = Value::float(0.5);
        let project = |minor| {
            float::sum_of_products(
                &[(float::divide(minor, normal, false), half), (half, ONE)],
                true,
            )
            .span()
        };
        let coordinates = vec![project(u)?, project(v)?];
        (offset == [0; 3]).then_some(Self {
            texture,
            address,
            coordinates,
            offset,
            layer: layer + face,
        })
    }

    pub fn face(&self) -> u32 {
        self.layer % 6
    }

    /// The positions on an axis at which the filtered value may be least or greatest.
    pub fn candidates(&self, axis: usize, mip: u32, filter: Filter) -> Option<Vec<Taps>> {
        let Some(&span) = self.coordinates.get(axis) else {
            return Some(vec![[(0, 1.0), (0, 0.0)]]);
        };
        let size = f64::from(self.texture.mip_size(mip)[axis]);
        let repeats = matches!(self.address, Address::Wrap | Address::Mirror);
        let offset = f64::from(self.offset[axis]);
        let shift = offset - if filter == Filter::Linear { 0.5 } else { 0.0 };
        let scale = |bound: f64| {
            let texels = bound * size + shift;
            if repeats { texels } else { texels.clamp(-2.0, size + 2.0) }
        };
        let mut texels = Span { low: scale(span.low), high: scale(span.high) };
        // A device may mirror before it rounds down, which takes the other texel at a boundary.
        let is_outside = |offset: f64| !(0.0..size).contains(&(span.low * size + offset));
        let is_reversed =
            self.address == Address::Mirror && (is_outside(0.0) || is_outside(offset));
        if is_reversed || !is_fixed_point(texels) {
            let error = 2.0 * ULP * (texels.magnitude() + offset.abs());
            texels = texels.widen(FIXED_POINT_STEP + error);
        }
        if span.magnitude() * size > 32768.0 || texels.high - texels.low > MAX_TEXELS_SPANNED {
            return None;
        }
        let taps = |position: f64| {
            let weight = if filter == Filter::Linear { position - position.floor() } else { 0.0 };
            [(position.floor() as i64, 1.0 - weight), (position.floor() as i64 + 1, weight)]
        };
        let mut candidates: Vec<_> = with_breakpoints(texels).map(taps).collect();
        candidates.dedup();
        Some(candidates)
    }

    /// The texel at a position that may lie off the edge. Off a cube's corner there is none.
    pub fn texel(&self, mip: u32, position: [i64; 3], filter: Filter) -> Option<Vector> {
        let size = self.texture.mip_size(mip).map(i64::from);
        let mut layer = self.layer;
        let mut position = position;
        let address = if self.texture.dimension.is_cube() { Address::Clamp } else { self.address };
        if self.texture.dimension.is_cube() && filter == Filter::Linear {
            let face;
            (face, position) = across_edge(self.face(), position, size[0])?;
            layer = layer - self.face() + face;
        }
        let position = [0, 1, 2].map(|axis| {
            let (at, size) = (position[axis], size[axis]);
            let wrapped = match address {
                Address::Wrap => at.rem_euclid(size),
                Address::Mirror => {
                    at.rem_euclid(2 * size).min(2 * size - 1 - at.rem_euclid(2 * size))
                }
                Address::Clamp => at.clamp(0, size - 1),
                Address::Border => at,
            };
            u32::try_from(wrapped).unwrap_or(u32::MAX)
        });
        let mut texel = missing_channels(self.texture.format);
        if let Some(start) =
            self.texture.index(mip, layer, position, 0).filter(|_| !self.texture.unmapped)
        {
            let channels =
                self.texture.words.get(start..)?.iter().take(self.texture.format.channels as usize);
            texel.iter_mut().zip(channels).for_each(|(value, &bits)| *value = Value::Exact(bits));
        }
        Some(texel)
    }

    /// The bounds on each channel filtered within one mip, after `prepare` has seen each texel.
    pub fn filter(
        &self,
        mip: u32,
        filter: Filter,
        prepare: &dyn Fn(Vector) -> Vector,
    ) -> Option<[Span; 4]> {
        let [us, vs, ws] = [0, 1, 2].map(|axis| self.candidates(axis, mip, filter));
        let (us, vs, ws) = (us?, vs?, ws?);
        let mut results = Vec::new();
        for (u, v, w) in combinations(&us, &vs, &ws) {
            let mut parts = Vec::new();
            let mut spare_weight = 0.0;
            for (u, v, w) in combinations(&u, &v, &w).filter(|(u, v, w)| u.1 * v.1 * w.1 != 0.0) {
                match self.texel(mip, [u.0, v.0, w.0], filter).map(prepare) {
                    Some([r, g, b, a]) => {
                        parts.push(([r.span()?, g.span()?, b.span()?, a.span()?], u.1 * v.1 * w.1))
                    }
                    None => spare_weight = u.1 * v.1,
                }
            }
            if spare_weight != 0.0 {
                // The missing texel at a cube's corner is some mix of the other three.
                parts.push((hull(parts.iter().map(|part| part.0))?, spare_weight));
            }
            results.push(blend(&parts)?);
        }
        hull(results)
    }
}

fn combinations<'a, T: Copy>(
    us: &'a [T],
    vs: &'a [T],
    ws: &'a [T],
) -> impl Iterator<Item = (T, T, T)> {
    us.iter().flat_map(move |&u| vs.iter().flat_map(move |&v| ws.iter().map(move |&w| (u, v, w))))
}

/// The bounds of a span and the whole numbers between, where a piecewise linear function bends.
pub fn with_breakpoints(span: Span) -> impl Iterator<Item = f64> {
    let between = (span.low.floor() as i64 + 1..span.high.ceil() as i64).map(|whole| whole as f64);
    [span.low].into_iter().chain(between).chain((span.high > span.low).then_some(span.high))
}

pub fn hull(texels: impl IntoIterator<Item = [Span; 4]>) -> Option<[Span; 4]> {
    texels.into_iter().reduce(|a, b| [0, 1, 2, 3].map(|channel| a[channel].join(b[channel])))
}

/// A weighted sum of finite texels, with its rounding errors.
pub fn blend(parts: &[([Span; 4], f64)]) -> Option<[Span; 4]> {
    if let [(only, _)] = parts {
        return Some(*only);
    }
    let mut sums = [Span::point(0.0); 4];
    for (channel, sum) in sums.iter_mut().enumerate() {
        let mut size = 0f64;
        for (texel, weight) in parts {
            sum.low += texel[channel].low * weight;
            sum.high += texel[channel].high * weight;
            size = size.max(texel[channel].magnitude());
        }
        *sum = size.is_finite().then(|| sum.widen(8.0 * ULP * size))?;
    }
    Some(sums)
}

/// Follows a texel that lies off one edge of a cube face to the neighbouring face.
fn across_edge(face: u32, position: [i64; 3], size: i64) -> Option<(u32, [i64; 3])> {
    let outside = |at: i64| !(0..size).contains(&at);
    match (outside(position[0]), outside(position[1])) {
        (false, false) => return Some((face, position)),
        (true, true) => return None,
        _ => {}
    }
    // In half texels from the cube's centre, folded over the edge.
    let centred = |at: i64| (2 * at + 1 - size).clamp(-size, size);
    let mut direction = [0; 3];
    let lengths = [size - 1, centred(position[0]), centred(position[1])];
    for ((axis, sign), length) in FACES[face as usize].into_iter().zip(lengths) {
        direction[axis] = sign as i64 * length;
    }
    let along = |(axis, sign): (usize, f64)| sign as i64 * direction[axis];
    let neighbour = FACES.iter().position(|axes| along(axes[0]) == size)?;
    let [_, u, v] = FACES[neighbour].map(|axis| (along(axis) + size - 1) / 2);
    Some((neighbour as u32, [u, v, 0]))
}
