//! The random programs that every test run takes can show the faults that they are meant to find.
//!
//! Each fault is imitated by changing one instruction. If a word that the interpreter knew exactly
//! changes with it, a translator with that fault would fail.

use std::sync::LazyLock;

use dxspv::Stage::{self, Compute, Pixel, Vertex};
use dxspv::unstable::exec::{Output, Prediction};

use crate::random::{Trial, quick_seeds};

fn trials(stage: Stage) -> &'static [(Trial, Prediction)] {
    fn make(stage: Stage) -> Vec<(Trial, Prediction)> {
        let with_prediction = |trial: Trial| {
            let (_, prediction) = trial.prepare(&trial.program.listing()).unwrap();
            (trial, prediction)
        };
        quick_seeds(stage).map(|seed| with_prediction(Trial::new(stage, seed))).collect()
    }
    static TRIALS: [LazyLock<Vec<(Trial, Prediction)>>; 3] = [
        LazyLock::new(|| make(Compute)),
        LazyLock::new(|| make(Vertex)),
        LazyLock::new(|| make(Pixel)),
    ];
    &TRIALS[[Compute, Vertex, Pixel].iter().position(|&it| it == stage).unwrap()]
}

/// An instruction of a program.
struct Site<'a> {
    text: &'a str,
    mnemonic: &'a str,
    operands: Vec<&'a str>,
    is_in_subroutine: bool,
    /// The case's inputs and options.
    directives: &'a str,
}

impl Site<'_> {
    fn with_operand(&self, at: usize, operand: &str) -> String {
        let mut operands = self.operands.clone();
        operands[at] = operand;
        format!("{} {}", self.mnemonic, operands.join(", "))
    }

    /// Without its modifiers.
    fn name(&self) -> &str {
        let name = self.mnemonic.split("_aoffimmi").next().unwrap();
        name.strip_suffix("_sat").unwrap_or(name)
    }

    fn writes(&self, mask: &str) -> bool {
        self.operands[0].ends_with(&format!(".{mask}"))
    }
}

/// Whether some replacement for an instruction changes an exact word of an output that `counts`.
fn shows_in(
    stage: Stage,
    counts: impl Fn(Output) -> bool,
    replace: impl Fn(&Site) -> Option<String>,
) -> bool {
    trials(stage).iter().any(|(trial, prediction)| {
        let listing = trial.program.listing();
        let lines: Vec<_> = listing.lines().collect();
        let first_label = lines.iter().position(|line| line.starts_with("label"));
        (trial.program.declarations.lines().count()..lines.len()).any(|at| {
            let Some((mnemonic, operands)) = lines[at].split_once(' ') else { return false };
            let site = Site {
                text: lines[at],
                mnemonic,
                operands: operands.split(", ").collect(),
                is_in_subroutine: first_label.is_some_and(|label| label < at),
                directives: &trial.directives,
            };
            let Some(replacement) = replace(&site) else { return false };
            let changed = [&lines[..at], &[&replacement], &lines[at + 1..]].concat().join("\n");
            let Some((_, other)) = trial.prepare(&changed) else { return false };
            prediction.iter().filter(|(output, _)| counts(**output)).any(|(output, values)| {
                values.iter().zip(&other[output]).any(|(a, b)| a.exact().is_some() && a != b)
            })
        })
    })
}

fn shows(stage: Stage, replace: impl Fn(&Site) -> Option<String>) -> bool {
    shows_in(stage, |_| true, replace)
}

/// Whether it shows if an instruction that `fits` is dropped.
fn matters(stage: Stage, fits: impl Fn(&Site) -> bool) -> bool {
    shows(stage, |site| fits(site).then(|| "nop".into()))
}

#[track_caller]
fn assert_each(what: &str, holds: impl Fn(&str) -> bool) {
    let missed: Vec<_> = what.split_whitespace().filter(|&it| !holds(it)).collect();
    assert!(missed.is_empty(), "no program shows a fault in {missed:?}");
}

#[test]
fn programs_are_mostly_defined() {
    for stage in [Compute, Vertex, Pixel] {
        let retries: u64 = trials(stage).iter().map(|(trial, _)| trial.attempt).sum();
        let kept = trials(stage).len() as u64;
        assert!(retries * 3 < kept * 2, "{retries} {stage} programs were thrown away for {kept}");
    }
}

#[test]
fn every_stage_has_varied_flow_and_operands() {
    for stage in [Compute, Vertex, Pixel] {
        assert_each("continuec retc callc swapc x0[r -|r null", |part| {
            matters(stage, |site| site.text.contains(part))
        });
        let has =
            |part: &str| trials(stage).iter().any(|(it, _)| it.program.listing().contains(part));
        assert_each("default else", has);
    }
}

