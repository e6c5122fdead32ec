//! Tabulates the normal distribution's upper tail for `Gaussian`.
//!
//! A quantile needs some thirty values of `erf`, and one takes a Cortex-M0 thousands of
//! instructions. A table is also exactly monotone, which rounded floats are not.

use std::{env, f64::consts::SQRT_2, fs, path::Path};

const STEPS_PER_DEVIATION: u32 = 32;

fn main() {
    let tail = |step: u32| libm::erfc(f64::from(step) / f64::from(STEPS_PER_DEVIATION) / SQRT_2);
    let mut table: Vec<u32> = (0..)
        .map(|step| (tail(step) / 2.0 * 2f64.powi(31)).round() as u32)
        .take_while(|&share| share > 0)
        .collect();
    table.push(0);
    let source = format!(
        "const STEPS_PER_DEVIATION: u32 = {STEPS_PER_DEVIATION};\n\
         static UPPER_TAIL: [u32; {}] = {table:?};\n",
        table.len()
    );
    let folder = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&folder).join("normal_tail.rs"), source).expect("OUT_DIR is writable");
    println!("cargo::rerun-if-changed=build.rs");
}
