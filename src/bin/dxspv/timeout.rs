//! The time that `check` and `run` give one shader.

use std::time::Duration;

#[derive(clap::Args)]
pub struct TimeoutFlag {
    /// Fail a shader that keeps the driver or the validator for longer, and go on
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = parse_seconds)]
    pub timeout: Duration,
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim().parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
    seconds.filter(|it| !it.is_zero()).ok_or("give a number of seconds above 0, as 10 or 0.5")
}
