//! Time and output size, from bytes to SPIR-V.

use std::hint::black_box;
use std::time::Instant;

use dxspv::unstable::Vkd3dClient;
use dxspv::{Options, Translator};

use crate::corpus::Sample;

const PASSES: usize = 15;

/// Translates, and returns the size of the module.
type Translate<'a> = &'a mut dyn FnMut(&[u8]) -> usize;

/// Each shader's best time in microseconds, and its size, for each contender. A pass goes through
/// all shaders before the next contender's turn, so none finds its input in the cache.
pub fn measure<const N: usize>(
    samples: &[Sample],
    mut contenders: [Translate; N],
) -> [Vec<(f64, usize)>; N] {
    let mut results = [(); N].map(|()| vec![(f64::INFINITY, 0); samples.len()]);
    for _ in 0..PASSES {
        for (translate, results) in contenders.iter_mut().zip(&mut results) {
            for (sample, result) in samples.iter().zip(results) {
                let start = Instant::now();
                let size = black_box(translate(black_box(&sample.dxbc)));
                *result = (result.0.min(start.elapsed().as_secs_f64() * 1e6), size);
            }
        }
    }
    results
}

pub fn warm_translator(options: Options) -> impl FnMut(&[u8]) -> usize {
    let mut translator = Translator::new();
    move |dxbc| size_of_val(translator.translate(dxbc, &options).expect("it did before").words())
}

pub fn report(samples: &[Sample], peer: &Vkd3dClient, drop_in: &Vkd3dClient) {
    let through = |library: &Vkd3dClient, dxbc: &[u8]| {
        library.compile(dxbc, <[u8]>::len).expect("it did before")
    };
    let options = Options::new();
    let names = ["libvkd3d-shader", "dxspv", "dxspv, drop-in", "dxspv, no checksum", "dxspv, cold"];
    let results = measure(
        samples,
        [
            &mut |dxbc| through(peer, dxbc),
            &mut warm_translator(Options::new()),
            &mut |dxbc| through(drop_in, dxbc),
            &mut warm_translator(Options::new().with_ignore_checksum(true)),
            &mut |dxbc| {
                size_of_val(dxspv::translate(dxbc, &options).expect("it did before").words())
            },
        ],
    );
    let totals = |results: &[(f64, usize)]| {
        results.iter().fold((0.0, 0), |sum, it| (sum.0 + it.0, sum.1 + it.1))
    };
    let (peer_time, peer_size) = totals(&results[0]);
    let count = samples.len() as f64;
    println!(
        "                    total ms  median µs  p99 µs  speed: total  geomean  faster on   size"
    );
    for (name, own) in names.iter().zip(&results) {
        let mut times: Vec<f64> = own.iter().map(|it| it.0).collect();
        times.sort_by(f64::total_cmp);
        let ratios = || results[0].iter().zip(own).map(|(peer, own)| peer.0 / own.0);
        let (time, size) = totals(own);
        println!(
            "{name:<19}{:>9.2}{:>11.1}{:>8.1}{:>13.2}x{:>8.2}x{:>10.1}%{:>7.3}",
            time / 1e3,
            times[times.len() / 2],
            times[times.len() * 99 / 100],
            peer_time / time,
            (ratios().map(f64::ln).sum::<f64>() / count).exp(),
            100.0 * ratios().filter(|&ratio| ratio > 1.0).count() as f64 / count,
            size as f64 / peer_size as f64,
        );
    }
    let ratio = |index: &usize| results[0][*index].0 / results[1][*index].0;
    if let Some(worst) = (0..samples.len()).min_by(|a, b| ratio(a).total_cmp(&ratio(b))) {
        println!("\nleast gain: {:.2}x on {}", ratio(&worst), samples[worst].path.display());
    }
}
