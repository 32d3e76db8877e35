//! The share of each phase, from the differences between runs that stop after it.

use dxspv::{Options, Shader, Translator};

use crate::corpus::Sample;
use crate::speed::{measure, warm_translator};

pub fn report(samples: &[Sample]) {
    let options = Options::new().with_ignore_checksum(true);
    let decoded: Vec<_> =
        samples.iter().flat_map(|sample| Shader::decode(&sample.dxbc, &options)).collect();
    let (mut to_reflect, mut to_translate) = (decoded.iter().cycle(), decoded.iter().cycle());
    let (mut reflector, mut translator) = (Translator::new(), Translator::new());
    let [all, unchecked, after_decoding, analysis] = measure(
        samples,
        [
            &mut warm_translator(Options::new()),
            &mut warm_translator(options.clone()),
            &mut |_| {
                to_translate
                    .next()
                    .map_or(0, |it| translator.translate_shader(it, &options).iter().count())
            },
            &mut |_| {
                to_reflect.next().map_or(0, |it| reflector.reflect(it, &options).iter().count())
            },
        ],
    )
    .map(|results| results.iter().map(|it| it.0).sum::<f64>());
    let phases = [
        ("checksum", all - unchecked),
        ("decoding", unchecked - after_decoding),
        ("analysis and reflection", analysis),
        ("lowering", after_decoding - analysis),
    ];
    let shares = phases.map(|(name, time)| format!("{name} {:.0}%", 100.0 * time / all));
    println!("phases: {}", shares.join(", "));
}
