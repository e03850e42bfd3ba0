//! Which library a program is to run on. This is asked at every start, so it reads only constant pools.

use classfile::{Class, Member, Text, descriptor};
use classpath::{ClassPath, is_in_jdk_package};
use rustc_hash::FxHashSet;

use crate::{
    JdkLibrary,
    classes::{Classes, is_runtime},
};

/// The JVM calls the methods of these classes for `invokedynamic`. The embedded VM does their work itself.
pub(crate) const BOOTSTRAPS: [&str; 4] = [
    "java/lang/invoke/LambdaMetafactory",
    "java/lang/invoke/StringConcatFactory",
    "java/lang/runtime/ObjectMethods",
    "java/lang/runtime/SwitchBootstraps",
];

/// A program that is about to run.
pub struct Needs<'a> {
    /// Its jars and folders.
    pub class_path: &'a ClassPath,
    /// Its main class, with slashes.
    pub main: &'a str,
}

impl Needs<'_> {
    /// Whether it names anything that the core library lacks.
    pub fn exceed_the_core(&self) -> bool {
        self.any_class(|core, class| lacks_any(core, class, |_| true) || has_text_for_the_jdk(core, class))
    }

    /// Whether it was compiled for a newer JDK, and names something that only the core library has.
    pub fn are_too_new_for(&self, library: &JdkLibrary) -> bool {
        let mut jdk = Classes::new(self.class_path, Some(library));
        self.any_class(|core, class| {
            class.version > library.release() + 44
                && lacks_any(&mut jdk, class, |member| member.is_some_and(|member| core.resolve(member).is_some()))
        })
    }

    /// Tries the classes that the main class leads to. If one of those loads classes by name, that is all of them.
    fn any_class(&self, mut test: impl FnMut(&mut Classes<'_>, &Class) -> bool) -> bool {
        let mut core = Classes::new(self.class_path, None);
        let (mut pending, mut seen, mut has_all) = (vec![Text::from(self.main)], FxHashSet::default(), false);
        while let Some(name) = pending.pop() {
            if is_runtime(&name) || name.starts_with("java/") || !seen.insert(name.clone()) {
                continue;
            }
            let Some(class) = core.get(&name).filter(|class| class.is_guest) else { continue };
            if test(&mut core, &class.file) {
                return true;
            }
            pending
                .extend(class.file.pool.classes().filter_map(|name| descriptor::element_class(&name).map(Text::from)));
            if !has_all && class.file.pool.methods().any(|method| loads_by_name(&method)) {
                has_all = true;
                pending.extend(core.of_guest());
            }
        }
        false
    }
}

fn loads_by_name(method: &Member) -> bool {
    method.owner == "java/util/ServiceLoader"
        || method.owner.starts_with("java/lang/") && matches!(&*method.name, "forName" | "loadClass")
}

/// `counts` gets each missing member, and `None` for each missing class.
fn lacks_any(classes: &mut Classes<'_>, class: &Class, mut counts: impl FnMut(Option<&Member>) -> bool) -> bool {
    // `javac` lists `MethodHandles.Lookup` among the inner classes of any class that has a lambda.
    let is_used = |name: &str| !BOOTSTRAPS.contains(&name) && !name.starts_with("java/lang/invoke/MethodHandles");
    let mut members =
        class.pool.methods().chain(class.pool.fields()).filter(|member| !BOOTSTRAPS.contains(&&*member.owner));
    class.pool.classes().any(|name| is_used(&name) && classes.lacks_class(&name) && counts(None))
        || members.any(|member| {
            (classes.lacks_class(&member.owner) || classes.lacks_member(&member) || classes.hides(&member))
                && counts(Some(&member))
        })
}

/// Whether a string may be a class name, a format, a pattern or a charset that only the JDK's library understands.
fn has_text_for_the_jdk(core: &mut Classes<'_>, class: &Class) -> bool {
    let calls = |names: &[&str]| class.pool.methods().any(|method| names.contains(&&*method.name));
    class.pool.strings().any(|text| {
        let is_class_name = text.rsplit('.').next().is_some_and(|simple| simple.starts_with(char::is_uppercase));
        let as_class = text.replace('.', "/");
        is_class_name && is_in_jdk_package(&as_class) && core.lacks_class(&as_class) && calls(&["forName", "loadClass"])
            || has_rare_conversion(&text) && calls(&["format", "printf", "formatted"])
            || ["\\p{I", "\\P{I", "\\p{sc", "\\p{blk", "\\X", "\\N{", "(?U"].iter().any(|part| text.contains(part))
            || is_rare_charset(&text)
    })
}

/// Dates, and hexadecimal floats.
fn has_rare_conversion(format: &str) -> bool {
    let is_modifier = |c: char| c.is_ascii_digit() || "$-#+,(<.".contains(c);
    format.split('%').skip(1).any(|rest| rest.trim_start_matches(is_modifier).starts_with(['t', 'T', 'a', 'A']))
}

pub(crate) fn is_rare_charset(text: &str) -> bool {
    let families = [
        "windows-",
        "cp",
        "ibm",
        "iso-8859-",
        "iso8859",
        "iso-2022",
        "koi8",
        "shift_jis",
        "sjis",
        "euc",
        "gb2",
        "gb1",
        "gbk",
        "big5",
        "utf-32",
    ];
    let name = text.get(..16.min(text.len())).unwrap_or_default().to_ascii_lowercase();
    let is_numbered = |rest: &str| {
        rest.len() < 6
            && (rest.is_empty() || rest.contains(['-', 'r', 'j']) || rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    !name.ends_with("8859-1") && families.iter().any(|family| name.strip_prefix(family).is_some_and(is_numbered))
}
