use std::{
    env,
    fs::{self, File},
    ops::Range,
    path::{Path, PathBuf},
    process::Command,
};

use javac::{Javac, Jdk};
use tempfile::TempDir;
use vm::{Builder, Jit, Vm};

pub type Engine = (&'static str, fn(Builder) -> Builder);

/// The hasty one compiles from a profile of a few calls, and so keeps handing back to the interpreter.
pub const ENGINES: [Engine; 4] = [
    ("off", |builder| builder.jit(Jit::Off)),
    ("on", |builder| builder),
    ("eager", |builder| builder.jit(Jit::Eager)),
    ("hasty", |builder| builder.compile_after(8).compile_in_background(false)),
];

pub fn here(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(path)
}

/// The newest of the default JDK and those in `TICKWEAVE_TEST_JDKS`.
pub fn jdk() -> Jdk {
    let others = env::var_os("TICKWEAVE_TEST_JDKS").unwrap_or_default();
    env::split_paths(&others).map(Jdk::at).chain(Jdk::find()).max_by_key(Jdk::version).unwrap()
}

/// The seeds in `TICKWEAVE_RANDOM`, or else the usual ones.
pub fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(range) = env::var("TICKWEAVE_RANDOM") else { return usual };
    let (from, to) = range.split_once("..").expect("TICKWEAVE_RANDOM should be a range of seeds, such as 0..100");
    from.parse().unwrap()..to.parse().unwrap()
}

/// A scratch folder of classes.
pub struct Classes(TempDir);

impl Classes {
    /// Takes each source's name, with slashes, and its text.
    pub fn compile(sources: &[(&str, &str)]) -> Self {
        let classes = Self(TempDir::new().unwrap());
        classes.add(sources);
        classes
    }

    /// Compiles more classes, which may replace earlier ones.
    pub fn add(&self, sources: &[(&str, &str)]) {
        let folder = TempDir::new().unwrap();
        for (name, text) in sources {
            let path = folder.path().join(format!("{name}.java"));
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let mut javac = Javac::new().jdk(&jdk()).source(folder.path());
        if sources.iter().any(|(_, text)| text.lines().next().is_some_and(|line| line.ends_with(" preview"))) {
            javac = javac.options(["--enable-preview", "--source", &jdk().version().unwrap().to_string()]);
        }
        javac.compile(self.path()).unwrap_or_else(|error| panic!("{error}"));
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn file(&self, class: &str) -> PathBuf {
        self.path().join(format!("{class}.class"))
    }

    pub fn vm(&self) -> Builder {
        Vm::builder().class_path(self.path())
    }

    /// Every engine must print what HotSpot does, with and without collector stress.
    pub fn agree_with_hotspot(&self, main: &str) {
        let options = ["-XX:-OmitStackTraceInFastThrow", "-Xint", "--enable-preview", "-Dline.separator=\n", "-cp"];
        let output = Command::new(jdk().tool("java")).args(options).arg(self.path()).arg(main).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let expected = String::from_utf8(output.stdout).unwrap();
        assert!(!expected.is_empty());
        for ((engine, configure), stress) in ENGINES.into_iter().flat_map(|engine| [(engine, false), (engine, true)]) {
            let printed = self.path().join("printed");
            let mut vm =
                configure(self.vm()).stress_collector(stress).stdout(File::create(&printed).unwrap()).build().unwrap();
            let result = vm.run_main(main, &[]);
            let printed = fs::read_to_string(printed).unwrap();
            for (expected, printed) in expected.lines().zip(printed.lines()) {
                assert_eq!(printed, expected, "with jit {engine}, stress {stress}");
            }
            result.unwrap_or_else(|error| panic!("with jit {engine}, stress {stress}: {error}"));
            assert_eq!(printed.lines().count(), expected.lines().count(), "with jit {engine}, stress {stress}");
            let compiles =
                cfg!(all(feature = "jit", any(target_arch = "x86_64", target_arch = "aarch64"))) && engine != "off";
            assert!(engine == "on" || (vm.stats().compilations > 0) == compiles);
        }
    }
}
