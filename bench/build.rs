//! Compiles each folder of `java/` apart, because the baselines define the same classes in different ways.

use std::{env, fs, path::Path};

use javac::{Javac, build_script, embed};

/// Each set is compiled against the first two.
const SETS: [&str; 7] = ["api", "shapes", "harness", "kernels", "state-machine", "continuation", "virtual-threads"];

fn main() {
    build_script(|| -> Result<(), Box<dyn std::error::Error>> {
        let classes = Path::new(&env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?).join("classes");
        for set in SETS {
            let earlier = SETS[..2].iter().take_while(|&&other| other != set);
            let javac = earlier.fold(Javac::new(), |javac, other| javac.class_path(classes.join(other)));
            javac
                .source(Path::new("java").join(set))
                .options(["--release", "17"])
                .linted()
                .compile_in_build(&format!("classes/{set}"))?;
        }
        for stale in fs::read_dir(&classes)?.flatten().filter(|entry| SETS.iter().all(|&set| entry.file_name() != set))
        {
            fs::remove_dir_all(stale.path())?;
        }
        Ok(embed(&classes)?)
    });
}
