//! What a guest may reach, by rapid type analysis from all of its methods.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    fmt,
    rc::Rc,
};

use classfile::{
    Body, Class, ClassAccessFlags, Constant, FieldOp, Insn, InvokeKind, Member, MemberRef, Method, MethodAccessFlags,
    ReferenceKind, Text, descriptor,
};
use classpath::{ClassPath, is_in_jdk_package};
use core_library::CORE_LIBRARY;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    JdkLibrary, PATCHES,
    classes::{Classes, Loaded, is_runtime},
    find_embedded,
    needs::BOOTSTRAPS,
    patches_of,
};

/// Serialisation calls these by reflection.
const SERIAL_HOOKS: [&str; 6] =
    ["$deserializeLambda$", "readObject", "writeObject", "readObjectNoData", "readResolve", "writeReplace"];

/// Something that a guest may reach, and that the embedded VM lacks.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gap {
    /// The class, field or method, as Java source names it.
    pub missing: String,
    /// A method or class of the guest that leads to it.
    pub user: String,
    /// The library's method that needs it, unless the guest names it itself.
    pub through: Option<String>,
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.through {
            None => write!(f, "{}, used by {}", self.missing, self.user),
            Some(method) => write!(f, "{}, used by {method}, which {} may reach", self.missing, self.user),
        }
    }
}

/// All that the classes of `guest` may reach and the VM lacks, on a JDK's library or else on the core library.
///
/// What the guest names itself comes first.
pub fn gaps(guest: &ClassPath, library: Option<&JdkLibrary>) -> Vec<Gap> {
    let mut reach = Reach::new(guest, library);
    reach.add_guest(|class| !is_runtime(class));
    reach.into_gaps()
}

/// How the analysis has got to some code.
#[derive(Clone, Default)]
struct Origin {
    user: Option<Text>,
    through: Option<Text>,
}

pub(crate) struct Reach<'a> {
    pub classes: Classes<'a>,
    /// The services whose providers are reached.
    pub services: BTreeSet<Text>,
    /// Methods, by their classes and indexes.
    reached: FxHashSet<(Text, usize)>,
    pending: VecDeque<(Rc<Loaded>, usize, Option<Text>)>,
    /// The classes that have a method reached, whose constants have not been guessed at.
    pub unguessed: Vec<Rc<Loaded>>,
    with_code: FxHashSet<Text>,
    initialized: FxHashSet<Text>,
    instantiated: FxHashSet<Text>,
    /// By type: the ancestries of the instantiated classes that have it, and the virtual calls on it.
    instances: FxHashMap<Text, Vec<Rc<[Rc<Loaded>]>>>,
    calls: FxHashMap<Text, FxHashSet<MemberRef>>,
    origin: Origin,
    gaps: BTreeMap<String, Gap>,
}

impl<'a> Reach<'a> {
    pub fn new(guest: &'a ClassPath, library: Option<&'a JdkLibrary>) -> Self {
        Self {
            classes: Classes::new(guest, library),
            services: BTreeSet::new(),
            reached: FxHashSet::default(),
            pending: VecDeque::new(),
            unguessed: Vec::new(),
            with_code: FxHashSet::default(),
            initialized: FxHashSet::default(),
            instantiated: FxHashSet::default(),
            instances: FxHashMap::default(),
            calls: FxHashMap::default(),
            origin: Origin::default(),
            gaps: BTreeMap::new(),
        }
    }

    /// The host may call any method of a guest's class.
    pub fn add_guest(&mut self, is_wanted: impl Fn(&str) -> bool) {
        for name in self.classes.of_guest().iter().filter(|name| is_wanted(name)) {
            self.origin = Origin { user: Some(name.dotted().into()), through: None };
            self.add_class(name, |_| true);
        }
        self.finish();
    }

    /// Takes the class for instantiated, and these of its methods for called.
    pub fn add_class(&mut self, name: &str, is_called: impl Fn(&Method) -> bool) {
        let Some(class) = self.classes.get(name) else { return };
        self.instantiate(&class.file.name);
        for (index, _) in class.file.methods.iter().enumerate().filter(|(_, method)| is_called(method)) {
            self.reach(&class, index);
        }
    }

    /// Goes through all that has been reached so far.
    pub fn finish(&mut self) {
        while let Some((class, index, user)) = self.pending.pop_front() {
            let method = &class.file.methods[index];
            let here = Text::from(format!("{}.{}", class.file.name.dotted(), method.name));
            self.origin = match class.is_guest && !is_runtime(&class.file.name) {
                true => Origin { user: Some(here), through: None },
                false => Origin { user, through: Some(here) },
            };
            // The VM checks the arguments of calls from outside against these.
            for type_ in descriptor::parameters(&method.descriptor).chain([descriptor::result(&method.descriptor)]) {
                if let Some(name) = type_.trim_start_matches('[').strip_prefix('L') {
                    self.classes.ancestry(name.trim_end_matches(';'));
                }
            }
            if let Ok(Some(body)) = class.file.body(method) {
                self.scan(&body);
            }
        }
    }

