//! Batches fail with the library's [`dxspv::Error`].

pub type Result<T, E = dxspv::Error> = std::result::Result<T, E>;

/// `error!(Malformed, "format", arguments)` builds an error.
macro_rules! error {
    ($kind:ident, $($format:tt)*) => {
        <dxspv::Error as dxspv::unstable::BuildError>::new(
            dxspv::ErrorKind::$kind,
            format_args!($($format)*),
        )
    };
}

/// Returns an error from the enclosing function.
macro_rules! bail {
    ($($arguments:tt)*) => {
        return Err($crate::batch::error::error!($($arguments)*))
    };
}

pub(crate) use {bail, error};
