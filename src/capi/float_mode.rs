//! Rust code assumes the default float mode: round to nearest, no flushing, no traps. A game may
//! call with any other, and reading the numbers of a listing or a root signature would then give
//! other bits or a signal. So each call sets the default, and puts the caller's mode back.

/// Holds the caller's mode, if that was not the default.
pub struct DefaultFloatMode(Option<control::Word>);

impl DefaultFloatMode {
    #[inline]
    pub fn enter() -> Self {
        let callers = Some(control::read()).filter(|&word| !control::is_default(word));
        if callers.is_some() {
            control::write(control::DEFAULT);
        }
        Self(callers)
    }
}

impl Drop for DefaultFloatMode {
    #[inline]
    fn drop(&mut self) {
        self.0.into_iter().for_each(control::write);
    }
}

/// MXCSR. Rust computes with SSE on these targets, so the x87 mode has no say.
#[cfg(all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse"))]
mod control {
    use std::arch::asm;

    pub type Word = u32;
    pub const DEFAULT: Word = 0x1f80;

    /// The low six bits only record the exceptions that have happened.
    pub fn is_default(word: Word) -> bool {
        word & !0x3f == DEFAULT
    }

    pub fn read() -> Word {
        let mut word = 0;
        // SAFETY: it writes those four bytes.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut word, options(nostack, preserves_flags)) };
        word
    }

    pub fn write(word: Word) {
        // SAFETY: the word is the default, or one that was read.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const word, options(nostack)) };
    }
}

/// FPCR.
#[cfg(target_arch = "aarch64")]
mod control {
    use std::arch::asm;

    pub type Word = u64;
    pub const DEFAULT: Word = 0;

    pub fn is_default(word: Word) -> bool {
        word == DEFAULT
    }

    pub fn read() -> Word {
        let word;
        // SAFETY: it only reads the register.
        unsafe { asm!("mrs {}, fpcr", out(reg) word, options(nostack, preserves_flags)) };
        word
    }

    pub fn write(word: Word) {
        // SAFETY: the word is the default, or one that was read.
        unsafe { asm!("msr fpcr, {}", in(reg) word, options(nostack)) };
    }
}

/// Elsewhere the mode is left alone. Translating bytecode still doesn't depend on it.
#[cfg(not(any(
    all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse"),
    target_arch = "aarch64"
)))]
mod control {
    pub type Word = ();
    pub const DEFAULT: Word = ();

    pub fn is_default((): Word) -> bool {
        true
    }

    pub fn read() -> Word {}

    pub fn write((): Word) {}
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use super::control::{self, Word};
    use crate::capi::contain;
    use crate::{Options, Workaround, assemble, translate};

    /// Rounding down, up and toward zero; flushing; and a trap for every exception.
    const MODES: [Word; 5] = [0x3f80, 0x5f80, 0x7f80, 0x9fc0, 0];

    const LISTING: &str = "ps_5_0\n dcl_input_ps linear v0.xyzw\n dcl_output o0.xyzw
        div r0.xyzw, v0.xyzw, l(0.0, -0.0, 0x00000001, 0x7f800001)\n ftoi r0.x, r0.x\n ftou r0.y, r0.y
        sincos r0.z, null, r0.z\n f32tof16 r1.x, r0.w\n f16tof32 r0.w, r1.x\n dtou r1.x, r0.xyxy
        samplepos r1.yz, rasterizer.xxyx, r1.x\n movc r0.xyzw, r1.xyzx, r0.xyzw, l(0.3, 0.1, 0.7, 0x7f800001)
        mov_sat o0.xyzw, r0.xyzw";

    fn in_mode<T>(mode: Word, work: impl FnOnce() -> T) -> T {
        control::write(mode);
        let result = work();
        let after = control::read();
        control::write(control::DEFAULT);
        assert_eq!(after & !0x3f, mode);
        result
    }

    #[test]
    fn translating_bytecode_computes_with_no_float() {
        let dxbc = assemble(LISTING).unwrap();
        let options = Options::new().with_workaround(Workaround::ReduceSinCosRange, true);
        let usual = translate(&dxbc, &options).unwrap();
        for mode in MODES {
            assert!(in_mode(mode, || translate(&dxbc, &options)).unwrap() == usual, "{mode:#x}");
        }
    }

    #[test]
    fn a_call_from_c_reads_numbers_alike_in_any_mode_and_leaves_the_mode_alone() {
        let usual = assemble(LISTING).unwrap();
        for mode in MODES {
            assert_eq!(in_mode(mode, || contain(|| assemble(LISTING))), Ok(Ok(usual.clone())));
        }
    }
}
