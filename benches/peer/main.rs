//! Times dxspv beside libvkd3d-shader in one process. `tools/bench` builds and runs it.

mod corpus;
mod gpu;
mod phases;
mod pipelines;
mod speed;
mod threads;

use std::ffi::OsString;
use std::process::ExitCode;

use dxspv::unstable::Vkd3dClient;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const PEER: &str = "DXSPV_PEER";

fn main() -> ExitCode {
    // Cargo adds `--bench`.
    let arguments: Vec<OsString> =
        std::env::args_os().skip(1).filter(|it| it != "--bench").collect();
    match run(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &[OsString]) -> Result<()> {
    let (mode, paths) = match arguments.first().and_then(|first| first.to_str()) {
        Some(flag) if flag.starts_with("--") => (flag, &arguments[1..]),
        _ => ("", arguments),
    };
    match mode {
        corpus::PROBE => return corpus::answer_probe(paths, &library(PEER)?),
        "--gpu" => return gpu::run(paths, &library(PEER)?),
        _ => {}
    }
    let samples = corpus::read(paths)?;
    match mode {
        threads::WORKER => return threads::serve(&samples),
        "--threads" => return threads::report(&samples, paths),
        _ => {}
    }
    let (peer, drop_in) = (library(PEER)?, library("DXSPV_DROP_IN")?);
    let samples = corpus::translated_by_both(samples, &drop_in)?;
    match mode {
        "" => {
            speed::report(&samples, &peer, &drop_in);
            phases::report(&samples);
            Ok(())
        }
        "--pipelines" => pipelines::report(&samples, &peer),
        other => Err(format!("unknown option {other}").into()),
    }
}

fn library(variable: &str) -> Result<Vkd3dClient> {
    let path = std::env::var_os(variable).ok_or("run this through tools/bench")?;
    Ok(Vkd3dClient::load(&path)?)
}