#[test]
fn doubles_show_with_every_mask_and_swizzle() {
    let anywhere = |fits: &dyn Fn(&Site) -> bool| matters(Vertex, fits) || matters(Pixel, fits);
    let wide = "dadd dmul dmin dmax dmov dmovc dfma ddiv drcp ftod itod utod";
    let narrow = "deq dne dlt dge dtof dtoi dtou";
    let is_among = |names: &str, site: &Site| names.split(' ').any(|name| name == site.name());
    for mask in ["xy", "zw", "xyzw"] {
        assert_each(wide, |name| anywhere(&|site| site.name() == name && site.writes(mask)));
    }
    assert_each(narrow, |name| anywhere(&|site| site.name() == name));
    assert_each("x y z w xy xz xw yz yw zw", |mask| {
        anywhere(&|site| is_among(narrow, site) && site.writes(mask))
    });
    for names in ["dadd dmul dmin dmax dmov", narrow] {
        assert_each("xyzw xyxy zwxy zwzw", |swizzle| {
            anywhere(&|site| is_among(names, site) && site.operands[1].ends_with(swizzle))
        });
    }
    // A lone .zw takes the second component of a source of words (22.17.2), and not the first.
    assert_each("ftod itod utod dmovc", |name| {
        let from_the_first = |site: &Site| {
            let source =
                site.operands.get(1).filter(|_| site.name() == name && site.writes("zw"))?;
            let (register, swizzle) = source.rsplit_once('.').filter(|_| !source.contains('('))?;
            Some(site.with_operand(1, &format!("{register}.{}", &swizzle[..1])))
        };
        shows(Vertex, from_the_first) || shows(Pixel, from_the_first)
    });
}

const WITH_DERIVATIVES: &str = "deriv_rtx deriv_rty deriv_rtx_coarse deriv_rty_coarse \
                                deriv_rtx_fine deriv_rty_fine sample sample_b sample_c lod";

#[test]
fn derivatives_show_in_uniform_and_in_divergent_flow() {
    assert_each(WITH_DERIVATIVES, |name| {
        matters(Pixel, |site| site.name() == name && site.operands[1].starts_with('r'))
    });
    // A copy in a temp has the same derivatives, except where the quad has really parted.
    let through_a_temp = |site: &Site| {
        let input = site.operands.get(1).filter(|it| it.starts_with('v') && !it.contains('['))?;
        Some(format!("mov r999.xyzw, {input}\n{}", site.with_operand(1, "r999.xyzw")))
    };
    assert_each(WITH_DERIVATIVES, |name| {
        shows(Pixel, |site| through_a_temp(site).filter(|_| site.name() == name))
    });
    assert_each("deriv sample", |start| {
        let fits = |site: &Site| site.is_in_subroutine && site.mnemonic.starts_with(start);
        shows(Pixel, |site| through_a_temp(site).filter(|_| fits(site)))
    });
}

#[test]
fn textures_and_inputs_show() {
    for stage in [Vertex, Pixel] {
        let names = "sample_l sample_d sample_d_cl_s sample_c_lz gather4 gather4_c gather4_po ld";
        assert_each(names, |name| matters(stage, |site| site.name() == name));
        assert_each("v[r icb[r _aoffimmi", |part| matters(stage, |site| site.text.contains(part)));
    }
    let names =
        "sample_cl_s sample_b_cl_s sample_c_cl_s eval_centroid eval_snapped eval_sample_index";
    assert_each(names, |name| matters(Pixel, |site| site.name() == name));
    assert_each("oDepth oMask", |output| {
        matters(Pixel, |site| site.operands[0] == output && site.mnemonic != "mov")
    });
    for (stage, file) in [(Vertex, "v[r"), (Vertex, "o[r"), (Pixel, "v[r")] {
        let without_index = |site: &Site| {
            let start = site.text.find(file)? + 2;
            let end = start + site.text[start..].find(' ')?;
            Some(site.text.replace(&site.text[start - 1..end], "[0").replace("[0 + ", "["))
        };
        assert!(shows(stage, without_index), "{stage} {file}");
    }
}

#[test]
fn discards_show_with_and_without_demotion() {
    let is_target = |output| matches!(output, Output::Target(_));
    let is_uav = |output| matches!(output, Output::Uav(_));
    for has_demotion in [true, false] {
        let fits = |site: &Site| {
            site.mnemonic.starts_with("discard")
                && site.directives.contains("Demote") != has_demotion
        };
        let dropped = |site: &Site| fits(site).then(|| "nop".to_owned());
        // Writes after it must not happen.
        assert!(shows_in(Pixel, is_target, dropped) && shows_in(Pixel, is_uav, dropped));
        assert!(shows_in(Pixel, |output| matches!(output, Output::Counter(_)), dropped));
        // The other pixels of the quad need it to go on.
        let ends = |site: &Site| {
            let returns = site.text.replace("discard", "retc");
            (fits(site) && !site.is_in_subroutine).then(|| format!("{}\n{returns}", site.text))
        };
        assert!(shows_in(Pixel, is_target, ends));
        // Writes before it stand, though the pixel leaves its target clear.
        assert!(trials(Pixel).iter().any(|(trial, prediction)| {
            let interface = trial.program.interface;
            let typed = prediction.get(&Output::Uav("u3".parse().unwrap()));
            let pixels = prediction[&Output::Target(0)].chunks(4);
            trial.directives.contains("Demote") != has_demotion
                && interface.samples == 1
                && !trial.program.declarations.contains("oMask")
                && typed.into_iter().flatten().zip(pixels).any(|(word, pixel)| {
                    word.exact().is_some_and(|it| it != 9)
                        && pixel.iter().all(|it| it.exact() == Some(0))
                })
        }));
    }
}

#[test]
fn uav_accesses_show() {
    let stores = "store_structured store_uav_typed";
    assert_each(stores, |name| matters(Vertex, |site| site.name() == name));
    assert_each(
        &format!("{stores} ld_uav_typed atomic_iadd imm_atomic_exch imm_atomic_alloc"),
        |name| matters(Pixel, |site| site.name() == name),
    );
}
