//! Starting QEMU, and decoding what firmware logs.

use anyhow::{Context, Result, bail};
use defmt_decoder::{DecodeError, Table};
use std::io::Read;
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use wait_timeout::ChildExt;

/// A fault leaves firmware spinning. The longest run that can be asked for takes well under this.
const TIME_LIMIT: Duration = Duration::from_secs(900);

pub const SEMIHOSTING: [&str; 2] = ["-semihosting-config", "enable=on,target=native"];

/// Waits for QEMU to end, and ends it if it takes too long.
pub struct Watchdog(JoinHandle<Result<ExitStatus>>);

impl Watchdog {
    pub fn join(self) -> Result<ExitStatus> {
        self.0.join().expect("the watchdog does not panic")
    }
}

/// Starts `qemu`, which names its machine, on an ELF.
pub fn start(qemu: &mut Command, elf: &Path) -> Result<(ChildStdin, ChildStdout, Watchdog)> {
    qemu.args("-display none -monitor none -serial null -kernel".split(' ')).arg(elf);
    qemu.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut qemu = qemu.spawn().context("cannot start QEMU")?;
    let (input, output) = qemu.stdin.take().zip(qemu.stdout.take()).context("QEMU has no pipes")?;
    let watchdog = thread::spawn(move || match qemu.wait_timeout(TIME_LIMIT)? {
        Some(status) => Ok(status),
        None => {
            qemu.kill()?;
            bail!("the firmware was still running after {TIME_LIMIT:?}")
        }
    });
    Ok((input, output, Watchdog(watchdog)))
}

pub fn log_table(elf: &[u8]) -> Result<Table> {
    Table::parse(elf)?.context("the firmware has no defmt table")
}

/// Hands over each line of a defmt log as it comes.
pub fn decode(table: &Table, mut frames: impl Read, mut take: impl FnMut(String)) -> Result<()> {
    let (mut decoder, mut bytes) = (table.new_stream_decoder(), [0; 4096]);
    while let len @ 1.. = frames.read(&mut bytes)? {
        decoder.received(&bytes[..len]);
        loop {
            match decoder.decode() {
                Ok(frame) => take(frame.display_message().to_string()),
                Err(DecodeError::UnexpectedEof) => break,
                Err(error) => bail!("the firmware's log is corrupt: {error}"),
            }
        }
    }
    Ok(())
}
