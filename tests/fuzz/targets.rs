//! What is done with damaged classes. Each target tells whether they were accepted.

use fastrand::Rng;
use tickweave::{
    Archive, Builtin, Files,
    classfile::{self, Class, Outline},
};

pub fn rewriter<'a>(rng: &mut Rng) -> tickweave::Rewriter<'a> {
    let strategy = if rng.bool() { Builtin::default() } else { rng.choice(Builtin::all()).unwrap() };
    tickweave::rewriter().without_jdk().strategy(strategy).infer(rng.u8(..4) == 0).explain(rng.u8(..4) == 0)
}

fn write_again(bytes: &[u8]) -> Result<Vec<u8>, classfile::Error> {
    let outline = Outline::parse(bytes).map(|outline| outline.supertypes().chain(outline.used_classes()).count());
    let mut class = Class::parse(bytes)?;
    outline?;
    for index in 0..class.methods.len() {
        if let Some(body) = class.body(&class.methods[index])? {
            class.methods[index].set_body(&class.name, &mut class.pool, &body)?;
        }
    }
    class.encode()
}

pub fn read(class: &[u8]) -> bool {
    write_again(class).is_ok()
}

pub fn rewrite(rng: &mut Rng, case: Files) -> bool {
    let Ok(outcome) = rewriter(rng).changes_in(vec![Archive::of("fuzz", case)]) else { return false };
    outcome.changes.iter().for_each(|change| drop(Class::parse(&change.bytes).expect("the output should be a class")));
    true
}