    pub fn into_gaps(self) -> Vec<Gap> {
        let mut gaps: Vec<_> = self.gaps.into_values().collect();
        gaps.sort_by_key(|gap| gap.through.is_some());
        gaps
    }

    fn scan(&mut self, body: &Body) {
        for op in &body.code {
            for caught in body.handlers.iter(op.guard).filter_map(|handler| handler.catches.as_ref()) {
                self.classes.ancestry(caught);
            }
            match &op.insn {
                Insn::New(class, _) => self.instantiate(class),
                Insn::NewArray(class, _) | Insn::CheckCast(class) | Insn::InstanceOf(class) => self.load(class),
                Insn::Field(access, field) => {
                    let owner =
                        self.resolve(field).filter(|_| matches!(access, FieldOp::GetStatic | FieldOp::PutStatic));
                    owner.inspect(|owner| self.initialize(&owner.file.name));
                }
                Insn::Invoke(kind, method) => {
                    self.call(method, matches!(kind, InvokeKind::Virtual | InvokeKind::Interface))
                }
                Insn::Const(constant) => self.use_constant(constant),
                Insn::InvokeDynamic(site) => {
                    // A lambda is an instance of its interface.
                    if site.bootstrap.member.owner == "java/lang/invoke/LambdaMetafactory" {
                        self.instantiate(&descriptor::class_name(descriptor::result(&site.descriptor)).into());
                    }
                    if !BOOTSTRAPS.contains(&&*site.bootstrap.member.owner) {
                        self.call(&site.bootstrap.member, false);
                    }
                    site.arguments.iter().for_each(|argument| self.use_constant(argument));
                }
                _ => {}
            }
        }
    }

    fn use_constant(&mut self, constant: &Constant) {
        match constant {
            Constant::Class(name) => {
                self.load(name);
                if let Some(library) = self.classes.library {
                    for provider in library.providers(name) {
                        self.services.insert(name.clone());
                        self.add_class(provider, is_reflective_entry);
                    }
                }
            }
            // A string that names a class is there to be loaded.
            Constant::String(text) if !text.contains('/') && is_in_jdk_package(&text.replace('.', "/")) => {
                self.add_class(&text.replace('.', "/"), is_reflective_entry);
            }
            Constant::Handle(handle) if handle.member.descriptor.starts_with('(') => {
                if handle.kind == ReferenceKind::NewInvokeSpecial {
                    self.instantiate(&handle.member.owner);
                }
                self.call(
                    &handle.member,
                    matches!(handle.kind, ReferenceKind::InvokeVirtual | ReferenceKind::InvokeInterface),
                );
            }
            Constant::Dynamic(dynamic) => {
                self.call(&dynamic.bootstrap.member, false);
                dynamic.arguments.iter().for_each(|argument| self.use_constant(argument));
            }
            _ => {}
        }
    }

    fn note(&mut self, missing: String) {
        let Some(user) = &self.origin.user else { return };
        let gap = Gap { missing, user: user.to_string(), through: self.origin.through.as_ref().map(Text::to_string) };
        if self.gaps.get(&gap.missing).is_none_or(|known| known.through.is_some() && gap.through.is_none()) {
            self.gaps.insert(gap.missing.clone(), gap);
        }
    }

    fn load(&mut self, name: &str) {
        let Some(name) = descriptor::element_class(name) else { return };
        let ancestry = self.classes.ancestry(name);
        let supertypes = ancestry.iter().flat_map(|class| class.file.supertypes()).map(Text::as_str);
        for name in supertypes.chain([name]) {
            if self.classes.lacks_class(name) {
                self.note(name.replace('/', "."));
            }
        }
    }

    fn resolve(&mut self, member: &Member) -> Option<Rc<Loaded>> {
        let owner = self.classes.resolve(member);
        if owner.is_none() {
            self.load(&member.owner);
            if self.classes.lacks_member(member) {
                self.note(describe(&member.owner, &member.name, &member.descriptor));
            }
        } else if self.origin.through.is_none() && self.classes.hides(member) {
            self.note(describe(&member.owner, &member.name, &member.descriptor));
        }
        owner
    }

    fn initialize(&mut self, name: &Text) {
        if !self.initialized.insert(name.clone()) {
            return;
        }
        for class in self.classes.ancestry(name) {
            self.classes.ancestry(&class.file.nest_host());
            let is_enum = class.file.access.contains(ClassAccessFlags::ENUM);
            self.reach_where(&class, |method| method.name == "<clinit>" || is_enum && method.name == "values");
        }
    }

