use classfile::{Constant, Dynamic, Handle, Text, descriptor};

const SERIALIZABLE: i32 = 1;
const HAS_MARKERS: i32 = 2;
const HAS_BRIDGES: i32 = 4;

/// A call site of `LambdaMetafactory`: a lambda or a method reference.
#[derive(Clone, Debug)]
pub struct Lambda {
    /// The functional interface, then any others that the object implements.
    pub interfaces: Vec<Text>,
    /// The name of the interface's method.
    pub name: Text,
    /// That method's erased descriptor, then those of its bridges.
    pub descriptors: Vec<Text>,
    /// Its descriptor with the type arguments filled in.
    pub instantiated: Text,
    /// The method that it calls.
    pub target: Handle,
    /// The call site's descriptor, whose parameters are the captured values.
    pub factory: Text,
}

impl Lambda {
    /// The lambda that `site` makes, if it makes one.
    pub fn at(site: &Dynamic) -> Option<Self> {
        if site.bootstrap.member.owner != "java/lang/invoke/LambdaMetafactory" {
            return None;
        }
        let [Constant::MethodType(erased), Constant::Handle(target), Constant::MethodType(instantiated), rest @ ..] =
            &site.arguments[..]
        else {
            return None;
        };
        let mut lambda = Self {
            interfaces: vec![descriptor::class_name(descriptor::result(&site.descriptor)).into()],
            name: site.name.clone(),
            descriptors: vec![erased.clone()],
            instantiated: instantiated.clone(),
            target: target.clone(),
            factory: site.descriptor.clone(),
        };
        if let [Constant::Int(flags), lists @ ..] = rest {
            // Markers are classes and bridges are method types, so the counts before them are not needed.
            for item in lists {
                match item {
                    Constant::Class(marker) if flags & HAS_MARKERS != 0 => push_new(&mut lambda.interfaces, marker),
                    Constant::MethodType(bridge) if flags & HAS_BRIDGES != 0 => {
                        push_new(&mut lambda.descriptors, bridge)
                    }
                    _ => {}
                }
            }
            if flags & SERIALIZABLE != 0 {
                push_new(&mut lambda.interfaces, &"java/io/Serializable".into());
            }
        }
        Some(lambda)
    }
}

fn push_new(list: &mut Vec<Text>, item: &Text) {
    if !list.contains(item) {
        list.push(item.clone());
    }
}
