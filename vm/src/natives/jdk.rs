//! What the patches of a JDK's classes need, besides files.

use classfile::{Constant, Pool};
use core_library::SETUP_NATIVES;

use super::{
    Table,
    classes::{class, give_text},
    files::JAVA_HOME,
    general, host, leaf,
};
use crate::{
    class::Method,
    runtime::{Call, Env, Native, Outcome, Trap},
};

pub(super) const TABLE: Table = &[
    ("java/lang/System", &[leaf("hostProperties", "()Ljava/lang/String;", properties)]),
    ("jdk/internal/misc/VM", &[leaf("getNanoTimeAdjustment", "(J)J", host::nanos_since)]),
    ("sun/security/provider/SeedGenerator", &[leaf("fillWithEntropy", "([B)V", entropy)]),
    (
        "jdk/internal/reflect/ConstantPool",
        &[
            general("text", "(Ljava/lang/Class;I)Ljava/lang/String;", pool_text),
            general("bits", "(Ljava/lang/Class;I)J", pool_bits),
        ],
    ),
    (
        "java/io/ObjectStreamClass",
        &[general("hasStaticInitializer", "(Ljava/lang/Class;)Z", |call| {
            let class = call.scope.class_behind(call.object(0)?);
            Ok(class.is_some_and(|class| class.declared_method("<clinit>", "()V").is_some()).into())
        })],
    ),
];

/// The code of a method with which a JDK's class would set up HotSpot.
pub(super) fn setup(method: &Method) -> Option<&'static Native> {
    static NOTHING: Native = leaf("", "()V", |env| env.done());
    let is_setup = method.owner.is_core() && method.descriptor == "()V" && SETUP_NATIVES.contains(&&*method.name);
    is_setup.then_some(&NOTHING)
}

/// Names and values in turn, each ended by a zero. A later one replaces an earlier one.
fn properties<'s>(env: &mut Env<'s>) -> Outcome<'s> {
    let (host, defaults) = (env.host(), host::default_properties(env));
    let defaults = defaults.iter().map(|(name, value)| (*name, value.as_str())).chain([("java.home", JAVA_HOME)]);
    let all = defaults.chain(host.properties.iter().map(|(name, value)| (name.as_str(), value.as_str())));
    env.give_string(
        &all.map(|(name, value)| format!("{}\0{}\0", name.replace('\0', ""), value.replace('\0', "")))
            .collect::<String>(),
    )
}

/// Keys are made of this, so it never comes from the seed that a host sets for replays.
fn entropy<'s>(env: &mut Env<'s>) -> Outcome<'s> {
    match getrandom::fill(env.array_mut(0)?) {
        Ok(()) => env.done(),
        Err(error) => env.throw("java/lang/InternalError", &error.to_string()),
    }
}

/// Reads the constant that the arguments name: a class, and an index into its pool.
fn in_pool<T>(call: &Call<'_>, read: impl FnOnce(&Pool, u16) -> Option<T>) -> Result<T, Trap> {
    let place = class(call, 0)?.file.as_ref().zip(u16::try_from(call.get::<i32>(1)).ok());
    let constant = place.and_then(|(file, index)| read(&file.pool, index));
    constant.ok_or_else(|| Trap::raise("java/lang/IllegalArgumentException", "Wrong type at constant pool index"))
}

fn pool_text<'s>(call: &Call<'s>) -> Outcome<'s> {
    let text = in_pool(call, |pool, index| match pool.name_and_type(index, true) {
        Ok((name, descriptor)) => Some(format!("{name}.{descriptor}").into()),
        Err(_) => pool.text(index).ok(),
    })?;
    give_text(call, Some(&text))
}

fn pool_bits<'s>(call: &Call<'s>) -> Outcome<'s> {
    let bits = in_pool(call, |pool, index| match pool.constant(index).ok()? {
        Constant::Int(value) => Some(i64::from(value)),
        Constant::Long(value) => Some(value),
        Constant::Float(bits) => Some(i64::from(bits)),
        Constant::Double(bits) => Some(bits as i64),
        _ => None,
    })?;
    Ok(bits.into())
}