    fn instantiate(&mut self, name: &Text) {
        if self.classes.get(name).is_none() || !self.instantiated.contains(name) {
            self.load(name);
        }
        if !self.instantiated.insert(name.clone()) {
            return;
        }
        self.initialize(name);
        let ancestry: Rc<[_]> = self.classes.ancestry(name).into();
        for class in ancestry.iter() {
            self.instances.entry(class.file.name.clone()).or_default().push(ancestry.clone());
            for call in self.calls.get(&class.file.name).cloned().unwrap_or_default() {
                self.select(&ancestry, &call);
            }
        }
    }

    /// Takes the hooks of serialisation for called, if that has been reached.
    pub fn add_serial_hooks(&mut self) {
        if self.initialized.contains("java/io/ObjectStreamClass") {
            self.add_class("java/lang/invoke/SerializedLambda", |_| true);
            for name in self.instances.keys().chain(&self.initialized).cloned().collect::<BTreeSet<_>>() {
                self.classes
                    .get(&name)
                    .inspect(|class| self.reach_where(class, |method| SERIAL_HOOKS.contains(&&*method.name)));
            }
        }
    }

    pub fn call(&mut self, method: &MemberRef, is_virtual: bool) {
        let Some(owner) = self.resolve(method) else { return };
        let is_same = |other: &Method| other.name == method.name && other.descriptor == method.descriptor;
        if method.owner == "java/lang/Thread" && method.name == "start" {
            self.note("java.lang.Thread.start()".into());
        }
        let is_private =
            owner.file.methods.iter().any(|other| is_same(other) && other.access.contains(MethodAccessFlags::PRIVATE));
        if !is_virtual || is_private || method.owner.starts_with('[') {
            self.initialize(&owner.file.name);
            self.reach_where(&owner, is_same);
        } else if self.calls.entry(method.owner.clone()).or_default().insert(method.clone()) {
            for ancestry in self.instances.get(&method.owner).cloned().unwrap_or_default() {
                self.select(&ancestry, method);
            }
        }
    }

    /// Reaches the method of the nearest class, or else every default method.
    fn select(&mut self, ancestry: &[Rc<Loaded>], call: &Member) {
        let is_same = |method: &Method| method.name == call.name && method.descriptor == call.descriptor;
        for class in ancestry.iter().filter(|class| class.file.methods.iter().any(is_same)) {
            self.reach_where(class, is_same);
            if !class.file.is_interface() {
                break;
            }
        }
    }

    fn reach_where(&mut self, class: &Rc<Loaded>, is_reached: impl Fn(&Method) -> bool) {
        for (index, _) in class.file.methods.iter().enumerate().filter(|(_, method)| is_reached(method)) {
            self.reach(class, index);
        }
    }

    fn reach(&mut self, class: &Rc<Loaded>, index: usize) {
        let method = &class.file.methods[index];
        if method.access.contains(MethodAccessFlags::NATIVE) && !class.is_guest && !is_provided(&class.file, method) {
            self.note(describe(&class.file.name, &method.name, &method.descriptor));
        }
        if self.reached.insert((class.file.name.clone(), index)) {
            self.pending.push_back((class.clone(), index, self.origin.user.clone()));
            self.unguessed.extend(self.with_code.insert(class.file.name.clone()).then(|| class.clone()));
        }
    }

    /// Grows with each method that is reached.
    pub fn size(&self) -> usize {
        self.reached.len()
    }
}

/// What code calls on a class that it has loaded by name.
pub(crate) fn is_reflective_entry(method: &Method) -> bool {
    method.name == "<init>" || method.is_static() && matches!(&*method.name, "provider" | "getInstance")
}

/// Whether the VM has the code of a native method of the library.
fn is_provided(class: &Class, method: &Method) -> bool {
    let declares = |bytes| Class::parse(bytes).is_ok_and(|own| own.method(&method.name, &method.descriptor).is_some());
    let file = format!("{}.class", class.name);
    core_library::SETUP_NATIVES.contains(&&*method.name)
        || patches_of(PATCHES, &file).into_iter().chain(find_embedded(CORE_LIBRARY, &file)).any(declares)
}

fn describe(owner: &Text, name: &Text, type_: &str) -> String {
    if !type_.starts_with('(') {
        return format!("{}.{name}", owner.dotted());
    }
    let parameters = descriptor::simple_parameters(type_).join(", ");
    match name.as_str() {
        "<init>" => format!("new {}({parameters})", owner.dotted()),
        _ => format!("{}.{name}({parameters})", owner.dotted()),
    }
}
